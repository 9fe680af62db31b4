import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { accountOf, type Login } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { type Database, findRow, putRow } from '../../core/store/database.ts';

/** Sites may take an account's one session from each other this often in a row. */
const MOST_SWAPS = 4;
/** A swap that comes later than this after the last is ordinary use, and starts the count again. */
const PAUSE_MS = 60_000;

/** Where an account may have one session only, two sites on it would sign each other out without end (promise 6). */
export async function ensureNoStorm(db: Database, site: SiteRecord, login: Login): Promise<void> {
  if ((await swapsBefore(db, site, login)) <= MOST_SWAPS) return;
  throw new KeyporterError(
    'sign_in_paused',
    `Another site signs in to the same account as ${site.name}, and each sign-in ends the other's session. So this ` +
      'one waits a minute, to keep the account from being locked. Grant one site to all agents, or give each its own account.',
  );
}

/** @param isRenewal The site had a session, which has ended. */
export async function noteSignIn(db: Database, site: SiteRecord, login: Login, isRenewal: boolean): Promise<void> {
  const swaps = isRenewal ? await swapsBefore(db, site, login) : 0;
  await putRow(db, 'accounts', { id: accountOf(site, login), lastSiteId: site.id, signedInAt: timestamp(), swaps });
}

/** How many swaps in a row a sign-in to this site would make it. */
async function swapsBefore(db: Database, site: SiteRecord, login: Login): Promise<number> {
  const { lastSiteId, signedInAt, swaps } = (await findRow(db, 'accounts', { id: accountOf(site, login) })) ?? {};
  const isRecent = !!signedInAt && Math.abs(Date.now() - Date.parse(signedInAt)) < PAUSE_MS;
  return isRecent && lastSiteId !== site.id ? (swaps ?? 0) + 1 : 0;
}
