import { now, wake } from './clock.ts';
import { afterCall } from './hooks.ts';

const LONGEST_WAIT_MS = 2000;
/** A page that has begun more transactions than this since the last input is filling a cache. */
const MOST_TRANSACTIONS = 200;

const awaited = new Map<EventTarget, number>();
let begun = 0;

/** Notes the page's work in IndexedDB: content or a token is read or stored there. */
export function trackDatabases(): void {
  afterCall(IDBFactory.prototype, 'open', (_, request: EventTarget) => follow(request, 'success', 'error', 'blocked'));
  afterCall(IDBDatabase.prototype, 'transaction', (_, work: EventTarget) => follow(work, 'complete', 'abort'));
}

export function databasesUntil(): number {
  return Math.max(0, ...awaited.values());
}

export function forgetTransactions(): void {
  begun = 0;
}

function follow(work: EventTarget, ...endings: string[]): void {
  if (++begun > MOST_TRANSACTIONS) return;
  awaited.set(work, now() + LONGEST_WAIT_MS);
  for (const ending of endings) work.addEventListener(ending, () => awaited.delete(work) && wake());
}
