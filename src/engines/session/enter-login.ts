import type { LoginInput, LoginTrial, SiteChange } from '../../contract/api/sites.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { stampOf } from '../../core/session/open-session.ts';
import { findLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { Engines } from '../engines.ts';
import { checkSite } from './check.ts';
import { hasUsablePasskey } from './stored-passkey.ts';
import { storeEntry, tryEntry } from './try-login.ts';

/** The faults of a login that lie beside its password. */
const LACKS_A_PART = ['field_needed', 'unapproved_origin'];

/**
 * The one way in which a person's login reaches an existing site. It is sent to the site at most once, and what works
 * stays until the new login has worked. Call it outside any transaction.
 *
 * @param change Settings that come with the login are stored with it, or not at all.
 * @param untried The person wants it stored as it is, whatever that replaces.
 * @returns What became of a login that is now stored.
 * @throws Why it is not stored.
 */
export async function enterLogin(
  engines: Engines,
  member: Member,
  site: SiteRecord,
  change: SiteChange & { login: LoginInput },
  untried = false,
): Promise<LoginTrial> {
  const entry = { member, site, change };
  if (!untried && (await hasWorkingSignIn(engines.db, site, change.login))) {
    await tryEntry(engines, entry);
    return { signedIn: true, detail: `Signed in to ${site.name}.` };
  }
  const stored = await storeEntry(engines, entry);
  if (untried) return { signedIn: false, detail: 'It has not been tried. The next use signs in with it.' };
  return checkSite(engines, callerOf(member), stored, false);
}

/** Whether storing this login would cost the site a live session, a passkey, or a password that it is known to take. */
export async function hasWorkingSignIn(db: Database, site: SiteRecord, input: LoginInput): Promise<boolean> {
  if (site.status === 'active' && (await stampOf(db, site.id))) return true;
  if (input.password === undefined && LACKS_A_PART.includes(site.problemCode ?? '')) return false;
  const login = await findLogin(db, site.id);
  return (!!login?.proven && !login.rejected) || hasUsablePasskey(login);
}
