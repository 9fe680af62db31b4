import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { AuditEntry, AuditFilter } from '../contract/api/audit.ts';
import type { Named } from '../contract/api/route.ts';
import type { KeyporterError } from '../contract/errors.ts';
import { timestamp } from '../contract/time.ts';
import type { Caller } from '../policy/lease.ts';
import type { Database } from '../store/database.ts';
import type { Tables } from '../store/tables.ts';
import type { Member } from './members.ts';

const DETAIL_LENGTH = 500;

export interface AuditEvent {
  action: string;
  site?: (Named & { shared: boolean; creatorId: string }) | undefined;
  /** Already masked. */
  detail?: string | undefined;
  refusal?: KeyporterError | undefined;
}

/** A member doing something themselves, to an agent or not. */
export function callerOf(member: Member, agent: Named | null = null): Caller {
  return { workspaceId: member.workspaceId, memberId: member.id, agent, runId: null };
}

export async function audit(
  db: Database,
  caller: Caller,
  { action, site, detail, refusal }: AuditEvent,
): Promise<void> {
  await db
    .insertInto('audit')
    .values({
      at: timestamp(),
      workspaceId: caller.workspaceId,
      action,
      decision: refusal ? 'refused' : 'allowed',
      reason: refusal?.code ?? null,
      detail: detail?.slice(0, DETAIL_LENGTH) ?? null,
      memberId: caller.memberId,
      agentId: caller.agent?.id ?? null,
      agentName: caller.agent?.name ?? null,
      runId: caller.runId,
      siteId: site?.id ?? null,
      siteName: site?.name ?? null,
      privateTo: site && !site.shared ? site.creatorId : null,
    })
    .execute();
}

/** A member sees what was done for them and on their private sites. An admin also sees the rest, but for others' private sites. */
export function auditVisibleTo(member: Member): (eb: ExpressionBuilder<Tables, 'audit'>) => Expression<SqlBool> {
  return (eb) => {
    const open = eb('privateTo', 'is', null);
    const seen = eb('privateTo', '=', member.id).or(
      member.role === 'admin' ? open : open.and('memberId', '=', member.id),
    );
    return eb('audit.workspaceId', '=', member.workspaceId).and(seen);
  };
}

/** `site` and `agent` in the filter are ids. */
export async function listAudit(db: Database, member: Member, filter: AuditFilter): Promise<AuditEntry[]> {
  let query = db
    .selectFrom('audit')
    .selectAll()
    .where(auditVisibleTo(member))
    .orderBy('id', 'desc')
    .limit(filter.limit);
  if (filter.site) query = query.where('siteId', '=', filter.site);
  if (filter.agent) query = query.where('agentId', '=', filter.agent);
  if (filter.run) query = query.where('runId', '=', filter.run);
  if (filter.action) query = query.where('action', '=', filter.action);
  if (filter.decision) query = query.where('decision', '=', filter.decision);
  if (filter.since) query = query.where('at', '>=', filter.since);
  if (filter.before !== undefined) query = query.where('id', '<', filter.before);
  return (await query.execute()).map((row) => ({
    id: row.id,
    at: row.at,
    action: row.action,
    decision: row.decision,
    reason: row.reason,
    detail: row.detail,
    memberId: row.memberId,
    runId: row.runId,
    agent: named(row.agentId, row.agentName),
    site: named(row.siteId, row.siteName),
  }));
}

function named(id: string | null, name: string | null): Named | null {
  return id === null ? null : { id, name: name ?? id };
}
