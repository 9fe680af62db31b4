import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { findGrant } from '../../core/sites/grants.ts';
import { atomically, type Database, findRow, idList, putRow } from '../../core/store/database.ts';
import type { LastRead, LastReads } from '../../tools/tool.ts';
import type { FeatureCore } from '../feature.ts';
import type {} from './tables.ts';

/** For each grant. Past these, and after so many days, the reads that were made longest ago are forgotten. */
const KEPT = { reads: 2000, characters: 64 * 2 ** 20, days: 90 };

export function lastReadsIn({ db, sealer }: FeatureCore<'lastReads'>): LastReads {
  return {
    async find(id) {
      const row = await findRow(db, 'lastReads', { id });
      return row && (await sealer.unseal<LastRead>('lastReads', row)).reveal();
    },

    keep: (id, { caller: { workspaceId, agent, memberId }, site }, read) =>
      atomically(db, async (tx) => {
        if (!agent || !(await findGrant(tx, agent.id, site.id))) return;
        const sealed = await sealer.in(tx).seal('lastReads', { id, workspaceId }, new Secret(read));
        const owners = { workspaceId, agentId: agent.id, siteId: site.id, memberId };
        await putRow(tx, 'lastReads', { id, ...owners, sealed, size: sealed.length, readAt: timestamp() });
      }),
  };
}

export async function forgetOldReads(db: Database): Promise<void> {
  const oldest = new Date(Date.now() - KEPT.days * 86_400_000).toISOString();
  await db.deleteFrom('lastReads').where('readAt', '<', oldest).execute();
  const rows = await db
    .selectFrom('lastReads')
    .select(['id', 'agentId', 'siteId', 'size'])
    .orderBy('readAt', 'desc')
    .execute();
  const used = new Map<string, { reads: number; characters: number }>();
  const surplus = rows.filter(({ agentId, siteId, size }) => {
    const { reads = 0, characters = 0 } = used.get(`${agentId} ${siteId}`) ?? {};
    used.set(`${agentId} ${siteId}`, { reads: reads + 1, characters: characters + size });
    return reads >= KEPT.reads || characters >= KEPT.characters;
  });
  await db
    .deleteFrom('lastReads')
    .where('id', 'in', idList(surplus.slice(0, 10_000).map(({ id }) => id)))
    .execute();
}
