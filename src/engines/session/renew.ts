import type { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import { ensureStillStands, judgeStillStands, type Lease } from '../../core/lease/lease.ts';
import { isActionLink } from '../../core/policy/action-link.ts';
import { type HeldSession, putSession } from '../../core/session/open-session.ts';
import { accountOf, findLogin, type Login, openLogin, updateLogin } from '../../core/sites/logins.ts';
import { ownPart } from '../../core/sites/reach.ts';
import { markActive } from '../../core/sites/status.ts';
import { hasLiveView } from '../../features/live-view/records.ts';
import { askForTakeover, needsTakeover } from '../../features/live-view/takeover.ts';
import { linkTo } from '../../features/requests/link.ts';
import { closedAs, latestRequest, signInNeed, updateSignInRequest } from '../../features/requests/records.ts';
import type { NotSignedIn, SignedIn } from '../sign-in/task.ts';
import { withAccountLock } from './account-lock.ts';
import { countOutcome, judgeAttempt } from './attempts.ts';
import { expireSite } from './expire.ts';
import { learnProbe } from './probe.ts';
import {
  changedMeanwhile,
  personInControl,
  sessionEnded,
  sessionsDoNotLast,
  signInProblem,
  takeoverAdvice,
} from './problems.ts';
import { SitePage } from './site-page.ts';
import { submitLogin } from './submit-login.ts';

export interface Renewal {
  /** The session that was found to have ended, if there was one. */
  ended: HeldSession | undefined;
  /** The page that is wanted. */
  url: URL;
  /** A browser that should go on in the page that signs in. Without one, a browser is opened for the sign-in alone. */
  page?: SitePage;
}

const RETRY_MS = 60_000;
/** An agent that goes on in the page has the processor to itself for this long. */
const PROBE_DELAY_MS = 400;

/**
 * Gets the site signed in again. However many callers ask, one of them signs in and the rest share its outcome.
 *
 * @throws Why a person is needed, having marked the site expired.
 */
export async function renewSession(access: Access, lease: Lease, asked: Renewal): Promise<HeldSession> {
  const { site, slot, login } = lease;
  // A sign-in is verified by opening the wanted page, which must not sign out again or repeat an action.
  const renewal = isActionLink(asked.url) ? { ...asked, url: new URL(site.url) } : asked;
  if (!login) throw await expireSite(access, lease, sessionEnded(site));
  const session = await slot.traffic.signIns(() =>
    withAccountLock(access.db, accountOf(site, login), async () => {
      await ensureStillStands(access.db, lease);
      const latest = await slot.reload();
      if (latest && latest.generation !== renewal.ended?.generation) return latest;
      await ensureNoPersonSignsIn(access, lease, login);
      if (renewal.ended && slot.traffic.signsInTooOften) throw sessionsDoNotLast(site);
      const usable = await usableLogin(access, lease, renewal);
      if (renewal.page) return signInWith(access, renewal.page, usable, renewal);
      const opening = SitePage.open(access, lease, { state: renewal.ended?.state ?? EMPTY_SESSION });
      return SitePage.during(opening, (page) => signInWith(access, page, usable, renewal));
    }),
  );
  await refreshLogin(access, lease);
  return session;
}

/** A second sign-in would spoil the code that a person is fetching, and count against the account (promise 6). */
async function ensureNoPersonSignsIn(access: Access, { site }: Lease, login: Login): Promise<void> {
  if (!(await hasLiveView(access.db, { account: accountOf(site, login) }))) return;
  const request = await latestRequest(access.db, signInNeed(site, 'takeover', null));
  throw personInControl(site, request?.status === 'open' ? linkTo(access, request.id) : undefined);
}

/** The login as it stands now that the lock is held, unless trying it could lock the account. */
async function usableLogin(access: Access, lease: Lease, { ended }: Renewal): Promise<Login> {
  const { site } = lease;
  const row = await findLogin(access.db, site.id);
  if (!row) throw changedMeanwhile(site);
  // A Basic login goes with every request, so being signed out means that it has just been rejected.
  const rejected = row.basic && ended ? { rejected: 1 as const } : undefined;
  if (rejected) await updateLogin(access.db, row, rejected);
  const refusal = judgeAttempt(site, { ...row, ...rejected });
  if (refusal) throw await expireSite(access, lease, refusal);
  return openLogin(access.keyring, row);
}

async function signInWith(access: Access, page: SitePage, login: Login, renewal: Renewal): Promise<HeldSession> {
  const { lease } = page;
  const result = await submitLogin(access, page, login, renewal.url);
  if (result.outcome !== 'signed_in') throw await fail(access, page, login, result, renewal.url);
  const landing = page.browser.tab.url;
  page.given = await store(access, page, login, result, renewal.url);
  if (renewal.ended) lease.slot.traffic.noteSignIn();
  const learn = (): Promise<void> =>
    improveProbe(access, lease, [renewal.url.href, landing]).catch((error: unknown) =>
      access.log.debug({ err: error, site: lease.site.id }, 'no probe learnt'),
    );
  if (renewal.page) setTimeout(() => lease.slot.traffic.inTurn(learn), PROBE_DELAY_MS).unref();
  else await learn();
  return page.given;
}

async function store(access: Access, page: SitePage, login: Login, result: SignedIn, url: URL): Promise<HeldSession> {
  const { lease, browser } = page;
  const { site, slot } = lease;
  const whole = await browser.state();
  lease.redactor.addSession(whole);
  const { state, dropped } = ownPart(site, whole);
  // Agents never browse with a sign-in provider's cookies (promise 4).
  if (dropped.cookies > 0) await browser.replaceCookies(state.cookies);
  const content = { state, probe: { by: 'browser' as const, url: url.href, getsAllData: !page.dataRefused } };
  const row = await slot.newRow(content, login.storedBy);
  const blocked =
    result.blockedOrigin && `blocked: the page also tried to send the password to ${result.blockedOrigin}`;
  const detail = [result.passwordOrigin, blocked].filter(Boolean).join('; ') || undefined;
  await access.db.transaction().execute(async (tx) => {
    if (!(await markActive(tx, site))) throw changedMeanwhile(site);
    await putSession(tx, row);
    await countOutcome(tx, login, result);
    await updateSignInRequest(tx, site.id, closedAs('done'));
    await audit(tx, lease.caller, { action: 'site.sign-in', site, detail });
  });
  slot.traffic.triedAsProbe.clear();
  await slot.reload();
  return { ...content, generation: row.generation, version: row.version };
}

async function improveProbe(access: Access, lease: Lease, hints: string[]): Promise<void> {
  const session = lease.slot.current;
  if (!session || session.probe?.by === 'get' || (await judgeStillStands(access.db, lease))) return;
  await refreshLogin(access, lease);
  const { probe, state } = await learnProbe(access, lease, session.state, hints);
  await lease.slot.writeBack(session, state);
  if (probe) await lease.slot.saveProbe(session, probe);
}

/** A sign-in teaches where the password belongs, and whether it goes by HTTP Basic. The lease needs to know both. */
async function refreshLogin(access: Access, lease: Lease): Promise<void> {
  const row = await findLogin(access.db, lease.site.id);
  if (row && lease.login) lease.login = { ...lease.login, basic: row.basic, pinnedOrigin: row.pinnedOrigin };
}

async function fail(
  access: Access,
  page: SitePage,
  login: Login,
  failure: NotSignedIn,
  wanted: URL,
): Promise<KeyporterError> {
  const { lease } = page;
  const { outcome, submitted, screenshot } = failure;
  await countOutcome(access.db, login, failure);
  const link = needsTakeover(failure) ? await askForTakeover(access, page, wanted, outcome) : undefined;
  const problem = signInProblem(lease.site, failure, link && takeoverAdvice(link));
  const mayPass = outcome === 'sign_in_unverified' ? !submitted || login.pinnedOrigin : outcome === 'no_form_found';
  return expireSite(access, lease, problem, { retryInMs: mayPass ? RETRY_MS : undefined, screenshot, link });
}
