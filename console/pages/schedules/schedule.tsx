import { Pause, Pencil, Play, Trash2, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation, useParams } from 'wouter';
import { callInWords } from '../../../src/client/call-words.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import type { Schedule } from '../../../src/contract/api/schedules.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Card, Facts } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { ScheduleDialog } from './dialog.tsx';
import { Results } from './results.tsx';
import { NextTimes } from './times.tsx';

export default function SchedulePage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useRead('GET /api/v1/schedules/{id}', { id })}>
      {(schedule) => <Details schedule={schedule} />}
    </Loaded>
  );
}

function Details({ schedule }: { schedule: Schedule }): ReactNode {
  const { name, cron, timeZone, paused, run, cast, webhookUrl, channel } = schedule;
  const what = run && (run.task ?? callInWords(run));
  return (
    <>
      <PageHeader
        title={name}
        back={{ href: '/schedules', label: 'Schedules' }}
        badge={paused && <Badge icon={Pause}>Paused</Badge>}
        actions={<Actions schedule={schedule} />}
      />
      {!run && (
        <Notice>
          It acts for another member, who alone sees its task and results. If you edit it, it acts for you.
        </Notice>
      )}
      <Card title="Overview">
        <Facts
          facts={{
            Agent: cast?.agent?.name,
            Personas: namesOf(cast?.personas),
            Logins: namesOf(cast?.logins),
            Target: run?.target,
            Times: <code>{cron}</code>,
            'Time zone': timeZone,
            Webhook: webhookUrl,
            Chat: channel?.name,
          }}
        />
        {what && <p>{what}</p>}
        {!paused && <NextTimes cron={cron} timeZone={timeZone} />}
      </Card>
      {run && <Results schedule={schedule} />}
    </>
  );
}

function namesOf(things: Named[] = []): string | undefined {
  return things.map(({ name }) => name).join(', ') || undefined;
}

function Actions({ schedule }: { schedule: Schedule }): ReactNode {
  const { id, name, paused, run } = schedule;
  const [, navigate] = useLocation();
  const toggle = useChange(`POST /api/v1/schedules/{id}/${paused ? 'resume' : 'pause'}`, { toastError: true });
  const runNow = useChange('POST /api/v1/schedules/{id}/run', { toastError: true });
  const remove = (): void =>
    confirm({
      title: `Delete ${name}?`,
      body: 'It starts no more runs. Those that it has started stay under Runs.',
      action: 'Delete',
      danger: true,
      ...destroying('DELETE /api/v1/schedules/{id}', { id }, () => navigate('/schedules')),
    });
  return (
    <>
      <Button icon={Trash2} aria-label="Delete schedule" onClick={remove} />
      <DialogButton icon={Pencil} dialog={(close) => <ScheduleDialog before={schedule} onClose={close} />}>
        Edit
      </DialogButton>
      {(run || !paused) && (
        <Button icon={paused ? Play : Pause} busy={toggle.isPending} onClick={() => toggle.mutate({ id })}>
          {paused ? 'Resume' : 'Pause'}
        </Button>
      )}
      {run && (
        <Button variant="primary" icon={Zap} busy={runNow.isPending} onClick={() => runNow.mutate({ id })}>
          Run now
        </Button>
      )}
    </>
  );
}
