import type { StorageItem } from '../../../contract/session.ts';
import { trackChannels } from './channels.ts';
import { dataSamples, dataSources, trackData } from './data-read.ts';
import { trackDatabases } from './databases.ts';
import { trackEditors } from './editors.ts';
import { trackListeners } from './listeners.ts';
import { looksLoading } from './loading-signs.ts';
import { answerPasskey, type PasskeyQuestion, relayPasskeys } from './passkeys.ts';
import { quiet, trackInput, trackIntersections } from './quiet.ts';
import { trackScrolling } from './scroll-watch.ts';
import { itemsOf } from './storage.ts';
import { trackTimers } from './timers.ts';

/** What a document tells the gateway unasked. The page could forge it, so nothing rests on it but the page's own fate. */
export type WatchReport =
  | { type: 'download' }
  | { type: 'passkey'; id: number; question: PasskeyQuestion }
  | { type: 'leaving'; sessionStorage: StorageItem[] };

const watch = { quiet, looksLoading, dataSources, dataSamples, answerPasskey };
export type Watch = typeof watch;

/** Runs in the page's own world, before its scripts. `name` is a binding to report through, and then holds the `Watch`. */
export function install(name: string): void {
  const scope = globalThis as unknown as Record<string, ((text: string) => void) | undefined>;
  const binding = scope[name];
  delete scope[name];
  Object.defineProperty(globalThis, Symbol.for(name), { value: watch });
  trackTimers();
  trackDatabases();
  trackIntersections();
  trackChannels();
  trackInput();
  trackData();
  trackScrolling();
  trackEditors();
  const { stringify } = JSON;
  const report = (message: WatchReport): void => binding?.(stringify(message));
  relayPasskeys((id, question) =>
    binding ? report({ type: 'passkey', id, question }) : answerPasskey(id, 'NotAllowedError'),
  );
  // A link with `download` starts no navigation that the protocol would announce.
  navigation.addEventListener('navigate', (event) => event.downloadRequest !== null && report({ type: 'download' }));
  // Once a tab has left an origin, nothing can read the sessionStorage that it keeps for it.
  if (top === self && origin !== 'null') {
    addEventListener('beforeunload', () => report({ type: 'leaving', sessionStorage: itemsOf(sessionStorage) }));
  }
  // Last, so that none of the listeners above is taken for the page's.
  trackListeners();
}
