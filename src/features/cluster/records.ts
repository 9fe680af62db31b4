import { timestamp } from '../../contract/time.ts';
import type { Database } from '../../core/store/database.ts';
import type { NodeRow } from './tables.ts';

/** A node that has been silent for this long is taken for dead. */
export const NODE_ALIVE_MS = 10_000;

/** Says that a node is running, or still is. */
export async function keepNode(db: Database, node: Omit<NodeRow, 'aliveUntil'>): Promise<void> {
  const row = { ...node, aliveUntil: timestamp(NODE_ALIVE_MS) };
  await db
    .insertInto('nodes')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

export function otherNodes(db: Database, ownId: string): Promise<NodeRow[]> {
  return db.selectFrom('nodes').selectAll().where('id', '!=', ownId).execute();
}

export async function findNodeUrl(db: Database, id: string): Promise<string | undefined> {
  return (await db.selectFrom('nodes').select('url').where('id', '=', id).executeTakeFirst())?.url ?? undefined;
}

export async function dropNode(db: Database, id: string): Promise<void> {
  await db.deleteFrom('nodes').where('id', '=', id).execute();
}

export async function dropDeadNodes(db: Database): Promise<void> {
  await db.deleteFrom('nodes').where('aliveUntil', '<', timestamp()).execute();
  await db.deleteFrom('liveViews').where('nodeId', 'not in', db.selectFrom('nodes').select('id')).execute();
}

/** For a copy of a store: the gateways that ran on the original do not run on it. */
export async function forgetNodes(db: Database): Promise<void> {
  for (const table of ['keyHolders', 'nodes', 'liveViews'] as const) await db.deleteFrom(table).execute();
}
