import { type Expression, type ExpressionBuilder, type Selectable, type SqlBool, sql } from 'kysely';
import type { AuditEntry, AuditFilter } from '../contract/api/audit.ts';
import type { Named } from '../contract/api/route.ts';
import type { Member } from '../core/identity/members.ts';
import type { Database } from '../core/store/database.ts';
import type { AuditRow, Tables } from '../core/store/tables.ts';

type Condition = (eb: ExpressionBuilder<Tables, 'audit'>) => Expression<SqlBool>;

/** A member sees what was done for them and on their private sites. An admin also sees the rest, but for others' private sites. */
export function auditVisibleTo(member: Member): Condition {
  return (eb) => {
    const open = eb('privateTo', 'is', null);
    const seen = eb('privateTo', '=', member.id).or(
      member.role === 'admin' ? open : open.and('memberId', '=', member.id),
    );
    return eb('audit.workspaceId', '=', member.workspaceId).and(seen);
  };
}

/** What the member may see and the filter lets through. `site` and `agent` in the filter are ids. */
export async function matchingAudit(
  db: Database,
  member: Member,
  filter: Omit<AuditFilter, 'limit'>,
): Promise<Condition> {
  const { site: siteId, agent: agentId, run: runId, action, decision, since, before } = filter;
  const equal = Object.entries({ siteId, agentId, runId, action, decision }).filter(([, value]) => value);
  const firstId = since && (await firstIdSince(db, member, since));
  return (eb) =>
    eb.and([
      auditVisibleTo(member)(eb),
      eb.and(Object.fromEntries(equal)),
      // The time is kept from its index, which would have the database sort every row in the range.
      ...(since ? [eb('id', '>=', firstId || Number.MAX_SAFE_INTEGER), eb(sql`at || ''`, '>=', since)] : []),
      ...(before === undefined ? [] : [eb('id', '<', before)]),
    ]);
}

export async function listAudit(db: Database, member: Member, filter: AuditFilter): Promise<AuditEntry[]> {
  const matching = db
    .selectFrom('audit')
    .selectAll()
    .where(await matchingAudit(db, member, filter));
  return (await matching.orderBy('id', 'desc').limit(filter.limit).execute()).map(readAuditRow);
}

export function readAuditRow(row: Selectable<AuditRow>): AuditEntry {
  const { id, at, action, decision, reason, detail, memberId, runId } = row;
  const [agent, site] = [named(row.agentId, row.agentName), named(row.siteId, row.siteName)];
  return { id, at, action, decision, reason, detail, memberId, runId, agent, site };
}

async function firstIdSince(db: Database, { workspaceId }: Member, since: string): Promise<number | null> {
  const { id } = await db
    .selectFrom('audit')
    .select(sql<number | null>`min(id + 0)`.as('id'))
    .where('workspaceId', '=', workspaceId)
    .where('at', '>=', since)
    .executeTakeFirstOrThrow();
  return id;
}

function named(id: string | null, name: string | null): Named | null {
  return id === null ? null : { id, name: name ?? id };
}
