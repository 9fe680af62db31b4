import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import { ensureStillValid, judgeAgain, type Lease } from '../../core/lease/lease.ts';
import { RETRY_MS } from '../../core/policy/lease.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import { storeSession } from '../../core/sites/connect.ts';
import { accountOf, findLogin, type Login, updateLogin } from '../../core/sites/logins.ts';
import { siteById } from '../../core/sites/sites.ts';
import type { Engines } from '../engines.ts';
import { isActionLink } from '../writes/links.ts';
import { withAccountLock } from './account-lock.ts';
import { countOutcome, currentLogin, heldUntil, judgeAttempt } from './attempts.ts';
import { expireSite, signsInApart, signsInUnaided } from './expire.ts';
import { failSignIn, keepUnconfirmed } from './fail-sign-in.ts';
import { learnProbe } from './learn-probe.ts';
import { sessionEnded, sessionsDoNotLast, signInWaits } from './problems.ts';
import { type Setback, type Success, signInOnce } from './sign-in-once.ts';
import { SitePage } from './site-page.ts';
import { ensureNoStorm, noteSignIn } from './storm.ts';
import { trafficOf } from './traffic.ts';

export interface Renewal {
  /** The generation of the session that was found to have ended, if there was one. */
  ended: string | undefined;
  /** The page that is wanted. */
  url: URL;
  /** A browser that should go on in the page that signs in. Without one, a browser is opened for the sign-in alone. */
  page?: SitePage;
}

/**
 * Gets the site signed in again. However many callers ask, one of them signs in and the rest share its outcome.
 *
 * @throws Why a person is needed, having marked the site expired.
 */
export async function renewSession(engines: Engines, lease: Lease, asked: Renewal): Promise<StoredSession> {
  const { site, session, login } = lease;
  const traffic = trafficOf(lease);
  // A sign-in is verified by opening the wanted page, which must not sign out again or repeat an action.
  const renewal = isActionLink(asked.url) ? { ...asked, url: new URL(site.url) } : asked;
  if (!login) throw await expireSite(engines, lease, sessionEnded(site), { retryInMs: RETRY_MS });
  const renewed = await traffic.signIns(() =>
    withAccountLock(engines.claims, accountOf(site, login), async (lost) => {
      await ensureStillValid(engines, lease);
      const latest = await session.reload();
      if (latest && latest.generation !== renewal.ended) return latest;
      await engines.help.ensureNobodySignsIn(site, login);
      if (renewal.ended && traffic.signsInTooOften) throw sessionsDoNotLast(site);
      if (renewal.ended) await ensureNoStorm(engines.db, site, login);
      const usable = await usableLogin(engines, lease, renewal);
      const signIn = (page: SitePage): Promise<StoredSession> => signInWith(engines, page, usable, renewal, lost);
      return renewal.page ? signIn(renewal.page) : SitePage.during(openForSignIn(engines, lease), signIn);
    }),
  );
  await refreshLogin(engines, lease);
  return renewed;
}

/** The login as it stands now that the lock is held, unless trying it could lock the account. */
async function usableLogin(engines: Engines, lease: Lease, { ended }: Renewal): Promise<Login> {
  const { db } = engines;
  const login = await currentLogin(db, lease);
  if (login.basic && ended) throw await basicRefused(engines, lease, login);
  const refusal = judgeAttempt(lease.site, login);
  const until = refusal ? undefined : heldUntil(login);
  if (!refusal && !until) return login;
  // The failure that led here says more, and its session may yet be found to work.
  const site = await siteById(db, lease.site.id);
  if (site?.problemDetail && site.retryAt && !login.rejected && signsInUnaided(site) === !refusal)
    throw new KeyporterError(site.problemCode as ErrorCode, site.problemDetail);
  if (refusal) throw await expireSite(engines, lease, refusal);
  throw await expireSite(engines, lease, signInWaits(lease.site, `${until}`), { retryInMs: 0, signsInAt: until });
}

/** A Basic login goes with every request, so being signed out means that it has just been sent in vain. */
async function basicRefused(engines: Engines, lease: Lease, login: Login): Promise<KeyporterError> {
  await updateLogin(engines.db, login, { basic: 0 });
  // Chromium would go on sending it, for as long as its context lasts.
  void engines.living.of(lease).rest();
  const failure = { outcome: 'sign_in_unverified', detail: 'HTTP 401', submitted: true } as const;
  return failSignIn(engines, lease, login, failure);
}

async function signInWith(
  engines: Engines,
  page: SitePage,
  login: Login,
  renewal: Renewal,
  lost: AbortSignal,
): Promise<StoredSession> {
  const { lease } = page;
  const stored = await page.replaceSession(async () => {
    const ending = await signInOnce(engines, page, login, renewal.url, lost);
    if ('failure' in ending) throw await fail(engines, page, login, ending, renewal.url);
    return store(engines, lease, login, ending, renewal);
  });
  const landing = page.browser.tab.url;
  if (renewal.ended) trafficOf(lease).noteSignIn();
  const learn = (): Promise<void> =>
    improveProbe(engines, lease, [renewal.url.href, landing]).catch((error: unknown) =>
      engines.log.debug({ err: error, site: lease.site.id }, 'no probe learnt'),
    );
  if (renewal.page)
    void engines.living
      .of(lease)
      .untilQuiet()
      .then(() => trafficOf(lease).inTurn(learn));
  else await learn();
  return stored;
}

async function store(
  engines: Engines,
  lease: Lease,
  login: Login,
  { result, session: content }: Success,
  { ended }: Renewal,
): Promise<StoredSession> {
  const { site, session } = lease;
  const row = await session.newRow(content, login.storedBy);
  const blocked =
    result.blockedOrigin && `blocked: the page also tried to send the password to ${result.blockedOrigin}`;
  const detail = [result.passwordOrigin, blocked].filter(Boolean).join('; ') || undefined;
  await engines.db.transaction().execute(async (tx) => {
    await storeSession({ ...engines, db: tx }, site, row, 'sign-in');
    await countOutcome(tx, login, result);
    await noteSignIn(tx, site, login, ended !== undefined);
    await audit(tx, lease.caller, { action: 'site.sign-in', site, detail });
  });
  lease.site = { ...site, status: 'active' };
  trafficOf(lease).triedAsProbe.clear();
  await session.reload();
  return { ...content, generation: row.generation, version: row.version };
}

async function improveProbe(engines: Engines, lease: Lease, hints: string[]): Promise<void> {
  const session = lease.session.current;
  if (!session || session.probe?.by === 'get' || (await judgeAgain(engines, lease))) return;
  await refreshLogin(engines, lease);
  const { probe } = await learnProbe(engines, lease, hints);
  if (probe) await lease.session.saveProbe(session.generation, probe);
}

/** A sign-in teaches where the password belongs, and whether it goes by HTTP Basic. The lease needs to know both. */
async function refreshLogin(engines: Engines, lease: Lease): Promise<void> {
  const row = await findLogin(engines.db, lease.site.id);
  if (row && lease.login)
    lease.login = { ...lease.login, basic: row.basic, pinnedOrigin: row.pinnedOrigin, proven: row.proven };
}

async function fail(
  engines: Engines,
  page: SitePage,
  login: Login,
  { failure, unconfirmed }: Setback,
  wanted: URL,
): Promise<KeyporterError> {
  const { lease } = page;
  const { outcome } = failure;
  if (unconfirmed) return keepUnconfirmed(engines, lease, login, failure, unconfirmed);
  const personCanGoOn = outcome === 'captcha' || outcome === 'code_needed' || outcome === 'passkey';
  return failSignIn(
    engines,
    lease,
    login,
    failure,
    personCanGoOn && !signsInApart(lease) ? () => engines.help.askForTakeover(page, wanted, outcome) : undefined,
  );
}

/** A browser on another node holds a session that has ended, so it is not waited for. */
async function openForSignIn(engines: Engines, lease: Lease): Promise<SitePage> {
  const { address, current } = lease.session;
  if (await engines.living.homes.take(address.id)) return SitePage.open(engines, lease, 'gateway');
  return SitePage.apart(engines, lease, 'gateway', current?.state ?? EMPTY_SESSION);
}
