import { timersDrained, timersLeftMs } from './timers.ts';

/** A page that changes its DOM in every task is animating. */
const DRAWING_ROUNDS = 20;
/** Handlers of `load` often draw, but one slow image must not hold the page up for longer than this. */
const LOAD_WAIT_MS = 500;
/** A task or a frame that takes longer to come is being starved, or belongs to a frame that is out of sight. */
const TURN_WAIT_MS = 100;
/** An application that has drawn nothing yet may be waiting for a database, a worker or a long timer. */
const BLANK_WAIT_MS = 2000;
const BLANK_CHECK_MS = 25;

const SIGHTS = 'img,canvas,video,iframe,frame,embed,object,input,textarea,select,button';
const LOADING_SIGNS =
  '[aria-busy=true],[role=progressbar],progress:not([value]),[class*=spinner i],[class*=loading i],[class*=skeleton i]';

// Taken before the page's scripts, and before `trackTimers`, can replace them.
const postTask = scheduler.postTask.bind(scheduler);
const startTimer = setTimeout.bind(globalThis);
const requestFrame = requestAnimationFrame.bind(globalThis);
const Observer = MutationObserver;

let loadDeadline: number | undefined;
let blankDeadline: number | undefined;
let watchesScrolling = false;

/** A page that loads content as it comes into view learns of that only with the next frame. */
export function trackIntersections(): void {
  const { prototype } = IntersectionObserver;
  prototype.observe = new Proxy(prototype.observe, {
    apply(observe, self, args): void {
      watchesScrolling = true;
      Reflect.apply(observe, self, args);
    },
  });
}

/** Resolves when the page has loaded, has no short timer left and has stopped drawing. */
export async function quiet(withinMs: number): Promise<void> {
  if (!runsCallbacks()) return;
  const end = performance.now() + withinMs;
  if (document.readyState !== 'complete') {
    loadDeadline ??= performance.now() + LOAD_WAIT_MS;
    await within(loadDeadline - performance.now(), (done) => addEventListener('load', done));
  }
  await untilNotBlank(end);
  if (watchesScrolling) await within(TURN_WAIT_MS, requestFrame);
  let drawn = false;
  const observer = new Observer(() => {
    drawn = true;
  });
  observer.observe(document, { childList: true, subtree: true });
  for (let round = 0; round < DRAWING_ROUNDS && performance.now() < end; round++) {
    drawn = false;
    // A background task runs after everything else that is queued, such as the slices of a framework's render.
    await within(TURN_WAIT_MS, (done) => postTask(done, { priority: 'background' }));
    const timersMs = timersLeftMs();
    if (timersMs > 0) await within(timersMs, timersDrained);
    else if (!drawn) break;
  }
  observer.disconnect();
}

/** Whether the page shows a spinner, or says that it is loading. */
export function looksLoading(): boolean {
  const signs = [...document.querySelectorAll(LOADING_SIGNS)];
  return (
    isBlank() ||
    signs.some((sign) => sign.checkVisibility({ opacityProperty: true, visibilityProperty: true })) ||
    // biome-ignore lint/performance/useDomNodeTextContent: only text that shows counts
    /^\s*(loading|searching|please wait)\b.{0,30}$/im.test(document.body?.innerText ?? '')
  );
}

/** Whether this is an application's top document, with nothing on show. */
function isBlank(): boolean {
  if (self !== top || !document.querySelector('script[src],script[type=module]')) return false;
  // biome-ignore lint/performance/useDomNodeTextContent: only text that shows counts
  if (document.body?.innerText.trim()) return false;
  const shows = (element: Element): boolean =>
    (element.shadowRoot !== null || element.matches(SIGHTS)) && element.checkVisibility();
  return ![...document.querySelectorAll('body *')].some(shows);
}

/** Each document gets this wait once. */
async function untilNotBlank(end: number): Promise<void> {
  blankDeadline ??= performance.now() + BLANK_WAIT_MS;
  while (performance.now() < Math.min(end, blankDeadline) && isBlank()) await within(BLANK_CHECK_MS, () => undefined);
}

function within(limitMs: number, wait: (done: () => void) => unknown): Promise<void> {
  return new Promise((resolve) => {
    wait(() => resolve());
    startTimer(resolve, limitMs);
  });
}

/** In a sandbox without scripts no callback ever runs, a timer's included. */
function runsCallbacks(): boolean {
  const target = new EventTarget();
  target.addEventListener('probe', (event) => event.preventDefault());
  return !target.dispatchEvent(new Event('probe', { cancelable: true }));
}
