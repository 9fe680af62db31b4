import type { StorageItem } from '../../contract/session.ts';
import { itemsOf } from './storage.ts';
import { timersDrained, trackTimers } from './timers.ts';

/** What a document tells the gateway unasked. The page could forge it, so nothing rests on it but the page's own fate. */
export type Report = { type: 'passkey' } | { type: 'leaving'; sessionStorage: StorageItem[] };

/** A page that changes its DOM in every task is animating. */
const DRAWING_ROUNDS = 20;

/** Runs in the page's own world, before its scripts. `name` is a binding to report through, and then holds `quiet`. */
export function install(name: string): void {
  const scope = globalThis as unknown as Record<string, ((text: string) => void) | undefined>;
  const binding = scope[name];
  delete scope[name];
  Object.defineProperty(globalThis, Symbol.for(name), { value: quietWaiter() });
  trackTimers();
  const { stringify } = JSON;
  const report = (message: Report): void => binding?.(stringify(message));
  cancelPasskeys(report);
  // Once a tab has left an origin, nothing can read the sessionStorage that it keeps for it.
  if (top === self && origin !== 'null') {
    addEventListener('beforeunload', () => report({ type: 'leaving', sessionStorage: itemsOf(sessionStorage) }));
  }
}

/** Makes the function that resolves when the page has no short timer left and has stopped drawing. */
function quietWaiter(): (withinMs: number) => Promise<void> {
  const postTask = scheduler.postTask.bind(scheduler);
  const startTimer = setTimeout.bind(globalThis);
  const Observer = MutationObserver;
  // A background task runs after everything else that is queued, such as the slices of a framework's render.
  const queueDrained = (): Promise<void> =>
    new Promise((resolve) => {
      void postTask(resolve, { priority: 'background' });
      startTimer(resolve, 100);
    });
  return async (withinMs) => {
    if (!runsCallbacks()) return;
    const end = performance.now() + withinMs;
    let drawn = false;
    const observer = new Observer(() => {
      drawn = true;
    });
    observer.observe(document, { childList: true, subtree: true });
    for (let round = 0; round < DRAWING_ROUNDS && performance.now() < end; round++) {
      drawn = false;
      await queueDrained();
      const timers = timersDrained();
      if (timers) await Promise.race([timers, new Promise((resolve) => startTimer(resolve, end - performance.now()))]);
      else if (!drawn) break;
    }
    observer.disconnect();
  };
}

/** In a sandbox without scripts no callback ever runs, a timer's included. */
function runsCallbacks(): boolean {
  const target = new EventTarget();
  target.addEventListener('probe', (event) => event.preventDefault());
  return !target.dispatchEvent(new Event('probe', { cancelable: true }));
}

/** Nobody is there to touch a key, so a passkey prompt ends as if a person had cancelled it. */
function cancelPasskeys(report: (report: Report) => void): void {
  if (!globalThis.CredentialsContainer) return;
  const { prototype } = CredentialsContainer;
  for (const method of ['get', 'create'] as const) {
    prototype[method] = new Proxy(prototype[method], {
      apply(original, self, args: [CredentialRequestOptions?]): unknown {
        if (!args[0]?.publicKey) return Reflect.apply(original, self, args);
        // An offer in the autofill list is no prompt: it waits unseen beside the password field.
        if (args[0].mediation === 'conditional') return new Promise(() => undefined);
        report({ type: 'passkey' });
        return Promise.reject(
          new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError'),
        );
      },
    });
  }
}
