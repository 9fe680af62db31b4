import { type SelectQueryBuilder, sql } from 'kysely';
import type { Named } from '../contract/api/route.ts';
import type { Series, Usage, UsageFilter } from '../contract/api/usage.ts';
import { type ErrorCode, followsLease } from '../contract/errors.ts';
import { timestamp } from '../contract/stamps.ts';
import type { Member } from '../core/identity/members.ts';
import type { Database } from '../core/store/database.ts';
import type { Tables } from '../core/store/tables.ts';
import { auditVisibleTo } from './audit-list.ts';

type Calls = SelectQueryBuilder<Tables, 'audit', object>;

interface Count {
  day: string;
  listed: string | null;
  decision: keyof Series;
  reason: ErrorCode | null;
  calls: number | string;
}

const DAY_MS = 86_400_000;

/** Counts the tool calls among the audit rows that the member can see, by day: in all, and for the busiest sites. */
export async function countUsage(db: Database, member: Member, filter: UsageFilter): Promise<Usage> {
  const days = Array.from({ length: filter.days }, (_, i) => timestamp((i + 1 - filter.days) * DAY_MS).slice(0, 10));
  let calls: Calls = db
    .selectFrom('audit')
    .where(auditVisibleTo(member))
    .where('at', '>=', days[0] ?? '')
    // A change is named like `site.add`; no tool's name has a dot.
    .where('action', 'not like', '%.%');
  if (filter.site) calls = calls.where('siteId', '=', filter.site);
  if (filter.agent) calls = calls.where('agentId', '=', filter.agent);
  const busiest = await busiestSites(db, calls, filter.limit);
  const counts = await countByDay(calls, busiest);
  const sites = busiest.map((site) => ({ site, ...seriesOf(counts, days, site.id) }));
  return { days, total: seriesOf(counts, days), sites };
}

/** A site is named as in its latest row, since it may be deleted by now. */
function busiestSites(db: Database, calls: Calls, limit: number): Promise<Named[]> {
  const busiest = calls
    .where('siteId', 'is not', null)
    .select(({ fn }) => [fn.max('id').as('latest'), fn.countAll().as('calls')])
    .groupBy('siteId')
    .orderBy('calls', 'desc')
    .limit(limit);
  return db
    .selectFrom(busiest.as('busiest'))
    .innerJoin('audit', 'audit.id', 'busiest.latest')
    .select(['siteId as id', 'siteName as name'])
    .orderBy('calls', 'desc')
    .$castTo<Named>()
    .execute();
}

/** One pass over the rows, in which all the sites that are not listed count as one. */
function countByDay(calls: Calls, sites: Named[]): Promise<Count[]> {
  // PostgreSQL takes no empty list.
  const ids = ['', ...sites.map(({ id }) => id)];
  return calls
    .select((eb) => [
      sql<string>`substr(${sql.ref('at')}, 1, 10)`.as('day'),
      eb.case().when('siteId', 'in', ids).then(eb.ref('siteId')).end().as('listed'),
      'decision',
      sql<ErrorCode | null>`reason`.as('reason'),
      eb.fn.countAll<number | string>().as('calls'),
    ])
    .groupBy(['day', 'listed', 'decision', 'reason'])
    .execute();
}

function seriesOf(counts: Count[], days: string[], onlySiteId?: string): Series {
  const series = { allowed: days.map(() => 0), refused: days.map(() => 0) };
  for (const { day, decision, reason, calls } of counts.filter(({ listed }) => !onlySiteId || listed === onlySiteId)) {
    const index = days.indexOf(day);
    if (index < 0) continue;
    series[decision][index] = (series[decision][index] ?? 0) + Number(calls);
    // Such a call has a row for its lease too.
    if (reason && followsLease(reason)) series.allowed[index] = (series.allowed[index] ?? 0) - Number(calls);
  }
  return { ...series, allowed: series.allowed.map((calls) => Math.max(0, calls)) };
}
