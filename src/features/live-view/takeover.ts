import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { readMember } from '../../core/identity/members.ts';
import { accountOf, type Login } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Takeover } from '../../engines/engines.ts';
import { takeoverAdvice } from '../../engines/session/problems.ts';
import { signInProblem } from '../../engines/session/sign-in-problem.ts';
import type { SitePage } from '../../engines/session/site-page.ts';
import { codeForm } from '../../engines/sign-in/code.ts';
import type { NotSignedIn } from '../../engines/sign-in/task.ts';
import { takeCode } from '../requests/pass-code.ts';
import { keepNumber, numberOf } from '../requests/push-number.ts';
import {
  LIFETIME_MS,
  linkTo,
  openRequest,
  readRequest,
  signInNeed,
  signInRequestOf,
  updateOpenRequest,
} from '../requests/records.ts';
import type { RequestRow, RequestStore } from '../requests/tables.ts';
import { announcePush, awaitPush } from './await-push.ts';
import { leaseByHand, saveSession } from './by-hand.ts';
import { enterCode, lookInto } from './enter-code.ts';
import { LIVE_LIMITS } from './limits.ts';
import { LiveView } from './live-view.ts';
import type { LiveParts } from './live-views.ts';
import { hasLiveView } from './records.ts';

const REFUSED = 'The site did not accept that code. Check it, and enter it again.';
const BY_HAND = 'The code alone did not finish the sign-in. Go on in the live view.';

/**
 * Asks the site's owner to finish a sign-in, and holds its page for them. The caller has the account's lock.
 *
 * @param page Loses its browser. If there is no room to hold that, the request stands without it.
 */
export async function askForTakeover(
  parts: LiveParts,
  page: SitePage,
  wanted: URL,
  cause: NotSignedIn['outcome'],
): Promise<Takeover> {
  const { site, caller } = page.lease;
  const push = page.awaitedPush;
  const view = await hold(parts, page, wanted).catch((error: unknown) => {
    parts.log.warn({ err: error, site: site.id }, 'page not held');
  });
  const sight = view && cause === 'code_needed' ? await lookInto(view) : undefined;
  const waits = view && push?.state === 'waiting';
  const kind = waits ? 'push' : sight && codeForm(sight) ? 'code' : 'takeover';
  // Each notification is news, as it has a number of its own and little time.
  const isNew = waits || (await signInRequestOf(parts.db, site))?.status !== 'open';
  const request = await openRequest(parts.db, caller, signInNeed(site, kind, cause));
  // An earlier push's number must not be taken for a code.
  await keepNumber(parts.requests, request, undefined);
  // One that was open already now stands for this page.
  const expiresAt = timestamp(waits ? LIVE_LIMITS.pushMs : LIFETIME_MS);
  await updateOpenRequest(parts.db, request.id, { kind, cause, siteEpoch: site.epoch, expiresAt });
  const link = linkTo(parts, request.id);
  if (waits) await announcePush(parts, view, request, push, caller.agent);
  if (view) {
    (waits ? awaitPush(parts, view, request, push, caller.agent) : attend(parts, view, request)).catch(
      (error: unknown) => {
        if (!view.closed && !parts.stopping.aborted) parts.log.warn({ err: error, site: site.id }, 'takeover failed');
      },
    );
  }
  return { link, isNew };
}

async function hold(parts: LiveParts, from: SitePage, wanted: URL): Promise<LiveView> {
  const page = from.handOver();
  const { site } = page.lease;
  try {
    const lease = await leaseByHand(parts, site.creatorId, site, 'site.hold');
    // Under the terms that the sign-in had, so that a change made since then ends the view.
    const view = new LiveView(page, { ...lease, site }, wanted);
    await parts.live.add(parts, view);
    return view;
  } catch (error) {
    await page.browser.close();
    throw error;
  }
}

/** Types the codes that come for the request, and lets the page go if the request is declined. */
async function attend(parts: LiveParts, view: LiveView, { id }: RequestRow): Promise<void> {
  const look = async (): Promise<Secret | 'over' | undefined> => {
    const { status, kind } = (view.closed ? undefined : await readRequest(parts.db, id)) ?? {};
    if (status === 'declined') await parts.live.end(view);
    return status === 'open' && kind !== 'push' ? takeCode(parts.requests, id) : 'over';
  };
  for (let tries = 1; ; tries++) {
    const code = await parts.signals.until(id, look, { timeoutMs: LIVE_LIMITS.longestMs });
    if (code === undefined || code === 'over') return;
    const setback = await tryCode(parts, view, code);
    const again = setback === REFUSED && tries < LIVE_LIMITS.codes;
    if (setback) await updateOpenRequest(parts.db, id, again ? { setback } : { setback: BY_HAND, kind: 'takeover' });
    parts.signals.notify(id);
  }
}

/** @returns Why the site is not signed in, unless it is. */
async function tryCode(parts: LiveParts, view: LiveView, code: Secret): Promise<string | undefined> {
  try {
    const outcome = await view.work(() => enterCode(view, code));
    if (outcome !== 'signed_in') return outcome === 'refused' ? REFUSED : BY_HAND;
    const member = await readMember(parts.db, view.memberId);
    if (!member) return BY_HAND;
    await saveSession(parts, member, view);
    return undefined;
  } catch (error) {
    if (!(error instanceof KeyporterError)) parts.log.warn({ err: error, site: view.site.id }, 'code not entered');
    return BY_HAND;
  }
}

/**
 * A second sign-in would spoil the code that a person is fetching, and count against the account (promise 6). Only
 * the site's own workspace counts: anyone elsewhere could store the same username, and keep a view open.
 */
export async function ensureNobodySignsIn(core: RequestStore, site: SiteRecord, login: Login): Promise<void> {
  if (!(await hasLiveView(core.db, { account: accountOf(site, login), workspaceId: site.workspaceId }))) return;
  const request = await signInRequestOf(core.db, site);
  if (request?.status === 'open' && request.kind === 'push') {
    const push = { state: 'waiting', number: (await numberOf(core, request)) ?? undefined } as const;
    throw signInProblem(site, { outcome: 'code_needed', push }, takeoverAdvice(linkTo(core, request.id)));
  }
  throw personInControl(site, request?.status === 'open' ? linkTo(core, request.id) : undefined);
}

function personInControl(site: SiteRecord, link: string | undefined): KeyporterError {
  return new KeyporterError(
    'person_in_control',
    `A sign-in to the account of ${site.name} is in a person's hands${link ? ` (${link})` : ''}, so no other is ` +
      'started. Call again when they have finished it or closed its live view.',
  );
}
