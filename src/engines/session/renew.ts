import type { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import { ensureStillValid, judgeAgain, type Lease } from '../../core/lease/lease.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import { storeSession } from '../../core/sites/connect.ts';
import { accountOf, findLogin, type Login, updateLogin } from '../../core/sites/logins.ts';
import type { Engines } from '../engines.ts';
import type { NotSignedIn, SignedIn } from '../sign-in/task.ts';
import { isActionLink } from '../writes/links.ts';
import { withAccountLock } from './account-lock.ts';
import { countOutcome, currentLogin, judgeAttempt } from './attempts.ts';
import { expireSite } from './expire.ts';
import { learnProbe } from './probe.ts';
import { sessionEnded, sessionsDoNotLast, takeoverAdvice } from './problems.ts';
import { signInProblem } from './sign-in-problem.ts';
import { SitePage } from './site-page.ts';
import { ensureNoStorm, noteSignIn } from './storm.ts';
import { submitLogin } from './submit-login.ts';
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
  if (!login) throw await expireSite(engines, lease, sessionEnded(site));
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
  const login = await currentLogin(engines.db, lease);
  // A Basic login goes with every request, so being signed out means that it has just been rejected.
  const rejected = login.basic && ended ? { rejected: 1 as const } : undefined;
  if (rejected) await updateLogin(engines.db, login, rejected);
  const refusal = judgeAttempt(lease.site, { ...login, ...rejected });
  if (refusal) throw await expireSite(engines, lease, refusal);
  return login;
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
    const result = await submitLogin(engines, page, login, renewal.url, lost);
    if (result.outcome !== 'signed_in') throw await fail(engines, page, login, result, renewal.url);
    return store(engines, page, login, result, renewal);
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
  page: SitePage,
  login: Login,
  result: SignedIn,
  { url, ended }: Renewal,
): Promise<StoredSession> {
  const { lease } = page;
  const { site, session } = lease;
  const state = await page.state();
  const content = { state, probe: { by: 'browser' as const, url: url.href, getsAllData: !page.dataRefused } };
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
  if (row && lease.login) lease.login = { ...lease.login, basic: row.basic, pinnedOrigin: row.pinnedOrigin };
}

async function fail(
  engines: Engines,
  page: SitePage,
  login: Login,
  failure: NotSignedIn,
  wanted: URL,
): Promise<KeyporterError> {
  const { lease } = page;
  const { outcome, submitted, screenshot } = failure;
  await countOutcome(engines.db, login, failure);
  const personCanGoOn = outcome === 'captcha' || outcome === 'code_needed' || outcome === 'passkey';
  const takeover = personCanGoOn ? await engines.help.askForTakeover(page, wanted, outcome) : undefined;
  const problem = signInProblem(lease.site, failure, takeover && takeoverAdvice(takeover.link));
  const mayPass = outcome === 'sign_in_unverified' ? !submitted || login.pinnedOrigin : outcome === 'no_form_found';
  return expireSite(engines, lease, problem, { mayPass: !!mayPass, screenshot, takeover });
}

/** A browser on another node holds a session that has ended, so it is not waited for. */
async function openForSignIn(engines: Engines, lease: Lease): Promise<SitePage> {
  const { address, current } = lease.session;
  if (await engines.living.homes.take(address.id)) return SitePage.open(engines, lease, 'gateway');
  return SitePage.apart(engines, lease, 'gateway', current?.state ?? EMPTY_SESSION);
}
