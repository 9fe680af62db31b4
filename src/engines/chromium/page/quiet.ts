import { channelsOwe, channelsUntil, forgetMessages, hasChannels } from './channels.ts';
import { nap, now, requestFrame, within } from './clock.ts';
import { databasesUntil, forgetTransactions } from './databases.ts';
import { changeCount, forgetSize } from './drawing.ts';
import { afterCall } from './hooks.ts';
import { isBlank, isEmptyFrame, loadingSigns } from './loading-signs.ts';
import { transitionsUntil } from './motion.ts';
import { firstRoundsUntil, hasTimers, type News, tellTimers, timersUntil } from './timers.ts';

/** A page that changes its DOM in every task is animating. */
const DRAWING_ROUNDS = 20;
/** Handlers of `load` often draw, but one slow image must not hold the page up for longer than this. */
const LOAD_WAIT_MS = 500;
/** A task or a frame that takes longer to come is being starved, or belongs to a frame that is out of sight. */
const TURN_WAIT_MS = 100;
/** How long a page that shows itself unfinished is waited for: on a timer that has yet to run, and on anything else. */
const UNFINISHED_MS = { timer: 5000, other: 3000 };
/** A timer that is set further ahead than this ends a session; it does not bring content. */
const FARTHEST_TIMER_MS = 60_000;
const CHECK_MS = 40;

/** What the gateway knows of the tab's requests. */
export interface Requests {
  /** The weightiest kind of reply that has come since the last call. */
  news?: News;
  areOpen: boolean;
}

const postTask = scheduler.postTask.bind(scheduler);

let loadDeadline: number | undefined;
let watchesScrolling = false;
/** Since when each sign of loading has been on show. One that stays is waited for only once. */
let signsSince = new Map<Node, number>();

/** A page that loads content as it comes into view learns of that only with the next frame. */
export function trackIntersections(): void {
  afterCall(IntersectionObserver.prototype, 'observe', () => {
    watchesScrolling = true;
  });
}

/** What was written off as going on for ever gets a new chance with each input. */
export function trackInput(): void {
  const onInput = (): void => {
    tellTimers('input');
    forgetMessages();
    forgetTransactions();
    forgetSize();
  };
  for (const type of ['pointermove', 'pointerdown', 'drop', 'keydown', 'input', 'wheel']) {
    addEventListener(type, onInput, { capture: true, passive: true });
  }
}

/** Resolves when the page has loaded, expects nothing more and has stopped drawing: with false if it had to give up. */
export async function quiet(withinMs: number, requests: Requests): Promise<boolean> {
  if (!runsCallbacks()) return true;
  const end = now() + withinMs;
  if (requests.news) tellTimers(requests.news);
  if (document.readyState !== 'complete') {
    loadDeadline ??= now() + LOAD_WAIT_MS;
    await within(loadDeadline - now(), (done) => addEventListener('load', done));
  }
  if (watchesScrolling) await within(TURN_WAIT_MS, requestFrame);
  while (await untilIdle(end)) {
    const { until, isUnfinished } = judgeSigns(requests);
    if (until <= now()) return !isUnfinished && !channelsOwe();
    await within(CHECK_MS, () => undefined);
  }
  return false;
}

/** Returns false if the page was still at work at the end. */
async function untilIdle(end: number): Promise<boolean> {
  let wasInTransition = false;
  for (let drawn = 0; now() < end; ) {
    const changes = changeCount();
    // A background task runs after everything else that is queued, such as the slices of a framework's render.
    await within(TURN_WAIT_MS, (done) => postTask(done, { priority: 'background' }));
    const workMs = Math.max(timersUntil(), databasesUntil(), channelsUntil()) - now();
    const transitionMs = transitionsUntil() - now();
    if (workMs > 0 || transitionMs > 0) await nap(Math.min(Math.max(workMs, transitionMs), CHECK_MS));
    // The end of a transition is announced with the next frame.
    else if (wasInTransition) await within(TURN_WAIT_MS, requestFrame);
    else if (changes === changeCount() || ++drawn > DRAWING_ROUNDS) return true;
    wasInTransition = transitionMs > 0;
  }
  return false;
}

/** A sign of loading counts only while something is left that could take it away. */
function judgeSigns({ areOpen }: Requests): { until: number; isUnfinished: boolean } {
  const mayChange = areOpen || hasChannels() || hasTimers(now() + FARTHEST_TIMER_MS);
  // An application that has drawn nothing yet may be waiting for something that is not tracked.
  const blank = (mayChange || document.querySelector('script[src],script[type=module]') !== null) && isBlank();
  const signs: Node[] = mayChange ? loadingSigns() : [];
  if (blank) signs.push(document.documentElement);
  const isUnfinished = signs.length > 0;
  if (mayChange && !isUnfinished && isEmptyFrame()) signs.push(document);
  // A spinner that is drawn anew in each round of a poll is the same spinner.
  const replacedSince = Math.min(now(), ...[...signsSince].map(([sign, since]) => (sign.isConnected ? now() : since)));
  signsSince = new Map(signs.map((sign) => [sign, signsSince.get(sign) ?? replacedSince]));
  if (signs.length === 0) return { until: 0, isUnfinished };
  const since = Math.max(...signsSince.values());
  const goesOn = blank || areOpen || hasChannels() || hasTimers(since + UNFINISHED_MS.other);
  const otherUntil = isUnfinished && goesOn ? since + UNFINISHED_MS.other : 0;
  return { until: Math.max(firstRoundsUntil(since + UNFINISHED_MS.timer), otherUntil), isUnfinished };
}

/** In a sandbox without scripts no callback ever runs, a timer's included. */
function runsCallbacks(): boolean {
  const target = new EventTarget();
  target.addEventListener('probe', (event) => event.preventDefault());
  return !target.dispatchEvent(new Event('probe', { cancelable: true }));
}
