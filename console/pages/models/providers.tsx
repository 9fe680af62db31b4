import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ModelProvider } from '../../../src/contract/api/definitions.ts';
import { PROVIDER_APIS } from '../../../src/contract/model-providers.ts';
import { call } from '../../api/call.ts';
import { useChange, useRead, useTask } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Checkbox, SelectField, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { RowActions } from './row-actions.tsx';

const KINDS = { openai: 'As the address shows', ...PROVIDER_APIS };

const COLUMNS: Column<ModelProvider>[] = [
  { header: 'Provider', cell: ({ name }) => <strong>{name}</strong> },
  { header: 'Kind', cell: ({ api }) => PROVIDER_APIS[api] },
  { header: 'Model', cell: ({ model }) => model },
  { header: 'Address', cell: ({ url }) => url },
  { header: 'Key', cell: ({ hasKey }) => (hasKey ? 'Stored' : <span className="muted">None</span>) },
  { header: 'Default', cell: (provider) => <Default provider={provider} /> },
  { header: 'Actions', actions: true, cell: (provider) => <Actions provider={provider} /> },
];

export function Providers(): ReactNode {
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <ProviderDialog onClose={close} />}>
      Add provider
    </DialogButton>
  );
  return (
    <Card
      title="Model providers"
      description="A provider sees the pages that an agent reads, but never a login. Agents that name no model use the default."
      actions={add}
      flush
    >
      <Loaded query={useRead('GET /api/v1/model-providers')}>
        {(rows) => (
          <Table
            label="Model providers"
            columns={COLUMNS}
            rows={rows}
            rowKey={({ id }) => id}
            empty="None yet. Built-in agents need one."
          />
        )}
      </Loaded>
    </Card>
  );
}

function Default({ provider: { name, isDefault } }: { provider: ModelProvider }): ReactNode {
  const choose = useChange('POST /api/v1/model-providers/{name}/default', { toastError: true });
  if (isDefault) return <Badge tone="info">Default</Badge>;
  return (
    <Button small busy={choose.isPending} onClick={() => choose.mutate({ name })}>
      Make default
    </Button>
  );
}

function Actions({ provider }: { provider: ModelProvider }): ReactNode {
  const { name } = provider;
  return (
    <RowActions
      name={name}
      check={() =>
        call('POST /api/v1/model-providers/{name}/check', { name }).then(
          () => `${name} answers, calls a tool and reads its result`,
        )
      }
      dialog={(close) => <ProviderDialog provider={provider} onClose={close} />}
      effect="Its key is deleted too. Agents that name it stop working."
      remove={destroying('DELETE /api/v1/model-providers/{name}', { name })}
    />
  );
}

function ProviderDialog({ provider, onClose }: { provider?: ModelProvider; onClose(): void }): ReactNode {
  const put = useTask(send, { done: 'Provider saved', onSuccess: onClose });
  const [url, setUrl] = useState(provider?.url ?? '');
  const [dropsKey, setDropsKey] = useState(false);
  const needsKeyAgain = Boolean(provider?.hasKey) && url.trim() !== provider?.url && !dropsKey;
  const [kind, setKind] = useState(provider?.kind ?? 'openai');
  // Without an address the key goes to the vendor, so which vendor is never guessed.
  const needsUrl = ['openai', 'openai-compatible', 'azure'].includes(kind);
  function send(values: FormValues): Promise<ModelProvider> {
    const [name, apiKey] = [values.text('name'), dropsKey ? null : values.optional('apiKey')];
    const [timeout, context] = ['timeout', 'context'].map((field) => Number(values.optional(field)) || undefined);
    const body = { kind, model: values.text('model'), url: values.optional('url'), apiKey, timeout, context };
    return provider
      ? call('PUT /api/v1/model-providers/{name}', { name, body })
      : call('POST /api/v1/model-providers', { body: { ...body, name } });
  }
  return (
    <Dialog title={provider ? `Replace ${provider.name}` : 'Add a model provider'} onClose={onClose}>
      <Form submit="Save" change={put} onCancel={onClose} onSubmit={put.mutate}>
        <TextField label="Name" name="name" required readOnly={Boolean(provider)} defaultValue={provider?.name} />
        <SelectField
          label="Kind"
          name="kind"
          options={KINDS}
          value={kind}
          onChange={({ target }) => setKind(target.value as typeof kind)}
          hint="For a gateway or proxy, choose the API that it offers."
        />
        <TextField
          label="Model"
          name="model"
          required
          defaultValue={provider?.model}
          hint="For agents that name only the provider."
        />
        <TextField
          label="Base URL"
          name="url"
          required={needsUrl}
          optional={!needsUrl}
          value={url}
          onChange={({ target }) => setUrl(target.value)}
          hint="For a named vendor, empty means its own. A local model must be on a private host that the owner has opened."
        />
        <TextField
          label="API key"
          name="apiKey"
          type="password"
          required={needsKeyAgain}
          optional={!needsKeyAgain}
          disabled={dropsKey}
          hint={
            provider?.hasKey
              ? 'Empty keeps the stored key. For another address, enter it again.'
              : 'It is sealed, and never shown again.'
          }
        />
        {provider?.hasKey && (
          <Checkbox
            label="Delete the stored key"
            checked={dropsKey}
            onChange={({ target }) => setDropsKey(target.checked)}
          />
        )}
        <TextField
          label="Timeout"
          name="timeout"
          type="number"
          min={1}
          optional
          defaultValue={provider?.timeout ?? undefined}
          hint="Seconds for which a request may be silent. Raise it for a slow local model."
        />
        <TextField
          label="Context"
          name="context"
          type="number"
          min={2048}
          optional
          defaultValue={provider?.context ?? undefined}
          hint="Tokens that the model holds. Prompts are kept within it, and Ollama is set to it."
        />
      </Form>
    </Dialog>
  );
}
