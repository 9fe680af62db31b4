import { type SelectQueryBuilder, sql } from 'kysely';
import type { Named } from '../contract/api/route.ts';
import type { Series, Usage, UsageFilter } from '../contract/api/usage.ts';
import { timestamp } from '../contract/time.ts';
import type { Database } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import { auditVisibleTo } from './audit.ts';
import type { Member } from './members.ts';

type Calls = SelectQueryBuilder<Tables, 'audit', object>;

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
  const sites: Usage['sites'] = [];
  for (const site of await busiestSites(db, calls, filter.limit)) {
    sites.push({ site, ...(await countByDay(calls.where('siteId', '=', site.id), days)) });
  }
  return { days, total: await countByDay(calls, days), sites };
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

async function countByDay(calls: Calls, days: string[]): Promise<Series> {
  const rows = await calls
    .select(({ fn }) => [sql<string>`substr(${sql.ref('at')}, 1, 10)`.as('day'), 'decision', fn.countAll().as('calls')])
    .groupBy(['day', 'decision'])
    .execute();
  const counts = new Map(rows.map((row) => [`${row.decision} ${row.day}`, Number(row.calls)]));
  const seriesOf = (decision: string): number[] => days.map((day) => counts.get(`${decision} ${day}`) ?? 0);
  return { allowed: seriesOf('allowed'), refused: seriesOf('refused') };
}
