import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Firing, Schedule } from '../../../src/contract/api/schedules.ts';
import { useRead } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Refusal } from '../../ui/notice.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { FiringBadge, inZone } from './status.tsx';

const ANSWER_SHOWN = 600;

export function Results({ schedule: { id, timeZone } }: { schedule: Schedule }): ReactNode {
  const columns: Column<Firing>[] = [
    { header: 'Due', cell: ({ dueAt }) => inZone(dueAt, timeZone) },
    { header: 'Status', cell: (firing) => <FiringBadge firing={firing} /> },
    { header: 'Result', cell: (firing) => <Result firing={firing} /> },
    { header: 'Sent to', cell: (firing) => <Deliveries firing={firing} /> },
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
        <div>
          <Refusal {...problem} agentId={runs[0]?.agent.id} />
        </div>
      )}
      {runs.map(({ id, persona, outcome, waitsFor }) => (
        <div key={id}>
          {outcome?.answer && <Markdown text={shortened(outcome.answer)} />}
          <Link href={`/runs/${id}`}>
            {waitsFor?.link ? 'Answer the request' : persona ? `Run of ${persona.name}` : 'Open the run'}
          </Link>
        </div>
      ))}
    </div>
  );
}

function Deliveries({ firing: { delivery, channelDelivery } }: { firing: Firing }): ReactNode {
  const sent = Object.entries({ Webhook: delivery, Chat: channelDelivery }).flatMap(([way, state]) =>
    state ? <Badge key={way} tone={state === 'failed' ? 'danger' : 'neutral'}>{`${way}: ${state}`}</Badge> : [],
  );
  return sent.length > 0 ? <div className="row">{sent}</div> : <span className="muted">Nowhere</span>;
}

/** It is cut between lines where it can be, so that no row of a table is shown in part. */
function shortened(answer: string): string {
  if (answer.length <= ANSWER_SHOWN) return answer;
  const end = answer.lastIndexOf('\n', ANSWER_SHOWN);
  return `${answer.slice(0, end > 0 ? end : ANSWER_SHOWN)}\n\n…`;
}
