/** A timer that is set further ahead than this hides a notice or ends a session; it does not bring content. */
const LONGEST_WAIT_MS = 750;
/** A timer that sets itself again is waited for this long in all, and is a clock or an animation after that. */
const REPEAT_BUDGET_MS = 400;
/** What one round counts for at least, so that a loop of tiny steps uses its budget in a few rounds. */
const ROUND_MS = { timeout: 20, frame: 130 };

/** A callback later than this is not coming, as in a frame that is out of sight. */
const LATENESS_MS = 500;

/** A page that has begun more transactions than this since the last input is filling a cache. */
const MOST_TRANSACTIONS = 200;

const now = performance.now.bind(performance);

type SetTimer = (callback: unknown, ...rest: unknown[]) => number;

const waiting = new Map<string, { shape: string; awaitedUntil: number }>();
const spent = new Map<string, number>();
let onDrained: (() => void)[] = [];

/** Notes the short timers and animation frames that the page asks for. */
export function trackTimers(): void {
  track('setTimeout', 'clearTimeout', (delay) => Math.max(Number(delay) || 0, ROUND_MS.timeout));
  track('requestAnimationFrame', 'cancelAnimationFrame', () => ROUND_MS.frame);
  for (const type of ['pointerdown', 'keydown', 'input', 'wheel']) {
    addEventListener(type, forgetFinished, { capture: true, passive: true });
  }
}

/** Notes the page's work in IndexedDB, which is waited for as a timer is: a token is read or stored there. */
export function trackDatabases(): void {
  let count = 0;
  const follow = (prototype: object, method: string, endings: string[]): void => {
    const owner = prototype as Record<string, (...args: unknown[]) => EventTarget>;
    owner[method] = new Proxy(owner[method] as (...args: unknown[]) => EventTarget, {
      apply(begin, self, args): EventTarget {
        const work = Reflect.apply(begin, self, args);
        const id = `database${++count}`;
        const used = spent.get('database') ?? 0;
        spent.set('database', used + 1);
        waiting.set(id, { shape: '', awaitedUntil: used < MOST_TRANSACTIONS ? now() + LONGEST_WAIT_MS : 0 });
        for (const ending of endings) work.addEventListener(ending, () => finish(id));
        return work;
      },
    });
  };
  follow(IDBFactory.prototype, 'open', ['success', 'error', 'blocked']);
  follow(IDBDatabase.prototype, 'transaction', ['complete', 'abort']);
}

/** How long until every timer that may bring content should have run. */
export function timersLeftMs(): number {
  let until = 0;
  for (const { awaitedUntil } of waiting.values()) until = Math.max(until, awaitedUntil);
  return Math.max(0, until - now());
}

/** Calls back as soon as no such timer is left. */
export function timersDrained(done: () => void): void {
  onDrained.push(done);
}

function track(set: string, clear: string, costOf: (delay: unknown) => number): void {
  const scope = globalThis as unknown as Record<string, SetTimer>;
  scope[set] = new Proxy(scope[set] as SetTimer, {
    apply(schedule, self, [callback, ...rest]): number {
      const cost = costOf(rest[0]);
      if (typeof callback !== 'function' || cost > LONGEST_WAIT_MS) return schedule.call(self, callback, ...rest);
      const shape = `${cost} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
      const before = spent.get(shape) ?? 0;
      const run = (...args: unknown[]): void => {
        spent.set(shape, before + cost);
        finish(set + id);
        callback.apply(globalThis, args);
      };
      const id = schedule.call(self, run, ...rest);
      const awaited = before === 0 || before + cost <= REPEAT_BUDGET_MS;
      waiting.set(set + id, { shape, awaitedUntil: awaited ? now() + cost + LATENESS_MS : 0 });
      return id;
    },
  });
  // A timeout can also be cleared as an interval.
  for (const name of new Set([clear, clear.replace('Timeout', 'Interval')])) {
    scope[name] = new Proxy(scope[name] as SetTimer, {
      apply(cancel, self, [id]): number {
        finish(set + id);
        return cancel.call(self, id);
      },
    });
  }
}

function finish(id: string): void {
  waiting.delete(id);
  if (onDrained.length === 0 || timersLeftMs() > 0) return;
  for (const resolve of onDrained) resolve();
  onDrained = [];
}

/** After input, a timer that ran before is an answer to that input, unless it has been ticking all along. */
function forgetFinished(): void {
  const ticking = new Set([...waiting.values()].map(({ shape }) => shape));
  for (const shape of spent.keys()) if (!ticking.has(shape)) spent.delete(shape);
}
