import { LRUCache } from 'lru-cache';
import { Secret } from '../../contract/secret.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { atomically, findRow, putRow } from '../../core/store/database.ts';
import type { DataPages } from '../../engines/engines.ts';
import type { FeatureCore } from '../feature.ts';
import type {} from './tables.ts';

const MOST_KINDS = 200;
/** How late this node may learn what another has. */
const FRESH_MS = 60_000;

type Pages = Map<string, string>;

export function dataPagesIn({ db, sealer }: FeatureCore<'dataPages'>): DataPages {
  const known = new LRUCache<string, Promise<Pages>>({ max: 1000, ttl: FRESH_MS });
  const keyOf = ({ id, epoch }: SiteRecord): string => `${id} ${epoch}`;

  async function load({ id }: SiteRecord): Promise<Pages> {
    const row = await findRow(db, 'dataPages', { id });
    return new Map(row && (await sealer.unseal<[string, string][]>('dataPages', row)).reveal());
  }

  function of(site: SiteRecord): Promise<Pages> {
    const key = keyOf(site);
    const pages = known.get(key) ?? load(site);
    if (!known.has(key)) known.set(key, pages);
    pages.catch(() => known.delete(key));
    return pages;
  }

  return {
    of,
    async keep(site, kinds, page) {
      const pages = await of(site);
      if (kinds.every((kind) => pages.has(kind))) return;
      for (const kind of kinds) pages.set(kind, page);
      const { id, workspaceId, epoch } = site;
      await atomically(db, async (tx) => {
        if (!(await findRow(tx, 'sites', { id, epoch }))) return;
        const sealed = await sealer.in(tx).seal('dataPages', site, new Secret([...pages].slice(-MOST_KINDS)));
        await putRow(tx, 'dataPages', { id, workspaceId, sealed });
      });
    },
  };
}
