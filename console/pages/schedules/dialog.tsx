import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Named } from '../../../src/contract/api/route.ts';
import type { SavedSchedule, Schedule } from '../../../src/contract/api/schedules.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, SelectField, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { namesById } from '../../ui/words.ts';
import { readRun, TaskFields, VisitFields } from '../runs/fields.tsx';
import { PageFields, ProcedureFields, readCall } from './calls.tsx';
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
        <RunFields before={before} />
        <TimeFields before={before} />
        <ChannelField chosen={before?.channel} />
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

async function send(values: FormValues, before: Schedule | undefined): Promise<SavedSchedule> {
  const run = { ...(readCall(values, before?.run) ?? readRun(values)), label: before?.run?.label };
  const chosen = values.data.has('channel') ? (values.optional('channel') ?? null) : undefined;
  const channel = chosen === before?.channel?.id ? undefined : chosen;
  const terms = {
    name: values.text('name'),
    cron: values.text('cron'),
    timeZone: values.text('timeZone'),
    run,
    channel,
  };
  const webhookUrl = values.address('webhook') || null;
  if (!before) return call('POST /api/v1/schedules', { body: { ...terms, webhookUrl } });
  const keepsSecret = webhookUrl === before.webhookUrl && !values.checked('newSecret');
  return call('PATCH /api/v1/schedules/{id}', { id: before.id, body: keepsSecret ? terms : { ...terms, webhookUrl } });
}

/** A schedule stays of its kind. */
function RunFields({ before }: { before: Schedule | undefined }): ReactNode {
  const { run, cast } = before ?? {};
  const [task, visit] = [
    <TaskFields key="task" run={run} cast={cast} />,
    <VisitFields key="visit" run={run} cast={cast} />,
  ];
  const [pages, procedure] = [
    <PageFields key="pages" before={before} />,
    <ProcedureFields key="procedure" before={before} />,
  ];
  if (run) return run.read ? pages : run.procedure ? procedure : run.target ? visit : task;
  return (
    <Tabs label="Kind of run" tabs={{ 'Agent and task': task, Pages: pages, Procedure: procedure, Personas: visit }} />
  );
}

function ChannelField({ chosen }: { chosen: Named | null | undefined }): ReactNode {
  const { data: links } = useRead('GET /api/v1/channel-links');
  if (!links || (links.length === 0 && !chosen)) return null;
  const linked = links.filter(({ identity }) => identity).map(({ channel }) => channel);
  return (
    <SelectField
      label="Send results to"
      name="channel"
      options={{ '': 'No chat', ...namesById(chosen ? [chosen, ...linked] : linked) }}
      defaultValue={chosen?.id}
      hint="Your private chat on a channel that you have linked, under Channels."
    />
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
