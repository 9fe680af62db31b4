import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { KeyporterError } from '../../../src/client/client.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import type { RunInput } from '../../../src/contract/api/runs.ts';
import { sizeInWords } from '../../../src/contract/file-name.ts';
import { LIMITS } from '../../../src/contract/limits.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField, TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Picker } from '../../ui/picker.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { namesById } from '../../ui/words.ts';
import { ModelField } from '../models/field.tsx';

type Closing = { onClose(): void };

/** With an agent it only asks for the task. */
export function StartRun({ agent, onClose }: Closing & { agent?: Named }): ReactNode {
  const tabs = { 'Agent and task': <AnyAgent onClose={onClose} />, Personas: <Visit onClose={onClose} /> };
  return (
    <Dialog title="Start a run" onClose={onClose}>
      {agent ? <Task agents={[agent]} onClose={onClose} /> : <Tabs label="Kind of run" tabs={tabs} />}
    </Dialog>
  );
}

function AnyAgent({ onClose }: Closing): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/definitions')}>
      {(definitions) =>
        definitions.length > 0 ? (
          <Task agents={definitions.map(({ agent }) => agent)} onClose={onClose} />
        ) : (
          <Notice>Keyporter can run an agent once it has instructions. Define an agent first.</Notice>
        )
      }
    </Loaded>
  );
}

function Task({ agents, onClose }: Closing & { agents: Named[] }): ReactNode {
  return (
    <RunForm onClose={onClose} read={(values) => ({ agent: values.text('agent'), task: values.text('task') })}>
      <SelectField label="Agent" name="agent" options={namesById(agents)} />
      <TextArea label="Task" name="task" required rows={5} placeholder="List this week's orders." />
    </RunForm>
  );
}

function Visit({ onClose }: Closing): ReactNode {
  const { data: sites = [] } = useRead('GET /api/v1/sites');
  const logins = sites.filter(({ editable, hasLogin, hasSession }) => editable && (hasLogin || hasSession));
  const read = (values: FormValues): RunInput => ({
    target: values.address('target'),
    personas: values.all('personas'),
    logins: values.all('logins'),
    model: values.optional('model'),
  });
  return (
    <Loaded query={useRead('GET /api/v1/personas')}>
      {(personas) =>
        personas.length > 0 ? (
          <RunForm onClose={onClose} read={read}>
            <TextField
              label="Target URL"
              name="target"
              inputMode="url"
              required
              hint="It is added as a private site if you have none for it."
            />
            <Picker
              label="Personas"
              name="personas"
              options={personas.map(({ id, name, goal }) => ({ id, name, hint: goal }))}
            />
            {logins.length > 0 && <Picker label="Logins that they may use" name="logins" options={logins} />}
            <ModelField />
          </RunForm>
        ) : (
          <Notice>Add a persona first, under Personas.</Notice>
        )
      }
    </Loaded>
  );
}

function RunForm({
  read,
  onClose,
  children,
}: Closing & { read(values: FormValues): RunInput; children: ReactNode }): ReactNode {
  const [, navigate] = useLocation();
  const begin = async (values: FormValues) =>
    call('POST /api/v1/runs', { body: { ...read(values), files: await store(values.files('files')) } });
  const start = useTask(begin, {
    onSuccess: ({ runs: [run, another] }) => (run && !another ? navigate(`/runs/${run.id}`) : onClose()),
  });
  return (
    <Form submit="Start" change={start} onCancel={onClose} onSubmit={start.mutate}>
      {children}
      <TextField
        label="Files"
        name="files"
        type="file"
        multiple
        optional
        hint={`The run can read them and upload them. Up to ${sizeInWords(LIMITS.fileBytes)} each.`}
      />
    </Form>
  );
}

/** Sending a form again, once its fault is corrected, does not store its files again. */
const storedIds = new WeakMap<File, string>();

async function store(files: File[]): Promise<string[]> {
  const large = files.find(({ size }) => size > LIMITS.fileBytes);
  if (large)
    throw new KeyporterError(
      'request_too_large',
      `${large.name} is over ${sizeInWords(LIMITS.fileBytes)}. Compress or split it.`,
    );
  for (const file of files.filter((each) => !storedIds.has(each))) {
    const body = new Uint8Array(await file.arrayBuffer());
    storedIds.set(file, (await call('PUT /api/v1/files', { query: { name: file.name }, body })).id);
  }
  return files.flatMap((file) => storedIds.get(file) ?? []);
}
