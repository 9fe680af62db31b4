import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { RunInput } from '../../../src/contract/api/runs.ts';
import type { SavedSchedule, Schedule } from '../../../src/contract/api/schedules.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, SelectField, TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { TimeFields } from './times.tsx';

/** Adds a schedule, or edits one. */
export function ScheduleDialog({ before, onClose }: { before?: Schedule; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [withSecret, setWithSecret] = useState<SavedSchedule>();
  const finish = ({ id }: Schedule): void => (before ? onClose() : navigate(`/schedules/${id}`));
  const save = useTask((values: FormValues) => send(values, before), {
    onSuccess: (saved) => (saved.webhookSecret ? setWithSecret(saved) : finish(saved)),
  });
  if (withSecret) return <SigningSecret secret={withSecret.webhookSecret ?? ''} onClose={() => finish(withSecret)} />;
  return (
    <Dialog
      title={before ? `Edit ${before.name}` : 'Add a schedule'}
      description="It acts for you, with the logins that your own runs get."
      onClose={onClose}
    >
      <Form submit="Save" change={save} onCancel={onClose} onSubmit={(values) => save.mutate(values)}>
        <TextField label="Name" name="name" required defaultValue={before?.name} placeholder="Morning orders" />
        <RunFields run={before?.run} />
        <TimeFields before={before} />
        <TextField
          label="Webhook"
          name="webhook"
          optional
          inputMode="url"
          defaultValue={before?.webhookUrl ?? ''}
          hint="Each result is posted there, signed."
        />
        {before?.webhookUrl && <Checkbox label="Make a new signing secret" name="newSecret" />}
      </Form>
    </Dialog>
  );
}

function send(values: FormValues, before: Schedule | undefined): Promise<SavedSchedule> {
  const run = { ...before?.run, agent: values.optional('agent') ?? before?.run?.agent, task: values.optional('task') };
  const terms = { name: values.text('name'), cron: values.text('cron'), timeZone: values.text('timeZone'), run };
  const webhookUrl = values.address('webhook') || null;
  if (!before) return call('POST /api/v1/schedules', { body: { ...terms, webhookUrl } });
  const keepsSecret = webhookUrl === before.webhookUrl && !values.checked('newSecret');
  return call('PATCH /api/v1/schedules/{id}', { id: before.id, body: keepsSecret ? terms : { ...terms, webhookUrl } });
}

/** A schedule of personas keeps its target and cast here. */
function RunFields({ run }: { run: RunInput | null | undefined }): ReactNode {
  const definitions = useRead('GET /api/v1/definitions');
  const task = (
    <TextArea
      label="Task"
      name="task"
      required={!run?.target}
      defaultValue={run?.task}
      placeholder="List yesterday's orders."
    />
  );
  if (run?.target) return task;
  return (
    <Loaded query={definitions}>
      {(all) => {
        const names = [run?.agent ?? [], all.map(({ agent }) => agent.name)].flat();
        if (names.length === 0) return <Notice>A schedule runs a built-in agent. Define one first, under Runs.</Notice>;
        return (
          <>
            <SelectField
              label="Agent"
              name="agent"
              defaultValue={run?.agent}
              options={Object.fromEntries(names.map((name) => [name, name]))}
            />
            {task}
          </>
        );
      }}
    </Loaded>
  );
}

function SigningSecret({ secret, onClose }: { secret: string; onClose(): void }): ReactNode {
  return (
    <Dialog title="The webhook's signing secret" onClose={onClose}>
      <Notice tone="warning">It is shown only now. Any Standard Webhooks library checks a delivery with it.</Notice>
      <CopyBlock label="Signing secret" text={secret} />
      <div className="form-actions">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
