import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Channel, ChannelChange, ChannelKind, NewChannel } from '../../../src/contract/api/channels.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField, TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { namesById } from '../../ui/words.ts';
import { CREDENTIAL_LABELS, KIND_NAMES } from './kinds.ts';
import { NewSlackApp } from './slack.tsx';
import { Warnings } from './warnings.tsx';

export function AddChannel({ onClose }: { onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [kind, setKind] = useState<ChannelKind>('widget');
  const [agent, setAgent] = useState('');
  const { data: definitions = [] } = useRead('GET /api/v1/definitions');
  const add = useChange('POST /api/v1/channels', { onSuccess: ({ id }) => navigate(`/channels/${id}`) });
  function submit(values: FormValues): void {
    const credentials = kind === 'widget' ? undefined : credentialsOf(kind, values);
    add.mutate({ body: { ...settingsOf(kind, values), kind, agent, credentials } as NewChannel });
  }
  return (
    <Dialog title="Add a channel" onClose={onClose}>
      <Form submit="Add channel" change={add} onCancel={onClose} onSubmit={submit}>
        <div className="columns">
          <SelectField
            label="Kind"
            options={KIND_NAMES}
            value={kind}
            onChange={({ target }) => setKind(target.value as ChannelKind)}
          />
          <SelectField
            label="Built-in agent"
            required
            options={{ '': 'Choose…', ...namesById(definitions.map((definition) => definition.agent)) }}
            value={agent}
            onChange={({ target }) => setAgent(target.value)}
          />
        </div>
        {agent && <Planned agent={agent} />}
        <SettingFields kind={kind} />
        {kind === 'slack' && <NewSlackApp />}
        <CredentialFields kind={kind} />
      </Form>
    </Dialog>
  );
}

/** Says what the channel would lay open, before it exists. */
function Planned({ agent: id }: { agent: string }): ReactNode {
  const query = useRead('GET /api/v1/agents/{id}/visitor-warnings', { id });
  return <Loaded query={query}>{({ planned }) => <Warnings warnings={planned} />}</Loaded>;
}

export function ReplaceCredentials({
  channel: { id, kind },
  onClose,
}: {
  channel: Channel;
  onClose(): void;
}): ReactNode {
  const change = useChange('PATCH /api/v1/channels/{id}', { done: 'Credentials replaced', onSuccess: onClose });
  const submit = (values: FormValues): void =>
    change.mutate({ id, body: { credentials: credentialsOf(kind, values) } });
  return (
    <Dialog
      title="Replace the credentials"
      description="Members must then link their identities again."
      onClose={onClose}
    >
      <Form submit="Replace" change={change} onCancel={onClose} onSubmit={submit}>
        <CredentialFields kind={kind} />
      </Form>
    </Dialog>
  );
}

export function SettingFields({ kind, channel }: { kind: ChannelKind; channel?: Channel }): ReactNode {
  return (
    <>
      <div className="columns">
        <TextField
          label="Name"
          name="name"
          required
          maxLength={100}
          defaultValue={channel?.name}
          hint={kind === 'widget' && 'Visitors see it as the title.'}
        />
        <TextField
          label="Message limit"
          name="messageLimit"
          type="number"
          min={1}
          required
          defaultValue={channel?.messageLimit ?? 1000}
          hint="In 15 minutes, from everyone together."
        />
      </div>
      {kind === 'widget' && (
        <>
          <TextField
            label="Origins"
            name="origins"
            required
            defaultValue={channel?.origins.join(', ')}
            placeholder="https://www.example.com"
            hint="Only their pages may show the widget. Separated by commas."
          />
          <TextArea label="Greeting" name="greeting" optional maxLength={1000} defaultValue={channel?.greeting} />
        </>
      )}
    </>
  );
}

export function settingsOf(kind: ChannelKind, values: FormValues): ChannelChange {
  const widget = kind === 'widget' && {
    origins: values.list('origins').map(originOf),
    greeting: values.text('greeting'),
  };
  return { name: values.text('name'), messageLimit: Number(values.text('messageLimit')), ...widget };
}

/** A person may leave out `https://`, or paste a page's whole address. What is neither is left for the gateway to refuse. */
function originOf(typed: string): string {
  const url = URL.parse(typed.includes('://') || !/[.:]|^localhost/.test(typed) ? typed : `https://${typed}`);
  return url?.protocol.startsWith('http') && !/[*@]/.test(typed) ? url.origin : typed;
}

function CredentialFields({ kind }: { kind: ChannelKind }): ReactNode {
  return Object.entries(CREDENTIAL_LABELS[kind]).map(([name, label]) => (
    <TextField key={name} label={label} name={name} type={name.endsWith('Id') ? 'text' : 'password'} required />
  ));
}

function credentialsOf(kind: ChannelKind, values: FormValues): Record<string, string> {
  return Object.fromEntries(Object.keys(CREDENTIAL_LABELS[kind]).map((name) => [name, values.text(name)]));
}
