import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { KeyporterError } from '../../../src/client/client.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { sizeInWords } from '../../../src/contract/file-name.ts';
import { LIMITS } from '../../../src/contract/limits.ts';
import { ownTimeZone } from '../../../src/contract/time-zone.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { readRun, TaskFields, VisitFields } from './fields.tsx';

type Closing = { onClose(): void };

/** With an agent or a persona, that one is chosen already. */
export function StartRun({ agent, persona, onClose }: Closing & { agent?: Named; persona?: Named }): ReactNode {
  const task = <TaskFields cast={{ agent }} />;
  const visit = <VisitFields cast={{ personas: persona && [persona] }} />;
  return (
    <Dialog title="Start a run" onClose={onClose}>
      <RunForm onClose={onClose}>
        {agent ? (
          task
        ) : persona ? (
          visit
        ) : (
          <Tabs label="Kind of run" tabs={{ 'Agent and task': task, Personas: visit }} />
        )}
      </RunForm>
    </Dialog>
  );
}

function RunForm({ onClose, children }: Closing & { children: ReactNode }): ReactNode {
  const [, navigate] = useLocation();
  const begin = async (values: FormValues) =>
    call('POST /api/v1/runs', {
      body: { ...readRun(values), timeZone: ownTimeZone(), files: await store(values.files('files')) },
    });
  const start = useTask(begin, {
    onSuccess({ runs: [run, another] }) {
      onClose();
      navigate(run && !another ? `/runs/${run.id}` : '/runs');
    },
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
