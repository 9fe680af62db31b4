import type { LoginTrial } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Caller } from '../../core/policy/lease.ts';
import { changeSite, withStatus } from '../../core/sites/change.ts';
import { findLogin, updateLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Engines } from '../engines.ts';
import { signsInApart } from './expire.ts';
import { trySession } from './probe.ts';
import { ensureNoObstacle, loginRequired } from './problems.ts';
import { renewSession } from './renew.ts';
import { notePasskey, passkeyOf } from './stored-passkey.ts';
import { trafficOf } from './traffic.ts';
import { noteWorking } from './vouch.ts';

/** `untested` means that no known page looks different signed in, so the session could not be told from none. */
export type SessionHealth = 'alive' | 'renewed' | 'untested';

/**
 * Makes sure that the lease's site is signed in: probes the session, and signs in if it has ended.
 *
 * @throws Why it is not, and cannot be.
 */
export async function ensureSession(engines: Engines, lease: Lease): Promise<SessionHealth> {
  const { site } = lease;
  if (!lease.signedIn) throw loginRequired(site);
  return trafficOf(lease).inTurn(async () => {
    const session = await lease.session.reload();
    // Until a session apart has been signed in to, it holds only what a stranger gets.
    const isStrangers = signsInApart(lease) && !session?.probe && !lease.login?.basic;
    const verdict = session && !isStrangers ? await trySession(engines, lease, session) : 'signed_out';
    ensureNoObstacle(site, verdict);
    if (verdict === 'signed_out' || (!verdict && site.status === 'expired')) {
      await renewSession(engines, lease, { ended: session?.generation, url: new URL(session?.probe?.url ?? site.url) });
      return 'renewed';
    }
    if (!verdict) return 'untested';
    await noteWorking(engines, lease);
    await changeSite(engines.db, site, () => withStatus('active'));
    return 'alive';
  });
}

/** `ensureSession` under a lease of its own. The lease's audit row says only that it began, so a failure gets another. */
export async function checkOnRecord(
  engines: Engines,
  caller: Caller,
  site: SiteRecord,
  action: string,
): Promise<SessionHealth> {
  const lease = await engines.lease(caller, { action, site: site.id });
  return ensureSession(engines, lease).catch(async (refusal: unknown) => {
    if (refusal instanceof KeyporterError) await audit(engines.db, caller, { action, site: lease.site, refusal });
    throw refusal;
  });
}

/**
 * A person's check. Unlike an agent's call it tries an expired site again at once, though never with a rejected password
 * unless they confirm it (promise 6).
 */
export async function checkSite(
  engines: Engines,
  caller: Caller,
  site: SiteRecord,
  confirmPassword: boolean,
): Promise<LoginTrial> {
  await changeSite(engines.db, site, async (tx, { status }) => {
    const login = await findLogin(tx, site.id);
    const confirmed = confirmPassword && ({ rejected: 0, openAttempts: 0, basic: 0 } as const);
    if (login) await updateLogin(tx, login, { triedAt: null, ...confirmed });
    const passkey = confirmPassword && passkeyOf(login);
    if (passkey) await notePasskey(tx, site, passkey, () => ({ refused: false }));
    return status === 'expired' ? { retryAt: timestamp() } : undefined;
  });
  try {
    const health = await checkOnRecord(engines, caller, site, 'site.check');
    const action = health === 'untested' ? 'site.check-undecided' : 'site.check-passed';
    await audit(engines.db, caller, { action, site });
    return { signedIn: health !== 'untested', detail: describeHealth(site, health) };
  } catch (error) {
    if (error instanceof KeyporterError)
      return { signedIn: false, detail: error.message, code: error.code, closedHost: error.closedHost };
    throw error;
  }
}

export function describeHealth(site: SiteRecord, health: SessionHealth): string {
  if (health === 'untested') return `${site.name} has a session, but no page is known yet that shows whether it works.`;
  return health === 'renewed' ? `Signed in to ${site.name}.` : `${site.name} is signed in.`;
}
