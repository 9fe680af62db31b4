import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestStatus } from '../../contract/api/requests.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { readMember } from '../../core/identity/members.ts';
import { accountOf } from '../../core/sites/logins.ts';
import { siteById } from '../../core/sites/sites.ts';
import type { Takeover } from '../../engines/engines.ts';
import { withAccountLock } from '../../engines/session/account-lock.ts';
import { expireSite } from '../../engines/session/expire.ts';
import { takeoverAdvice } from '../../engines/session/problems.ts';
import { signInProblem } from '../../engines/session/sign-in-problem.ts';
import { pushStanding } from '../../engines/sign-in/after-push.ts';
import { controlsFor, type Sight } from '../../engines/sign-in/sight.ts';
import type { Failure, Push } from '../../engines/sign-in/task.ts';
import { Visit } from '../../engines/sign-in/visit.ts';
import { WayOn } from '../../engines/sign-in/way-on.ts';
import { keepNumber } from '../requests/push-number.ts';
import { closeRequest, LIFETIME_MS, linkTo, readRequest, updateOpenRequest } from '../requests/records.ts';
import type { RequestRow } from '../requests/tables.ts';
import { saveSession } from './by-hand.ts';
import { lookInto, taskOf } from './enter-code.ts';
import type { LiveView } from './live-view.ts';
import type { LiveParts } from './live-views.ts';

const LOOK_MS = 300;
const CLOSING_MS = 2000;
/** A page that does not poll has a button for it, which is pressed this often. */
const ASK_MS = 4000;
/** Stands for the page before the notification, which was a wall whatever the held one shows by now. */
const WALL = { loginForm: true, signOutLink: false, signOut: 'none' } as const;

type Asker = Named | null;
type End = Failure | 'signed_in';

/** Puts the number on the request, and tells the owner's linked chats. */
export async function announcePush(
  parts: LiveParts,
  { site }: LiveView,
  request: RequestRow,
  { number }: Push,
  agent: Asker,
): Promise<void> {
  await keepNumber(parts.requests, request, number);
  const link = linkTo(parts, request.id);
  await parts.events.emit('push-waiting', { memberId: site.creatorId, site, agent, number, link });
}

/**
 * Watches a held page until its notification is answered, and stores the session if that lets it in. Nothing here
 * sends another, and the site stays expired until its owner asks for one (promise 6).
 */
export async function awaitPush(
  parts: LiveParts,
  view: LiveView,
  request: RequestRow,
  push: Push,
  agent: Asker,
): Promise<void> {
  const { site, login } = view.page.lease;
  // The sign-in has yet to record that it waits, which must not overwrite how the waiting ends.
  if (login) await withAccountLock(parts.claims, accountOf(site, login), async () => undefined);
  const end = await watch(parts, view, request, push, agent).catch((error: unknown): End => {
    parts.stopping.throwIfAborted();
    if (!(error instanceof KeyporterError)) parts.log.warn({ err: error, site: site.id }, 'push not awaited');
    return { outcome: 'sign_in_unverified' };
  });
  if (end !== 'signed_in') await report(parts, view, request, end);
  parts.signals.notify(request.id);
}

async function watch(parts: LiveParts, view: LiveView, request: RequestRow, push: Push, agent: Asker): Promise<End> {
  let { number } = push;
  let asked: Sight | undefined;
  let askedAt = performance.now();
  let wasGone = false;
  for (; ; await sleep(LOOK_MS, undefined, { signal: parts.stopping })) {
    const status = await statusOf(parts, view, request);
    if (status === 'done') return 'signed_in';
    if (status !== 'open') return ended(status === 'declined' ? 'denied' : 'timed_out');
    if (view.closed || view.isSteered) return { outcome: 'sign_in_unverified' };
    const sight = view.page.browser.tab.activity.loading ? undefined : await lookInto(view).catch(unlessClosed);
    if (!sight) continue;
    asked ??= { ...sight, signOutLink: sight.signOutLink && isWaiting(view, sight) };
    const standing = pushStanding(taskOf(view), asked, sight);
    // Twice, since a page that redraws itself is without its words for a moment.
    if (standing === 'moved_on' && wasGone) return finish(parts, view, asked);
    wasGone = standing === 'moved_on';
    if (standing === 'moved_on') continue;
    if (standing.state !== 'waiting') return ended(standing.state);
    if (standing.number && standing.number !== number) {
      // A first number is news. A page that keeps changing it must not flood anyone.
      const isNew = number === undefined;
      ({ number } = standing);
      await (isNew ? announcePush(parts, view, request, standing, agent) : keepNumber(parts.requests, request, number));
      await record(parts, view, { outcome: 'code_needed', push: standing }, { link: linkTo(parts, request.id), isNew });
    }
    const [check] = controlsFor(sight, 'approved');
    if (!check || performance.now() - askedAt < ASK_MS) continue;
    await inVisit(view, (visit) => visit.press(check));
    askedAt = performance.now();
  }
}

/** Declining a request closes its view first. */
async function statusOf({ db, signals }: LiveParts, view: LiveView, { id }: RequestRow): Promise<RequestStatus> {
  const look = async (): Promise<RequestStatus | undefined> => {
    const status = (await readRequest(db, id))?.status ?? 'expired';
    return status === 'open' && view.closed ? undefined : status;
  };
  return (await signals.until(id, look, { timeoutMs: CLOSING_MS })) ?? 'open';
}

/** A page that closes during a look is noticed at the next. */
function unlessClosed(error: unknown): undefined {
  if (error instanceof KeyporterError) return undefined;
  throw error;
}

function isWaiting(view: LiveView, sight: Sight): boolean {
  return pushStanding(taskOf(view), sight, sight) !== 'moved_on';
}

function ended(state: Push['state']): Failure {
  return { outcome: 'code_needed', push: { state } };
}

/** Goes through whatever follows the approval, such as "Stay signed in?". */
async function finish(parts: LiveParts, view: LiveView, asked: Sight): Promise<End> {
  const end = await inVisit(view, async (visit) => {
    const answer = await visit.look();
    // From the start of a sign-in, going on could only send another notification.
    if (answer.loginForm && !controlsFor(answer, 'skip').length) return { outcome: 'sign_in_unverified' } as const;
    return new WayOn(visit, { ...asked, ...WALL }, asked).finish(answer);
  });
  const member = end === 'signed_in' ? await readMember(parts.db, view.memberId) : undefined;
  if (member) await saveSession(parts, member, view, 'approved on a phone');
  return end;
}

function inVisit<T>(view: LiveView, work: (visit: Visit) => Promise<T>): Promise<T> {
  return view.work(async () => {
    const visit = new Visit(view.page.browser, taskOf(view));
    return work(visit).finally(() => visit.close());
  });
}

/** Says why the site is not signed in. A page on which a person can go on stays held for them. */
async function report(parts: LiveParts, view: LiveView, request: RequestRow, failure: Failure): Promise<void> {
  const state = failure.push?.state;
  // The request may stand for a later sign-in by now.
  const later = parts.live.onSite(view.memberId, view.site.id) ?? view;
  if (later !== view || (await readRequest(parts.db, request.id))?.siteEpoch !== view.site.epoch) return;
  await keepNumber(parts.requests, request, undefined);
  if (state === 'denied' || state === 'timed_out') {
    await record(parts, view, failure);
    await parts.live.end(view);
    return closeRequest(parts.db, request, state === 'denied' ? 'declined' : 'expired');
  }
  const unfinished = { outcome: 'code_needed', push: { state: 'unfinished' } } as const;
  await record(parts, view, unfinished, { link: linkTo(parts, request.id), isNew: !view.isSteered });
  await updateOpenRequest(parts.db, request.id, { kind: 'takeover', expiresAt: timestamp(LIFETIME_MS) });
}

/** Changes what agents are told, unless the site works, as it does while a new login is tried beside the old one. */
async function record(parts: LiveParts, view: LiveView, failure: Failure, takeover?: Takeover): Promise<void> {
  const site = await siteById(parts.db, view.site.id);
  if (site?.status !== 'expired' || site.epoch !== view.site.epoch) return;
  const problem = signInProblem(site, failure, takeover && takeoverAdvice(takeover.link));
  await expireSite(parts, { ...view.page.lease, site }, problem, { takeover });
}
