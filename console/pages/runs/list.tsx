import { Bot, Drama, Play, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { RunSummary } from '../../../src/contract/api/runs.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Select } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { namesById } from '../../ui/words.ts';
import { DefinitionDialog } from './definition-dialog.tsx';
import { StartRun } from './start.tsx';
import { isUnderWay, RunBadge } from './status.tsx';

const PAGE = 50;
const TASK_SHOWN = 90;

const COLUMNS: Column<RunSummary>[] = [
  {
    header: 'Run',
    cell: (run) => (
      <Subject
        href={`/runs/${run.id}`}
        name={(run.persona ?? run.agent).name}
        icon={run.persona ? Drama : Bot}
        detail={gistOf(run)}
      />
    ),
  },
  { header: 'Status', cell: (run) => <RunBadge run={run} /> },
  { header: 'Steps', cell: ({ steps }) => steps || <span className="muted">None</span> },
  { header: 'Started', cell: ({ startedAt }) => <RelativeTime time={startedAt} /> },
  { header: 'Actions', actions: true, cell: (run) => isUnderWay(run) && <Cancel run={run} /> },
];

export default function RunList(): ReactNode {
  const [, navigate] = useLocation();
  const define = (close: () => void): ReactNode => (
    <DefinitionDialog onClose={(saved) => (saved ? navigate(`/agents/${saved.agent.id}`) : close())} />
  );
  const actions = (
    <>
      <DialogButton icon={Plus} dialog={define}>
        Define an agent
      </DialogButton>
      <DialogButton variant="primary" icon={Play} dialog={(close) => <StartRun onClose={close} />}>
        Start a run
      </DialogButton>
    </>
  );
  return (
    <>
      <PageHeader title="Runs" description="What agents and personas have done for you." actions={actions} />
      <Card flush>
        <Runs />
      </Card>
    </>
  );
}

function Runs(): ReactNode {
  const { data: agents } = useRead('GET /api/v1/agents');
  const [view, setView] = useState<{ agent?: string; before?: string }>({});
  const query = useRead('GET /api/v1/runs', { query: { ...view, limit: PAGE } }, { every: 2000, keep: true });
  const { agent, before } = view;
  if (query.data?.length === 0 && !agent && !before) {
    return (
      <EmptyState icon={Play} title="No runs yet">
        Give an agent a task, or send personas to a site. What outside agents do shows here too.
      </EmptyState>
    );
  }
  const oldest = query.data?.[PAGE - 1];
  return (
    <>
      <div className="toolbar">
        <Select
          aria-label="Agent"
          options={{ '': 'All agents', ...namesById(agents) }}
          value={agent ?? ''}
          onChange={({ target }) => setView({ agent: target.value || undefined })}
        />
        {before && <Button onClick={() => setView({ agent })}>Newest</Button>}
        {oldest && <Button onClick={() => setView({ agent, before: oldest.startedAt })}>Older</Button>}
      </div>
      <Loaded query={query}>
        {(runs) => <Table label="Runs" columns={COLUMNS} rows={runs} rowKey={({ id }) => id} empty="No runs here." />}
      </Loaded>
    </>
  );
}

function Cancel({ run: { id } }: { run: RunSummary }): ReactNode {
  const cancel = useChange('POST /api/v1/runs/{id}/cancel', { toastError: true });
  return (
    <Button small busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
      Cancel
    </Button>
  );
}

function gistOf({ label, target, task }: RunSummary): string | undefined {
  const text = label ?? target ?? task ?? undefined;
  return text && text.length > TASK_SHOWN ? `${text.slice(0, TASK_SHOWN)}…` : text;
}
