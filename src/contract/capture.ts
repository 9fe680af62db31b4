import type { Site } from './api/sites.ts';
import type { ErrorCode } from './errors.ts';
import type { OriginStorage } from './session.ts';

/** What a person's browser held inside a site's boundary. */
export interface Captured {
  /** The body of `PUT /api/v1/sites/{id}/session`, which reads cookies in any of Chrome's forms. */
  state: { cookies: object[]; origins: OriginStorage[]; userAgent: string };
  /** The page that the person ended on, if it is the site's. It probably needs the sign-in. */
  url: string | undefined;
}

export type CaptureSite = Pick<Site, 'name' | 'url' | 'signInUrl' | 'domains'>;

/** The console asks the extension whether it is there, or to open its window. The answer is `true`. */
export type ExtensionCall = 'hello' | 'open';

/** What the console tells the extension's window. The window's only message is a `Captured`. */
export type ConsoleMessage =
  { type: 'start'; site: CaptureSite } | { type: 'saved'; verified: boolean } | { type: 'failed'; detail: string };

/** Why an upload failed. The gateway's own words for a rejection speak of an exported file. */
export function whyNotSaved({ code, message }: { code?: ErrorCode; message: string }): string {
  if (code === 'session_rejected') {
    return (
      'The site does not accept this session from the gateway, so nothing was changed. Finish signing in and save ' +
      "again. If the site ties sessions to one device, use the console's live view."
    );
  }
  return message;
}

export const NOTHING_STORED = 'The site has stored nothing in this browser yet. Sign in first, then save again.';

export function isEmptyCapture({ state }: Captured): boolean {
  return state.cookies.length + state.origins.length === 0;
}

export function isEmptyStorage({ localStorage, sessionStorage, indexedDB }: OriginStorage): boolean {
  return localStorage.length + sessionStorage.length + indexedDB.length === 0;
}
