import pLimit from 'p-limit';
import { LIMITS } from '../../contract/limits.ts';
import { EMPTY_SESSION, lacksRecords, type OriginStorage, type StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { HttpClient } from '../../core/net/http.ts';
import { COOKIES, changesOf, isUnchanged, withChanges, withCookies } from '../../core/session/changes.ts';
import { cookieKey } from '../../core/session/cookie.ts';
import type { OpenSession, StoredSession } from '../../core/session/open-session.ts';
import { ownPart } from '../../core/sites/reach.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { BrowserContext, ContextKeeper } from '../chromium/context.ts';
import { fit, marked, recordLists } from '../chromium/page/fit.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import { KeptFiles } from './kept-files.ts';
import type { Tolerance } from './tolerance.ts';

/** Changes come in bursts, and reading them takes the page's own thread. */
const SOON_MS = { cookies: 10, storage: 50 };
/** The rest of a session's room is for its cookies, and for text that takes more than a byte a character. */
const STORAGE_BUDGET = LIMITS.sessionBytes / 3;

/** The browser context of one session. It keeps the two alike, during calls and between them. */
export class SessionBrowser implements ContextKeeper {
  readonly context: BrowserContext;
  readonly files: KeptFiles;
  /** The session that the context holds. None while the site has none. */
  generation: string | undefined;
  /** The window that is signing in. What it gathers is no part of the session yet, and may never be. */
  signer: SiteBrowser | undefined;
  /** It began with databases that had been too large to store whole. */
  lacksRecords = false;
  readonly #site: SiteRecord;
  readonly #session: OpenSession;
  readonly #tolerance: Tolerance;
  readonly #inOrder = pLimit(1);
  /** The cookies on each side after the last exchange. They differ where Chromium refuses or rewrites one. */
  #inBrowser: StoredCookie[] = [];
  #inSession: StoredCookie[] = [];
  #origins: OriginStorage[] = [];
  readonly #due = new Set<SiteBrowser | 'cookies'>();

  constructor(context: BrowserContext, { site, session }: Lease, tolerance: Tolerance, http: HttpClient) {
    this.context = context;
    this.files = new KeptFiles(http, site.domains);
    this.#site = site;
    this.#session = session;
    this.#tolerance = tolerance;
    context.keeper = this;
  }

  /** Makes the context hold the session as it stands and nothing else, but for its cache. No window may be in use. */
  async fill(): Promise<void> {
    const { context } = this;
    const { generation, state = EMPTY_SESSION } = this.#session.current ?? {};
    this.generation = undefined;
    await this.#inOrder(async () => {
      await context.fill(state);
      await context.cookies.change({ set: [], removed: await context.cookies.all() });
      this.#inBrowser = this.#inSession = [];
      this.#origins = context.storage.all();
      this.generation = generation;
    });
    this.lacksRecords = lacksRecords(state);
  }

  /** The signer's state has been stored as this session. */
  signedIn({ generation, state }: StoredSession): void {
    this.generation = generation;
    this.#inBrowser = this.#inSession = state.cookies;
    this.#origins = state.origins;
    this.lacksRecords = false;
  }

  /** Gives each side the cookies that the other has changed. Resolves once the store has been offered them. */
  async exchangeCookies(): Promise<void> {
    const { saved } = await this.#inOrder(() => this.#exchange());
    await saved;
  }

  /** Takes in all that a window may have changed. The redactor learns the part that is not the site's too. */
  async capture(window: SiteBrowser): Promise<void> {
    const origins = await window.origins();
    this.#session.redactor.addSession({ cookies: [], origins });
    await Promise.all([this.#keepStorage(), this.exchangeCookies()]);
  }

  noteChange(what: 'cookies' | 'storage', window?: SiteBrowser): void {
    const due = what === 'storage' && window ? window : 'cookies';
    if (this.signer || this.#due.has(due)) return;
    this.#due.add(due);
    setTimeout(() => {
      this.#due.delete(due);
      // A window that fails here fails its next call too, which says why.
      (due === 'cookies' ? this.exchangeCookies() : this.capture(due)).catch(() => undefined);
    }, SOON_MS[what]).unref();
  }

  async beforeEnd(window: SiteBrowser): Promise<void> {
    await window.untilAnswered(this.#tolerance.rotates);
    await Promise.all([this.exchangeCookies(), this.capture(window)]);
  }

  /** The session, if what the context gathers belongs to it. */
  #kept(): StoredSession | undefined {
    const { current } = this.#session;
    return !this.signer && this.context.keeper === this && current?.generation === this.generation
      ? current
      : undefined;
  }

  async #exchange(): Promise<{ saved?: Promise<void> }> {
    const { cookies } = this.context;
    const all = await cookies.all();
    this.#session.redactor.addSession({ cookies: all, origins: [] });
    const kept = this.#kept();
    if (!kept) return {};
    const own = ownPart(this.#site, { cookies: all, origins: [] }).state.cookies;
    const { set, removed } = changesOf(COOKIES, this.#inBrowser, own);
    // Chromium's copy may have expired while GETs were given newer ones.
    const renewed = new Set(changesOf(COOKIES, this.#inSession, kept.state.cookies).set.map(cookieKey));
    const gathered = { set, removed: removed.filter((cookie) => !renewed.has(cookieKey(cookie))) };
    const saved = this.#session.update(this.generation, (state) => withCookies(state, gathered));
    const stored = this.#session.current?.state.cookies ?? [];
    const lacking = changesOf(COOKIES, withChanges(COOKIES, this.#inSession, gathered), stored);
    this.#inBrowser = own;
    this.#inSession = stored;
    if (isUnchanged(lacking)) return { saved };
    await cookies.change(lacking);
    const given = new Map(lacking.set.map((cookie) => [cookieKey(cookie), cookie.value]));
    const taken = (await cookies.all()).filter((cookie) => given.get(cookieKey(cookie)) === cookie.value);
    this.#inBrowser = withChanges(COOKIES, own, { set: taken, removed: lacking.removed });
    return { saved };
  }

  async #keepStorage(): Promise<void> {
    const { storage, userAgent } = this.context;
    const { origins: now } = ownPart(this.#site, { cookies: [], origins: storage.all() }).state;
    const held = this.#kept()?.state;
    const isSame = now.length === this.#origins.length && now.every((each, place) => each === this.#origins[place]);
    if (!held || (isSame && held.userAgent)) return;
    this.#origins = now;
    const origins = withinBudget(now);
    await this.#session.update(this.generation, (state) => ({ ...state, origins, userAgent }));
  }
}

/** Cuts storage down to what a session can hold. */
export function withinBudget(whole: OriginStorage[]): OriginStorage[] {
  if (JSON.stringify(whole).length <= STORAGE_BUDGET) return whole;
  const origins = structuredClone(whole);
  const lists = origins.flatMap((each) => [each.localStorage, each.sessionStorage, ...recordLists(each.indexedDB)]);
  const cut = fit(lists, STORAGE_BUDGET);
  return origins.map((each) => ({ ...each, indexedDB: marked(each.indexedDB, cut) }));
}
