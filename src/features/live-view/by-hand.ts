import type { SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary, parseOrigin } from '../../core/policy/boundary.ts';
import type { Provider } from '../../core/policy/password.ts';
import { SiteChanged } from '../../core/sites/change.ts';
import { editSite } from '../../core/sites/connect.ts';
import { accountOf } from '../../core/sites/logins.ts';
import { findEditableSite, type SiteRecord } from '../../core/sites/sites.ts';
import { HandRecorder } from '../../engines/procedures/by-hand.ts';
import { withAccountLock } from '../../engines/session/account-lock.ts';
import { type Adoption, adoptSession } from '../../engines/session/adopt.ts';
import { countOutcome, currentLogin, judgeAttempt } from '../../engines/session/attempts.ts';
import { signInProblem } from '../../engines/session/sign-in-problem.ts';
import { SitePage } from '../../engines/session/site-page.ts';
import { ensureMayEnrol, storePasskey } from '../../engines/session/stored-passkey.ts';
import { submitLogin } from '../../engines/session/submit-login.ts';
import { codeForm } from '../../engines/sign-in/code.ts';
import { inTransaction } from '../handler.ts';
import { closeByHand, openConfirmation } from '../requests/confirmation.ts';
import { openSignInRequests, signInRequestOf, updateOpenRequest } from '../requests/records.ts';
import { lookInto } from './enter-code.ts';
import { LiveView } from './live-view.ts';
import type { LiveParts } from './live-views.ts';
import { keepSignInSteps } from './sign-in-steps.ts';

/** No steps get a sign-in past these. */
const NEEDS_PERSON = ['captcha', 'passkey'];

/** The page that is open or held for the member on this site, or else a fresh one at its sign-in. */
export async function openLiveView(parts: LiveParts, member: Member, site: SiteRecord): Promise<LiveView> {
  const lease = await leaseByHand(parts, member.id, site, 'site.live-view');
  // A sign-in that is under way ends first, and may leave its page for this very person.
  return withAccountLock(parts.claims, lease.login ? accountOf(site, lease.login) : site.id, async () => {
    const open = parts.live.onSite(member.id, site.id);
    if (open?.site.epoch === site.epoch) return open;
    if (open) await parts.live.end(open);
    const asked = await signInRequestOf(parts.db, site);
    const confirms = site.status === 'active' ? await openConfirmation(parts.requests, site.id, member.id) : undefined;
    // A bot check or a confirmation is passed within the session that met it. For anything else the person starts signed out.
    const resumes =
      confirms || (asked?.status === 'open' && asked.cause === 'challenged' && asked.memberId === member.id);
    const page = await SitePage.apart(
      parts,
      lease,
      'person',
      (resumes && lease.session.current?.state) || EMPTY_SESSION,
    );
    const view = new LiveView(page, lease);
    view.confirms = confirms;
    // Where the gateway has failed with the member's own login, it learns from them.
    const hasFailed = site.problemCode !== null && !NEEDS_PERSON.includes(site.problemCode);
    if (hasFailed && !resumes && lease.login?.storedBy === member.id) view.recorder = new HandRecorder(page);
    await parts.live.add(parts, view);
    void view.start();
    return view;
  });
}

/** A member's own lease on a site that they are reconnecting. */
export function leaseByHand(parts: LiveParts, memberId: string, site: SiteRecord, action: string): Promise<Lease> {
  const caller = { workspaceId: site.workspaceId, memberId, agent: null, runId: null };
  return parts.lease(caller, { action, site: site.id, reconnecting: true });
}

/** Approves a sign-in origin by the rules of any other edit (promise 4), and lets the view go there. */
export function approveOrigin(parts: LiveParts, member: Member, view: LiveView, origin: string): Promise<void> {
  return editFromView(parts, member, view, ({ signInOrigins }) => ({
    signInOrigins: [...signInOrigins, parseOrigin(origin)],
  }));
}

/** Says that the member's own login is a provider's, which opens that provider's origins to the view. */
export function markProvider(parts: LiveParts, member: Member, view: LiveView, provider: Provider): Promise<void> {
  return editFromView(parts, member, view, () => ({ login: { provider } }));
}

async function editFromView(
  parts: LiveParts,
  member: Member,
  view: LiveView,
  changeOf: (site: SiteRecord) => SiteChange,
): Promise<void> {
  await changeFromView(parts, member, view, async (site) => {
    const edited = await inTransaction(parts, async (inside) => {
      const after = await editSite(inside, member, site, changeOf(site));
      // This edit is a step of the sign-in that a request waits for, and must not pass for its answer.
      for (const { id } of await openSignInRequests(inside.db, site.id))
        await updateOpenRequest(inside.db, id, { siteEpoch: after.epoch });
      return after;
    });
    // As edited, so that any change since then still ends the view.
    view.adopt({ ...(await leaseByHand(parts, member.id, site, 'site.live-view')), site: edited });
    await view.announce(parts);
  });
  if (!view.page.browser.tab.url.startsWith('http')) await view.start();
}

/** Makes the view's session the site's own if the site accepts it, which answers a request for its sign-in. */
export async function saveSession(
  parts: LiveParts,
  member: Member,
  view: LiveView,
  how = 'by hand',
): Promise<Adoption> {
  const adoption = await changeFromView(parts, member, view, async (site) => {
    const sight = await lookInto(view);
    const proven = sight?.signOutLink && insideBoundary(site.domains, sight.url) ? sight.url : undefined;
    // Half way through, a session opens pages that strangers do not get, and a probe could take it for signed in.
    if (!proven && sight && (sight.loginForm || codeForm(sight))) throw notSignedIn(site);
    if (view.confirms && (await view.page.signs()).confirmation) throw notConfirmed(site);
    const page = view.wanted ?? proven;
    // A query may hold what the person typed, and the address goes into the audit log.
    const hint = page && page.origin + page.pathname;
    return adoptSession(parts, member, site, await view.page.browser.state(), hint).catch((error: KeyporterError) => {
      throw error.code === 'session_rejected' || error.code === 'invalid_import' ? notSignedIn(site) : error;
    });
  });
  await keepSignInSteps(parts, member, view);
  if (view.confirms) await closeByHand(parts.requests, view.confirms);
  await audit(parts.db, callerOf(member), {
    action: view.confirms ? 'site.confirm' : 'site.sign-in',
    site: view.site,
    detail: how,
  });
  await parts.live.end(view);
  return adoption;
}

/** Types the stored login for a person who has solved a CAPTCHA. It counts as any other attempt (promise 6). */
export function typeStoredLogin(parts: LiveParts, view: LiveView): Promise<void> {
  const { db } = parts;
  return view.work(async () => {
    const { page, site } = view;
    // Pictures are not masked, so whoever steers the page could bring it to show the password (promise 1).
    if (page.lease.login?.storedBy !== view.memberId) {
      throw new KeyporterError('forbidden', `You have stored no login for ${site.name}. Type one into the page.`);
    }
    await withAccountLock(parts.claims, accountOf(site, page.lease.login), async (lost) => {
      const login = await currentLogin(db, page.lease);
      const refusal = judgeAttempt(site, login);
      if (refusal) throw refusal;
      const result = await submitLogin(parts, page, login, view.wanted ?? new URL(site.url), lost);
      page.browser.onChallenge = undefined;
      await countOutcome(db, login, result);
      if (result.outcome !== 'signed_in') throw signInProblem(site, result, 'Go on by hand in this page.');
    });
  });
}

/** Lets the view's page make one passkey, which becomes part of the member's login. */
export function addPasskey(parts: LiveParts, member: Member, view: LiveView): void {
  ensureMayEnrol(view.site, member.id, view.page.lease.login);
  view.isSteered = true;
  view.enrolment.begin({
    look: () => lookInto(view),
    store: (passkey) =>
      changeFromView(parts, member, view, async (site) => {
        await storePasskey(parts, member, site, passkey);
        view.adopt({ ...(await leaseByHand(parts, member.id, site, 'site.live-view')), site });
        await view.announce(parts);
      }),
    onFault(error) {
      view.explain(error);
      if (!(error instanceof KeyporterError)) parts.log.warn({ err: error, site: view.site.id }, 'passkey not added');
    },
  });
}

function changeFromView<T>(
  parts: LiveParts,
  member: Member,
  view: LiveView,
  change: (site: SiteRecord) => Promise<T>,
): Promise<T> {
  return view.work(async () => {
    const site = await findEditableSite(parts.db, member, view.site.id);
    if (site.epoch !== view.site.epoch) throw new SiteChanged(site);
    view.changingSite = true;
    try {
      return await change(site);
    } finally {
      view.changingSite = false;
    }
  });
}

function notConfirmed(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'session_rejected',
    `${site.name} still asks, so nothing was changed. Answer its form first.`,
  );
}

function notSignedIn(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'session_rejected',
    `This browser is not signed in to ${site.name} yet, so nothing was changed. Go on until you see a page of your account.`,
  );
}
