import { CalendarClock, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schedule } from '../../../src/contract/api/schedules.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { ScheduleDialog } from './dialog.tsx';
import { FiringBadge } from './status.tsx';

const COLUMNS: Column<Schedule>[] = [
  {
    header: 'Schedule',
    cell: ({ id, name, run, cast }) => (
      <Subject
        href={`/schedules/${id}`}
        name={name}
        icon={CalendarClock}
        detail={run ? (run.target ?? cast?.agent?.name) : "Another member's"}
      />
    ),
  },
  {
    header: 'When',
    cell: ({ when, timeZone }) => (
      <>
        {when}
        <p className="hint">{timeZone}</p>
      </>
    ),
  },
  { header: 'Next', cell: ({ nextAt }) => <RelativeTime time={nextAt} never="Paused" /> },
  {
    header: 'Last result',
    cell: ({ last }) => (last ? <FiringBadge firing={last} /> : <span className="muted">None</span>),
  },
];

export default function ScheduleList(): ReactNode {
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <ScheduleDialog onClose={close} />}>
      Add a schedule
    </DialogButton>
  );
  const empty = (
    <EmptyState icon={CalendarClock} title="No schedules yet">
      Have an agent read a site every morning, and get its answer here, in a chat or at a webhook.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Schedules" description="Runs that start by themselves, at set times." actions={add} />
      <Card flush>
        <Loaded query={useRead('GET /api/v1/schedules', {}, { every: 5000 })}>
          {(schedules) => (
            <Table label="Schedules" columns={COLUMNS} rows={schedules} rowKey={({ id }) => id} empty={empty} />
          )}
        </Loaded>
      </Card>
    </>
  );
}
