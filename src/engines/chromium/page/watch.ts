import type { StorageItem } from '../../../contract/session.ts';
import { trackChannels } from './channels.ts';
import { dataSources, trackData } from './data-read.ts';
import { trackDatabases } from './databases.ts';
import { trackEditors } from './editors.ts';
import { trackListeners } from './listeners.ts';
import { looksLoading } from './loading-signs.ts';
import { quiet, trackInput, trackIntersections } from './quiet.ts';
import { trackScrolling } from './scroll-watch.ts';
import { itemsOf } from './storage.ts';
import { trackTimers } from './timers.ts';

/** What a document tells the gateway unasked. The page could forge it, so nothing rests on it but the page's own fate. */
export type WatchReport = { type: 'passkey' | 'download' } | { type: 'leaving'; sessionStorage: StorageItem[] };

const watch = { quiet, looksLoading, dataSources };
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
  cancelPasskeys(report);
  // A link with `download` starts no navigation that the protocol would announce.
  navigation.addEventListener('navigate', (event) => event.downloadRequest !== null && report({ type: 'download' }));
  // Once a tab has left an origin, nothing can read the sessionStorage that it keeps for it.
  if (top === self && origin !== 'null') {
    addEventListener('beforeunload', () => report({ type: 'leaving', sessionStorage: itemsOf(sessionStorage) }));
  }
  // Last, so that none of the listeners above is taken for the page's.
  trackListeners();
}

/** Nobody is there to touch a key, so a passkey prompt ends as if a person had cancelled it. */
function cancelPasskeys(report: (report: WatchReport) => void): void {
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
