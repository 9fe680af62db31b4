import type { RequestStatus } from '../../contract/api/requests.ts';
import { timestamp } from '../../contract/stamps.ts';
import { updateLastCall } from '../../core/sites/grants.ts';
import { atomically, type Database, findRow, updateRows } from '../../core/store/database.ts';
import type { RequestRow } from './tables.ts';

/** The node that holds a write has this claim until it has stored what came of it. */
export function holdOf(requestId: string): string {
  return `write ${requestId}`;
}

/** Whether something is still to come of a write. */
export function isPending({ outcome }: Pick<RequestRow, 'outcome'>): boolean {
  return outcome === 'held' || outcome === 'sending';
}

/** Says whether this was its first answer. Only a write that is allowed stays held. */
export async function closeWrite(db: Database, request: RequestRow, status: RequestStatus): Promise<boolean> {
  const { id, agentId, siteId } = request;
  const closed = { status, outcome: status === 'done' ? 'held' : 'not_sent', closedAt: timestamp() } as const;
  const wasOpen = await updateRows(db, 'requests', { id, status: 'open' }, closed);
  // From here on the grant shows whether the agent has looked at the site since.
  if (wasOpen && agentId && siteId) await updateLastCall(db, agentId, siteId, { calledAt: null });
  return wasOpen;
}

/** Ends a write that nobody holds any more. One that had been let go may have reached the site. */
export function abandonWrite(db: Database, request: RequestRow): Promise<void> {
  const { id } = request;
  return atomically(db, async (tx) => {
    await closeWrite(tx, request, 'expired');
    await updateRows(tx, 'requests', { id, outcome: 'held' }, { outcome: 'not_sent' });
    await updateRows(tx, 'requests', { id, outcome: 'sending' }, { outcome: 'unanswered' });
  });
}

/** A write lives in one node's memory, so it ends when that node does. */
export async function settleWrite(db: Database, request: RequestRow): Promise<RequestRow> {
  if (!isPending(request) || (await findRow(db, 'claims', { id: holdOf(request.id) }))) return request;
  await abandonWrite(db, request);
  return (await findRow(db, 'requests', { id: request.id })) ?? request;
}
