import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AuditFilter } from '../../../src/contract/api/audit.ts';
import { useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { type Filter, PERIOD_HOURS } from './filters.tsx';
import { AuditTable } from './table.tsx';

const PAGE_SIZE = 25;
const RELOAD_MS = 10_000;
const HOUR_MS = 3_600_000;

/** Pages go by row id, so rows that arrive meanwhile neither repeat nor hide any. */
export function Log({ filter: { site, agent, action, decision, period, run } }: { filter: Filter }): ReactNode {
  const [since] = useState(() => {
    const hours = PERIOD_HOURS[period ?? ''];
    return hours ? new Date(Date.now() - hours * HOUR_MS).toISOString() : undefined;
  });
  const [starts, setStarts] = useState<number[]>([]);
  const before = starts.at(-1);
  const query = useRead(
    'GET /api/v1/audit',
    {
      query: {
        site,
        agent,
        action,
        run,
        since,
        before,
        decision: decision as AuditFilter['decision'],
        limit: PAGE_SIZE + 1,
      },
    },
    { keep: true, every: before === undefined && RELOAD_MS },
  );
  return (
    <Loaded query={query}>
      {(rows) => {
        const last = rows.length > PAGE_SIZE ? rows[PAGE_SIZE - 1] : undefined;
        return (
          <>
            <AuditTable rows={rows.slice(0, PAGE_SIZE)} empty="Nothing is on record for this choice." />
            {(last || starts.length > 0) && (
              <div className="table-foot" data-repeats>
                <Button
                  small
                  icon={ChevronLeft}
                  disabled={starts.length === 0}
                  onClick={() => setStarts(starts.slice(0, -1))}
                >
                  Newer
                </Button>
                <span className="muted" role="status">
                  Page {starts.length + 1}
                </span>
                <Button
                  small
                  disabled={!last}
                  busy={query.isPlaceholderData}
                  onClick={() => last && setStarts([...starts, last.id])}
                >
                  Older
                  <ChevronRight aria-hidden />
                </Button>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
