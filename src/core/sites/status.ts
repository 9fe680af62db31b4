import { type Expression, expressionBuilder, type SqlBool } from 'kysely';
import type { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import type { Database } from '../store/database.ts';
import type { SiteRow, Tables } from '../store/tables.ts';
import type { SiteRecord } from './sites.ts';

const NO_PROBLEM = { problemCode: null, problemDetail: null, retryAt: null };
const USE_PRECISION_MS = 60_000;
const BROWSER_PAGES_KEPT = 100;

/**
 * A person changed the site or its secrets. Work that began before this can no longer set its status.
 *
 * @param options.keep The statuses and problem codes that this change does nothing to mend.
 */
export async function startEpoch(
  db: Database,
  site: SiteRecord,
  status: SiteRow['status'],
  { keep = [] }: { keep?: string[] } = {},
): Promise<void> {
  const stays = keep.includes(site.problemCode ?? site.status);
  const fresh = { ...NO_PROBLEM, status, checkedAt: status === 'active' ? timestamp() : null };
  await db
    .updateTable('sites')
    .set((eb) => ({ ...(!stays && fresh), epoch: eb('epoch', '+', 1) }))
    .where('id', '=', site.id)
    .execute();
  if (!stays) await db.deleteFrom('screenshots').where('id', '=', site.id).execute();
}

/** Lets an expired site be tried again now. */
export async function allowRetry(db: Database, site: SiteRecord): Promise<void> {
  if (site.status === 'expired') await updateInEpoch(db, site, { retryAt: timestamp() });
}

/** @returns False, having changed nothing, if a person has changed the site since it was read. */
export async function markActive(db: Database, site: SiteRecord): Promise<boolean> {
  const marked = await updateInEpoch(db, site, { ...NO_PROBLEM, status: 'active', checkedAt: timestamp() });
  if (marked) await db.deleteFrom('screenshots').where('id', '=', site.id).execute();
  return marked;
}

/** @param retryAt When it may be tried again unattended; null if only a person can help. */
export function markExpired(
  db: Database,
  site: SiteRecord,
  problem: KeyporterError,
  retryAt: string | null,
): Promise<boolean> {
  return updateInEpoch(db, site, {
    status: 'expired',
    problemCode: problem.code,
    problemDetail: problem.message,
    retryAt,
  });
}

/** Notes a use, to the minute, so that most reads write nothing here. */
export async function markUsed(db: Database, site: SiteRecord): Promise<void> {
  if (site.usedAt !== null && site.usedAt > timestamp(-USE_PRECISION_MS)) return;
  await db.updateTable('sites').set({ usedAt: timestamp() }).where('id', '=', site.id).execute();
}

export async function rememberBrowserPage(db: Database, site: SiteRecord, page: string): Promise<void> {
  if (site.browserPages.includes(page)) return;
  await updateInEpoch(db, site, {
    browserPages: JSON.stringify([...site.browserPages, page].slice(-BROWSER_PAGES_KEPT)),
  });
}

/** The id of the site whose session has gone unchecked for longest, if that is over the interval. */
export async function nextDueCheck(db: Database, intervalMs: number): Promise<string | undefined> {
  const due = db.selectFrom('sites').select('id').where(isDue(intervalMs));
  return (await due.orderBy('checkedAt').limit(1).executeTakeFirst())?.id;
}

/** Claims a check that is due. No two nodes get the same one. */
export function claimCheck(db: Database, id: string, intervalMs: number): Promise<SiteRow | undefined> {
  return db
    .updateTable('sites')
    .set({ checkedAt: timestamp() })
    .where('id', '=', id)
    .where(isDue(intervalMs))
    .returningAll()
    .executeTakeFirst();
}

function isDue(intervalMs: number): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, 'sites'>();
  return eb('checkedAt', '<', timestamp(-intervalMs)).and(eb('status', '=', 'active').or('retryAt', '<', timestamp()));
}

async function updateInEpoch(db: Database, site: SiteRecord, values: Partial<SiteRow>): Promise<boolean> {
  const update = db.updateTable('sites').set(values).where('id', '=', site.id).where('epoch', '=', site.epoch);
  return (await update.executeTakeFirst()).numUpdatedRows > 0n;
}
