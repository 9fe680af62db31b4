import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Firing, Schedule } from '../../../src/contract/api/schedules.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Sentence } from '../../ui/notice.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { spelledOut } from '../../ui/words.ts';
import { FiringBadge, inZone } from './status.tsx';

const ANSWER_SHOWN = 300;

export function Results({ schedule: { id, timeZone } }: { schedule: Schedule }): ReactNode {
  const columns: Column<Firing>[] = [
    { header: 'Due', cell: ({ dueAt }) => inZone(dueAt, timeZone) },
    { header: 'Status', cell: (firing) => <FiringBadge firing={firing} /> },
    { header: 'Result', cell: (firing) => <Result firing={firing} /> },
    {
      header: 'Webhook',
      cell: ({ delivery }) => (delivery ? spelledOut(delivery) : <span className="muted">None</span>),
    },
  ];
  return (
    <Card title="Results" flush>
      <Loaded query={useRead('GET /api/v1/schedules/{id}/firings', { id, query: { limit: 50 } }, { every: 2000 })}>
        {(firings) => (
          <Table
            label="Results"
            columns={columns}
            rows={firings}
            rowKey={(firing) => firing.id}
            empty="It has not run yet."
          />
        )}
      </Loaded>
    </Card>
  );
}

function Result({ firing: { problem, runs } }: { firing: Firing }): ReactNode {
  return (
    <div className="stack tight">
      {problem && (
        <p>
          <Sentence text={problem.detail} />
        </p>
      )}
      {runs.map(({ id, persona, outcome }) => (
        <div key={id}>
          {outcome?.answer && <p>{shortened(outcome.answer)}</p>}
          <Link href={`/runs/${id}`}>{persona ? `Run of ${persona.name}` : 'Open the run'}</Link>
        </div>
      ))}
    </div>
  );
}

function shortened(answer: string): string {
  return answer.length > ANSWER_SHOWN ? `${answer.slice(0, ANSWER_SHOWN)}…` : answer;
}
