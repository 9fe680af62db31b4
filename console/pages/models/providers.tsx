import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ModelProvider } from '../../../src/contract/api/definitions.ts';
import { PROVIDER_APIS } from '../../../src/contract/model-providers.ts';
import { call } from '../../api/call.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { SelectField, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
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
      description="A provider sees the pages that an agent reads, but never a login."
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
      remove={() => call('DELETE /api/v1/model-providers/{name}', { name })}
    />
  );
}

function ProviderDialog({ provider, onClose }: { provider?: ModelProvider; onClose(): void }): ReactNode {
  const put = useChange('PUT /api/v1/model-providers/{name}', { done: 'Provider saved', onSuccess: onClose });
  const [kind, setKind] = useState(provider?.kind ?? 'openai');
  // Without an address the key goes to the vendor, so which vendor is never guessed.
  const needsUrl = ['openai', 'openai-compatible', 'azure'].includes(kind);
  function submit(values: FormValues): void {
    const body = { kind, model: values.text('model'), url: values.optional('url'), apiKey: values.optional('apiKey') };
    const [timeout, context] = ['timeout', 'context'].map((name) => Number(values.optional(name)) || undefined);
    put.mutate({ name: values.text('name'), body: { ...body, timeout, context } });
  }
  return (
    <Dialog title={provider ? `Replace ${provider.name}` : 'Add a model provider'} onClose={onClose}>
      <Form submit="Save" change={put} onCancel={onClose} onSubmit={submit}>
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
          defaultValue={provider?.url}
          hint="For a named vendor, empty means its own. A local model must be on a private host that the owner has opened."
        />
        <TextField
          label="API key"
          name="apiKey"
          type="password"
          optional
          hint={
            provider?.hasKey ? 'Enter it again: the stored key is not kept.' : 'It is sealed, and never shown again.'
          }
        />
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
