import { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import { type Lease, leaseSite } from '../../core/lease/lease.ts';
import { insideBoundary, parseOrigin } from '../../core/policy/boundary.ts';
import { editSite } from '../../core/sites/connect.ts';
import { accountOf, findLogin, openLogin } from '../../core/sites/logins.ts';
import { findEditableSite, type SiteRecord } from '../../core/sites/sites.ts';
import { withAccountLock } from '../../engines/session/account-lock.ts';
import { type Adoption, adoptSession } from '../../engines/session/adopt.ts';
import { countOutcome, judgeAttempt } from '../../engines/session/attempts.ts';
import { changedMeanwhile, signInProblem } from '../../engines/session/problems.ts';
import { SitePage } from '../../engines/session/site-page.ts';
import { submitLogin } from '../../engines/session/submit-login.ts';
import { codeForm } from '../../engines/sign-in/code.ts';
import { closedAs, latestRequest, signInNeed, updateSignInRequest } from '../requests/records.ts';
import { lookInto } from './enter-code.ts';
import { LiveView } from './live-view.ts';

/** The page that is open or held for the member on this site, or else a fresh one at its sign-in. */
export async function openLiveView(access: Access, member: Member, site: SiteRecord): Promise<LiveView> {
  const lease = await leaseByHand(access, member.id, site, 'site.live-view');
  // A sign-in that is under way ends first, and may leave its page for this very person.
  return withAccountLock(access.db, lease.login ? accountOf(site, lease.login) : site.id, async () => {
    const open = access.live.onSite(member.id, site.id);
    if (open?.site.epoch === site.epoch) return open;
    if (open) await access.live.end(open);
    const asked = await latestRequest(access.db, signInNeed(site, 'takeover', null));
    // A bot check is passed within the session that met it. For anything else the person starts signed out.
    const resumes = asked?.status === 'open' && asked.cause === 'challenged' && asked.memberId === member.id;
    const page = await SitePage.open(access, lease, resumes ? {} : { state: EMPTY_SESSION });
    const view = new LiveView(access, page, lease);
    await access.live.add(access, view);
    void view.start();
    return view;
  });
}

/** A member's own lease on a site that they are reconnecting. */
export function leaseByHand(access: Access, memberId: string, site: SiteRecord, action: string): Promise<Lease> {
  const caller = { workspaceId: site.workspaceId, memberId, agent: null, runId: null };
  return leaseSite(access, caller, { action, site: site.id, reconnecting: true });
}

/** Approves a sign-in origin by the rules of any other edit (promise 4), and lets the view go there. */
export async function approveOrigin(access: Access, member: Member, view: LiveView, origin: string): Promise<void> {
  await changeSite(access, member, view, async (site) => {
    // This edit is a step of the sign-in that a request waits for, and must not pass for its answer.
    await updateSignInRequest(access.db, site.id, { siteEpoch: site.epoch + 1 });
    try {
      await editSite(access, member, site, { signInOrigins: [...site.signInOrigins, parseOrigin(origin)] });
      view.adopt(await leaseByHand(access, member.id, site, 'site.live-view'));
      await view.announce();
    } finally {
      await updateSignInRequest(access.db, site.id, { siteEpoch: view.site.epoch });
    }
  });
  if (!view.page.browser.tab.url.startsWith('http')) await view.start();
}

/** Makes the view's session the site's own if the site accepts it, which answers a request for its sign-in. */
export async function saveSession(access: Access, member: Member, view: LiveView): Promise<Adoption> {
  const adoption = await changeSite(access, member, view, async (site) => {
    const sight = await lookInto(view);
    const proven = sight?.signOutLink && insideBoundary(site.domains, sight.url) ? sight.url : undefined;
    // Half way through, a session opens pages that strangers do not get, and a probe could take it for signed in.
    if (!proven && sight && (sight.loginForm || codeForm(sight))) throw notSignedIn(site);
    const page = view.wanted ?? proven;
    // A query may hold what the person typed, and the address goes into the audit log.
    const hint = page && page.origin + page.pathname;
    return adoptSession(access, member, site, await view.page.browser.state(), hint).catch((error: KeyporterError) => {
      throw error.code === 'session_rejected' || error.code === 'invalid_import' ? notSignedIn(site) : error;
    });
  });
  await updateSignInRequest(access.db, view.site.id, closedAs('done'));
  await audit(access.db, callerOf(member), { action: 'site.sign-in', site: view.site, detail: 'by hand' });
  await access.live.end(view);
  return adoption;
}

/** Types the stored login for a person who has solved a CAPTCHA. It counts as any other attempt (promise 6). */
export function typeStoredLogin(access: Access, view: LiveView): Promise<void> {
  const { db, keyring } = access;
  return view.work(async () => {
    const { page, site } = view;
    // Pictures are not masked, so whoever steers the page could bring it to show the password (promise 1).
    if (page.lease.login?.storedBy !== view.memberId) {
      throw new KeyporterError('forbidden', `You have stored no login for ${site.name}. Type one into the page.`);
    }
    await withAccountLock(db, accountOf(site, page.lease.login), async () => {
      const row = await findLogin(db, site.id);
      if (!row) throw changedMeanwhile(site);
      const refusal = judgeAttempt(site, row);
      if (refusal) throw refusal;
      const result = await submitLogin(access, page, await openLogin(keyring, row), view.wanted ?? new URL(site.url));
      page.browser.onChallenge = undefined;
      await countOutcome(db, row, result);
      if (result.outcome !== 'signed_in') throw signInProblem(site, result, 'Go on by hand in this page.');
    });
  });
}

function changeSite<T>(
  access: Access,
  member: Member,
  view: LiveView,
  change: (site: SiteRecord) => Promise<T>,
): Promise<T> {
  return view.work(async () => {
    const site = await findEditableSite(access.db, member, view.site.id);
    if (site.epoch !== view.site.epoch) throw changedMeanwhile(site);
    view.changingSite = true;
    try {
      return await change(site);
    } finally {
      view.changingSite = false;
    }
  });
}

function notSignedIn(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'session_rejected',
    `This browser is not signed in to ${site.name} yet, so nothing was changed. Go on until you see a page of your account.`,
  );
}
