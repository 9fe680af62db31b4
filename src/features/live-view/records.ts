import type { SelectQueryBuilder } from 'kysely';
import type { Database } from '../../core/store/database.ts';
import type { Tables } from '../../core/store/tables.ts';
import type { LiveViewRow } from './tables.ts';

type Like =
  { id: string; memberId?: string } | { account: string; workspaceId: string } | { siteId: string; memberId: string };

/** Such a view, if any node has one open. */
export function findLiveView(db: Database, like: Like): Promise<Pick<LiveViewRow, 'nodeId'> | undefined> {
  return openViews(db, like).executeTakeFirst();
}

/** Whether any node has such a view open. One whose site a person has changed since is about to close. */
export async function hasLiveView(db: Database, like: Like): Promise<boolean> {
  const found = await openViews(db, like)
    .where('siteEpoch', '=', (eb) =>
      eb.selectFrom('sites').select('epoch').whereRef('sites.id', '=', 'liveViews.siteId'),
    )
    .executeTakeFirst();
  return found !== undefined;
}

/** The ids of a member's open views, by their sites. */
export async function liveViewsOf(db: Database, memberId: string): Promise<Map<string, string>> {
  const rows = await db.selectFrom('liveViews').select(['siteId', 'id']).where('memberId', '=', memberId).execute();
  return new Map(rows.map(({ siteId, id }) => [siteId, id]));
}

function openViews(db: Database, like: Like): SelectQueryBuilder<Tables, 'liveViews', Pick<LiveViewRow, 'nodeId'>> {
  return db
    .selectFrom('liveViews')
    .select('nodeId')
    .where((eb) => eb.and(like));
}
