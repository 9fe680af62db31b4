import { Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import type { RunOutcome, RunSummary } from '../../../src/contract/api/runs.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card, Facts } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Notice, Refusal, Sentence } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { RequestCard } from '../request/card.tsx';
import { isUnderWay, RunBadge } from '../runs/status.tsx';
import { RunFiles } from './files.tsx';
import { Replay } from './replay.tsx';
import './run.css';

export default function RunPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useRead('GET /api/v1/runs/{id}', { id }, { every: 3000 });
  return <Loaded query={query}>{(run) => <Run key={run.id} run={run} />}</Loaded>;
}

function Run({ run }: { run: RunSummary }): ReactNode {
  const { id, agent, persona, label, outcome } = run;
  const cancel = useChange('POST /api/v1/runs/{id}/cancel', { toastError: true });
  const stop = (
    <Button icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
      Cancel run
    </Button>
  );
  return (
    <>
      <PageHeader
        title={(persona ?? agent).name}
        description={label}
        back={{ href: '/runs', label: 'Runs' }}
        badge={<RunBadge run={run} />}
        actions={isUnderWay(run) && stop}
      />
      {isUnderWay(run) && <WaitingFor run={run} />}
      <Card title={outcome ? 'Outcome' : 'Overview'}>
        {outcome && <Outcome outcome={outcome} agentId={agent.id} />}
        {run.waiting && <Notice tone="info">{run.waiting}</Notice>}
        <Facts
          facts={{
            Agent: <Link href={`/agents/${agent.id}`}>{agent.name}</Link>,
            Target: run.target,
            'Started by': run.scheduleId && <Link href={`/schedules/${run.scheduleId}`}>A schedule</Link>,
            Started: <RelativeTime time={run.startedAt} />,
            Ended: run.endedAt && <RelativeTime time={run.endedAt} />,
            Tokens: run.tokens > 0 && usageOf(run),
          }}
        />
      </Card>
      <RunFiles key={run.status} runId={id} isLive={isUnderWay(run)} />
      <Replay runId={id} isLive={isUnderWay(run)} />
    </>
  );
}

function usageOf({ tokens, cachedTokens }: RunSummary): string {
  return tokens.toLocaleString() + (cachedTokens > 0 ? `, of which ${cachedTokens.toLocaleString()} cached` : '');
}

/** The request that holds the run up, and any other that it has left open for this member. */
function WaitingFor({ run: { id: run, waitsFor } }: { run: RunSummary }): ReactNode {
  const { data = [] } = useRead('GET /api/v1/requests', { query: { run } }, { every: 3000 });
  const ids = new Set([...(waitsFor?.link ? [waitsFor.requestId] : []), ...data.map(({ id }) => id)]);
  return (
    <>
      {waitsFor && (
        <Notice tone="warning">
          {waitsFor.link
            ? 'The run waits for your answer below'
            : "The run waits for the site's owner, who has been asked"}
          , for up to ten minutes.
        </Notice>
      )}
      {[...ids].map((id) => (
        <RequestCard key={id} id={id} />
      ))}
    </>
  );
}

function Outcome({
  outcome: { answer, problem, obstacles },
  agentId,
}: {
  outcome: RunOutcome;
  agentId: string;
}): ReactNode {
  const others = obstacles.filter((obstacle) => obstacle !== problem?.detail);
  return (
    <>
      {problem && (
        <Notice tone={problem.code === 'run_cancelled' ? 'neutral' : 'danger'}>
          <Refusal {...problem} agentId={agentId} />
        </Notice>
      )}
      {answer && <Markdown text={answer} />}
      {others.length > 0 && (
        <Notice tone="warning" title="What got in the way">
          <ul className="obstacles">
            {others.map((obstacle, index) => (
              <li key={index}>
                <Sentence text={obstacle} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
