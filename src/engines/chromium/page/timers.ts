import { now, wake } from './clock.ts';
import { watchDrawing } from './drawing.ts';
import { afterCall } from './hooks.ts';
import { MOTION_MS, styledUntil } from './motion.ts';

/** A timer within `longestMs` is waited for once, and again until its rounds add up to `budgetMs`. */
const KINDS = {
  setTimeout: { clear: 'clearTimeout', leastMs: 20, longestMs: 750, budgetMs: 400 },
  setInterval: { clear: 'clearInterval', leastMs: 20, longestMs: 500, budgetMs: 250 },
  requestAnimationFrame: { clear: 'cancelAnimationFrame', leastMs: 20, longestMs: 20, budgetMs: 60 },
  requestIdleCallback: { clear: 'cancelIdleCallback', leastMs: 20, longestMs: 20, budgetMs: 60 },
};
type Kind = keyof typeof KINDS;

/** One more round of a timer this quick costs little. */
const QUICK_MS = 100;
/** Nothing that steps more slowly than this passes for a motion. A caret blinks at half the pace. */
const SLOWEST_MOTION_MS = 250;
/** A loop that has been waited for this long to no effect picks nothing up. */
const WASTE_MS = 600;
/** A callback later than this is not coming, as in a frame that is out of sight. */
const LATENESS_MS = 500;
const MOST_LOOPS = 2000;

/** What may have given a timer something to pick up. A `repeat` is the reply to a request that was made before. */
export type News = 'input' | 'reply' | 'repeat';

/** The rounds of one callback at one pace. */
interface Loop {
  spentMs: number;
  wastedMs: number;
  ranAt: number;
  /** How many rounds in a row have drawn. A clock draws in every one. */
  draws: number;
  /** It has drawn right after news, and not just before. */
  picksUp: boolean;
  animatesUntil: number;
}

interface Timer {
  kind: Kind;
  loop: Loop;
  periodMs: number;
  dueAt: number;
  /** Its loop had stopped, and something else has started it again. */
  isRestart: boolean;
  hasNews: boolean;
  /** An interval that the agent's input has started is its answer until then, for as long as it draws. */
  answersUntil: number;
}

type Schedule = (callback: unknown, ...rest: unknown[]) => number;

const pending = new Map<string, Timer>();
const loops = new Map<string, Loop>();
/** A clock that sets its own pace anew in each round is still one loop. */
let running: { callback: unknown; loop: Loop; isAwaited: boolean } | undefined;

let inputAt = Number.NEGATIVE_INFINITY;

/** Notes the timers and animation frames that the page asks for. */
export function trackTimers(): void {
  const scope = globalThis as unknown as Record<Kind, Schedule>;
  for (const kind of Object.keys(KINDS) as Kind[]) {
    scope[kind] = new Proxy(scope[kind], {
      apply(schedule, self, [callback, ...rest]): number {
        if (typeof callback !== 'function') return schedule.call(self, callback, ...rest);
        const timer = timerFor(kind, callback, rest[0]);
        const onTime = (...args: unknown[]): void => {
          if (kind !== 'setInterval') pending.delete(keyOf(kind, id));
          run(timer, callback, () => callback.apply(globalThis, args));
        };
        const id = schedule.call(self, onTime, ...rest);
        pending.set(keyOf(kind, id), timer);
        return id;
      },
    });
    afterCall(globalThis, KINDS[kind].clear, (_self, _result, [id]) => pending.delete(keyOf(kind, id)) && wake());
  }
}

/** When every timer that may bring content should have run. */
export function timersUntil(): number {
  return latest(isAwaited);
}

/** When the last timer that has never run, and is due by `limit`, should have run, however long it is. */
export function firstRoundsUntil(limit: number): number {
  return latest(({ loop, dueAt }) => loop.spentMs === 0 && dueAt <= limit);
}

/** Whether any timer is set that is due by `limit`. */
export function hasTimers(limit: number): boolean {
  return latest(({ dueAt }) => dueAt <= limit) > now();
}

/** Whether the code that runs now was called by a loop that nobody waits for, such as a heartbeat. */
export function isInBackground(): boolean {
  return running !== undefined && !running.isAwaited && running.loop.spentMs > 0;
}

/** Gives one more round to the timers that may be there to pick the news up. */
export function tellTimers(news: News): void {
  if (news === 'input') {
    inputAt = now();
    forgetFinished();
  }
  for (const timer of pending.values()) {
    const { loop, periodMs, isRestart } = timer;
    const isQuickReply = periodMs <= QUICK_MS && news !== 'input';
    const mayPickUp = isRestart || (loop.draws < 2 && (loop.picksUp || loop.wastedMs < WASTE_MS));
    if (isQuickReply ? isRestart || loop.draws < 2 : news !== 'repeat' && mayPickUp) timer.hasNews = true;
  }
}

function isAwaited({ kind, loop, periodMs, hasNews }: Timer): boolean {
  const { longestMs, budgetMs } = KINDS[kind];
  if (periodMs > longestMs) return false;
  if (hasNews || loop.spentMs === 0 || loop.spentMs + periodMs <= budgetMs) return true;
  return periodMs <= SLOWEST_MOTION_MS && now() < loop.animatesUntil;
}

function latest(counts: (timer: Timer) => boolean): number {
  let until = 0;
  for (const timer of pending.values()) if (counts(timer)) until = Math.max(until, timer.dueAt + LATENESS_MS);
  return until;
}

/** Timeouts and intervals share their ids, and either function clears both. */
function keyOf(kind: Kind, id: unknown): string {
  return `${kind.startsWith('set') ? '' : kind}${id}`;
}

function timerFor(kind: Kind, callback: unknown, delay: unknown): Timer {
  const periodMs = Math.max((kind.startsWith('set') && Number(delay)) || 0, KINDS[kind].leastMs);
  const own = running?.callback === callback ? running?.loop : undefined;
  const loop = own ?? loopOf(`${kind} ${periodMs} ${Function.prototype.toString.call(callback).slice(0, 200)}`);
  const pauseMs = now() - loop.ranAt;
  // The next fade is driven by the same code as the last.
  if (!own && pauseMs > 2 * QUICK_MS && periodMs <= QUICK_MS && !isInBackground()) loop.spentMs = 0;
  const isRestart = running?.loop !== loop && pauseMs > 1;
  const isAnswer = kind === 'setInterval' && !isInBackground() && now() - inputAt < SLOWEST_MOTION_MS;
  const answersUntil = isAnswer ? now() + MOTION_MS.revealing : 0;
  return { kind, loop, periodMs, dueAt: now() + periodMs, isRestart, hasNews: false, answersUntil };
}

function loopOf(shape: string): Loop {
  if (loops.size > MOST_LOOPS) forgetFinished();
  const loop = loops.get(shape) ?? { spentMs: 0, wastedMs: 0, ranAt: 0, draws: 0, picksUp: false, animatesUntil: 0 };
  loops.set(shape, loop);
  return loop;
}

function run(timer: Timer, callback: unknown, call: () => void): void {
  const { loop, periodMs, hasNews } = timer;
  running = { callback, loop, isAwaited: isAwaited(timer) };
  watchDrawing(call, (hasDrawn, styled) => {
    running = undefined;
    loop.spentMs += periodMs;
    loop.ranAt = now();
    loop.draws = hasDrawn ? loop.draws + 1 : 0;
    if (hasNews && loop.draws === 1) loop.picksUp = true;
    if (hasNews && !hasDrawn) loop.wastedMs += periodMs;
    if (styled.length > 0) loop.animatesUntil = styledUntil(styled, periodMs);
    if (hasDrawn || styled.length > 0)
      loop.animatesUntil = Math.max(loop.animatesUntil, Math.min(timer.answersUntil, now() + periodMs + LATENESS_MS));
    Object.assign(timer, { dueAt: now() + periodMs, isRestart: false, hasNews: false });
    wake();
  });
}

/** After input, a timer that ran before is an answer to that input, unless it has been ticking all along. */
function forgetFinished(): void {
  const ticking = new Set([...pending.values()].map(({ loop }) => loop));
  for (const [shape, loop] of loops) if (!ticking.has(loop)) loops.delete(shape);
}
