import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { atomically, type Database, deleteRows, updateRows } from '../store/database.ts';
import type { SiteRow } from '../store/tables.ts';
import { readSite, type SiteRecord, siteById } from './sites.ts';

const NO_PROBLEM = { problemCode: null, problemDetail: null, problemFacts: null, retryAt: null };

/** A person changed the site after some work had read it. That work has stored nothing. */
export class SiteChanged extends KeyporterError {
  constructor(site: Named) {
    super('conflict', `${site.name} was reset or changed during this call. Call again.`);
  }
}

/** What to write into a site's row, if anything. */
type Change = Partial<SiteRow> | 'delete' | undefined;

/**
 * The one way in which a site's settings, status or secrets change. It reads the site again inside the transaction,
 * so that no edit is lost, and refuses work that began before a person's last change, so that none is undone.
 *
 * @param seen The site as it was when the work began.
 * @param change Gets the site as it is now, and writes whatever else belongs to the change.
 * @throws SiteChanged
 */
export function changeSite(
  db: Database,
  seen: SiteRecord,
  change: (tx: Database, site: SiteRecord) => Promise<Change> | Change,
): Promise<SiteRecord> {
  return atomically(db, async (tx) => {
    const site = await siteById(tx, seen.id);
    if (site?.epoch !== seen.epoch) throw new SiteChanged(seen);
    const values = await change(tx, site);
    if (values === 'delete') await deleteRows(tx, 'sites', { id: site.id });
    if (values === 'delete' || !values) return site;
    if (values.problemCode === null) await deleteRows(tx, 'screenshots', { id: site.id });
    const update = tx.updateTable('sites').set(values).where('id', '=', site.id);
    return readSite(await update.returningAll().executeTakeFirstOrThrow());
  });
}

/** For work whose finding is simply dropped if a person has changed the site since. */
export function unlessChanged(error: unknown): undefined {
  if (error instanceof SiteChanged) return undefined;
  throw error;
}

/**
 * The columns of a site that a person has changed. Work that began before can no longer store anything.
 *
 * @param keep The statuses and problem codes that this change does nothing to mend.
 */
export function nextEpoch(site: SiteRecord, status: SiteRow['status'], keep: string[] = []): Partial<SiteRow> {
  return { ...(!keep.includes(site.problemCode ?? site.status) && withStatus(status)), epoch: site.epoch + 1 };
}

export function withStatus(status: SiteRow['status']): Partial<SiteRow> {
  return { ...NO_PROBLEM, status, checkedAt: status === 'active' ? timestamp() : null };
}

/** Notes, to the minute, that an agent's call worked. Nothing depends on it, so no transaction is waited for. */
export async function markUsed(db: Database, { id, usedAt }: SiteRecord): Promise<void> {
  if (usedAt && Math.abs(Date.now() - Date.parse(usedAt)) < 60_000) return;
  await updateRows(db, 'sites', { id }, { usedAt: timestamp() });
}
