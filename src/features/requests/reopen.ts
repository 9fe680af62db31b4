import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { findSite } from '../../core/sites/sites.ts';
import { type Database, updateRows } from '../../core/store/database.ts';
import { findRequest } from './records.ts';
import type { RequestRow } from './tables.ts';

/** A declined write is dropped, and a declined push is over, so there is nothing left to say yes to. */
export function mayReopen({ kind, status, expiresAt }: RequestRow): boolean {
  return status === 'declined' && kind !== 'write' && kind !== 'push' && expiresAt > timestamp();
}

/** Takes back a no: the request is open again, and allows nothing until it is answered. */
export async function reopenRequest(db: Database, member: Member, id: string): Promise<void> {
  const request = await findRequest(db, member, id);
  if (request.status === 'open') return;
  if (!mayReopen(request)) {
    throw new KeyporterError('request_closed', 'This request cannot be opened again. Have the agent ask anew.');
  }
  const later = db
    .selectFrom('requests')
    .select('id')
    .where((eb) => eb.and({ memberId: request.memberId, need: request.need }))
    .where('createdAt', '>', request.createdAt);
  if (await later.executeTakeFirst()) {
    throw new KeyporterError('request_closed', 'The agent has asked for this again since. Answer that request.');
  }
  await updateRows(db, 'requests', { id }, { status: 'open', closedAt: null });
  const agent = request.agentId === null ? null : await findAgent(db, member, request.agentId);
  const site = request.siteId === null ? undefined : await findSite(db, member, request.siteId).catch(() => undefined);
  await audit(db, callerOf(member, agent), { action: 'request.reopen', site, detail: request.kind });
}
