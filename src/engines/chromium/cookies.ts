import type { Protocol } from 'devtools-protocol';
import type { StoredCookie } from '../../contract/session.ts';
import type { Changes } from '../../core/session/changes.ts';
import { untilAborted } from '../until-aborted.ts';
import { type CdpSession, ProtocolError } from './cdp.ts';

/** The cookies of one browser context. */
export class CookieStore {
  readonly #send: CdpSession['send'];
  readonly #browserContextId: string;

  /** @param closing Aborts with the context, whose commands then get no answer. */
  constructor(root: CdpSession, browserContextId: string, closing = new AbortController().signal) {
    this.#send = (method, ...params) => untilAborted(closing, () => root.send(method, ...params));
    this.#browserContextId = browserContextId;
  }

  async all(): Promise<StoredCookie[]> {
    const { cookies } = await this.#send('Storage.getCookies', { browserContextId: this.#browserContextId });
    return cookies.filter((cookie) => !cookie.partitionKeyOpaque).map(toStored);
  }

  /** Chromium refuses a whole list for one malformed cookie, which must not cost the session the others. */
  async set(cookies: readonly StoredCookie[]): Promise<void> {
    if (cookies.length === 0) return;
    try {
      const browserContextId = this.#browserContextId;
      await this.#send('Storage.setCookies', { browserContextId, cookies: cookies.map(toParam) });
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      if (cookies.length > 1) await Promise.all(cookies.map((cookie) => this.set([cookie])));
    }
  }

  /** Never leaves a moment without cookies, in which a page's request would look signed out. */
  change({ set, removed }: Changes<StoredCookie>): Promise<void> {
    return this.set([...removed.map((cookie) => ({ ...cookie, expires: 1 })), ...set]);
  }
}

function toStored(cookie: Protocol.Network.Cookie): StoredCookie {
  const { name, value, domain, path, expires, httpOnly, secure, sameSite, partitionKey } = cookie;
  return {
    ...{ name, value, domain, path, expires, httpOnly, secure },
    ...(sameSite && { sameSite }),
    ...(partitionKey && { partitionKey: partitionKey.topLevelSite }),
  };
}

function toParam({ partitionKey: topLevelSite, expires, ...rest }: StoredCookie): Protocol.Network.CookieParam {
  // Chromium refuses such a cookie, which some browsers keep and export. Unmarked, it is sent to its own site as before.
  const { sameSite, ...unmarked } = rest;
  const cookie = { ...(sameSite === 'None' && !rest.secure ? unmarked : rest), ...(expires >= 0 && { expires }) };
  if (!topLevelSite) return cookie;
  const site = URL.parse(topLevelSite)?.hostname;
  const hasCrossSiteAncestor = !`.${cookie.domain}`.endsWith(`.${site}`);
  return { ...cookie, partitionKey: { topLevelSite, hasCrossSiteAncestor } };
}
