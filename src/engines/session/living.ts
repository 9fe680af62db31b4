import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { LIMITS } from '../../contract/limits.ts';
import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { HttpClient } from '../../core/net/http.ts';
import type { OpenSession, StoredSession } from '../../core/session/open-session.ts';
import type { Claim } from '../../core/store/claims.ts';
import { browserClosed } from '../chromium/failures.ts';
import type { Tenant } from '../chromium/places.ts';
import type { BrowserPool } from '../chromium/pool.ts';
import type { SiteBrowser, WindowRules } from '../chromium/site-browser.ts';
import type { Homes } from './homes.ts';
import { SessionBrowser } from './session-browser.ts';
import { type Engine, Tolerance } from './tolerance.ts';
import { Turns } from './turns.ts';

export interface LivingParts extends Core {
  browsers: BrowserPool;
  http: HttpClient;
  homes: Homes;
  /** Those that have a browser, by session id. */
  awake: Map<string, LivingSession>;
}

/** How long a load holds the others up. Unless the site is known to spend no token, its answer may bring the next one. */
const LONGEST_TURN_MS = { calm: 5000, wary: LIMITS.responseMs + 5000 };
const POLL_MS = 15;
const QUIET = { ms: 150, withinMs: 10_000 };

/** A session in use: its one browser, and the turns that both engines take with its tokens. */
export class LivingSession {
  readonly session: OpenSession;
  /** Those whose windows are open. */
  readonly tenants = new Set<Tenant>();
  usedAt = performance.now();
  /** Its browser has done more than sign in or probe for the GET engine. */
  isBrowsed = false;
  readonly #parts: LivingParts;
  readonly #turns = new Turns();
  readonly #tolerance = new Tolerance();
  /** Whatever makes, refills or ends the browser. */
  readonly #inOrder = pLimit(1);
  #home: { browser: SessionBrowser; terms: string; keepsCache: boolean; unpin(): void } | undefined;

  constructor(parts: LivingParts, session: OpenSession) {
    this.#parts = parts;
    this.session = session;
  }

  get browser(): SessionBrowser | undefined {
    return this.#home?.browser;
  }

  /** Opens a window in the session's browser, which is made or brought to this node if need be. */
  async openWindow(lease: Lease, tenant: Tenant, rules: WindowRules): Promise<SiteBrowser> {
    const open = async (): Promise<SiteBrowser> => {
      const { opening } = await this.#inOrder(async () => {
        const browser = await this.#browserFor(lease);
        this.tenants.add(tenant);
        this.isBrowsed ||= tenant.need !== 'gateway';
        await browser.exchangeCookies();
        return { opening: browser.context.openWindow(rules) };
      });
      return opening;
    };
    const window = await this.#parts.browsers
      .admit(tenant, open)
      .catch((error: unknown) => Promise.reject(this.#leave(tenant) ?? error));
    void window.whenClosed.then(() => this.#leave(tenant));
    return window;
  }

  /** Runs something that may spend a token: a GET, the loading of a page, or steps in one. */
  load<T>(engine: Engine, work: (alone: boolean) => Promise<T>): Promise<T> {
    const tolerance = this.#tolerance;
    const longestMs = (): number => LONGEST_TURN_MS[tolerance.isCalm(engine) ? 'calm' : 'wary'];
    const load = async (alone: boolean): Promise<T> => {
      const claim = alone ? await this.#turnAmongNodes(longestMs()) : undefined;
      try {
        if (alone) await this.untilAnswered(this.browser?.context.windows ?? []);
        if (engine === 'get' || claim) await this.exchangeCookies();
        const before = this.session.current?.state;
        const value = await work(alone);
        const after = this.session.current?.state;
        if (before && after) tolerance.noteLoad(engine, before, after);
        return value;
      } finally {
        await claim?.release();
      }
    };
    return this.#turns.during(() => !tolerance.allowsOverlap(engine, this.session.current?.state), load, longestMs);
  }

  /** Waits for a pause between loads, for a chore that should hold no agent up. */
  async untilQuiet(): Promise<void> {
    const deadline = performance.now() + QUIET.withinMs;
    do await sleep(QUIET.ms, undefined, { ref: false });
    while (this.#turns.idleMs < QUIET.ms && performance.now() < deadline);
  }

  /** Waits for the loads that are under way, and has the next one go alone. */
  async drain(): Promise<void> {
    await this.#turns.during(
      () => true,
      async () => this.#tolerance.pause(),
    );
  }

  async untilAnswered(windows: SiteBrowser[]): Promise<void> {
    await Promise.all(windows.map((window) => window.untilAnswered(this.#tolerance.rotates)));
  }

  /** A browser without windows sends nothing, so it catches up when it gets one. */
  async exchangeCookies(): Promise<void> {
    if (this.tenants.size > 0) await this.browser?.exchangeCookies().catch(() => undefined);
  }

  /** Gives a window the browser to itself. One that fails leaves what is no session, so the browser ends then. */
  signIn(window: SiteBrowser, work: () => Promise<StoredSession>): Promise<StoredSession> {
    const signIn = async (): Promise<StoredSession> => {
      const { browser } = this;
      if (!browser?.context.windows.includes(window)) throw browserClosed();
      await browser.exchangeCookies();
      browser.signer = window;
      try {
        const stored = await work();
        browser.signedIn(stored);
        browser.signer = undefined;
        this.#tolerance.pause();
        return stored;
      } catch (error) {
        if (this.browser === browser) void this.#end();
        throw error;
      }
    };
    return this.#turns.during(() => true, signIn);
  }

  /** Leaves the browser to one of its windows for good. The next caller gets another. */
  leaveTo(window: SiteBrowser): void {
    this.browser?.context.leaveTo(window);
    this.tenants.clear();
    void this.#forget();
  }

  /**
   * Ends or empties a browser whose session is no longer the stored one.
   *
   * @param hasLogin A sign-in to the same account may follow, for which the cache is worth keeping.
   */
  conform(hasLogin: boolean): Promise<void> {
    return this.#inOrder(() => this.#conform(hasLogin));
  }

  /** Closes the windows, stores what they leave, and ends the browser, if it can still be spared when its turn comes. */
  rest(isSpared: () => boolean = () => true): Promise<void> {
    return this.#inOrder(async () => {
      if (!isSpared()) return;
      await Promise.all(this.browser?.context.windows.map((window) => window.close()) ?? []);
      await this.session.save();
      await this.#end();
    });
  }

  #leave(tenant: Tenant): undefined {
    this.tenants.delete(tenant);
    this.usedAt = performance.now();
  }

  async #browserFor(lease: Lease): Promise<SessionBrowser> {
    const { site, login } = lease;
    const terms = JSON.stringify([site.domains, site.strict, login?.enteredAt]);
    // Chromium remembers a Basic login for as long as its context lasts.
    if (this.#home) this.#home.keepsCache = !!login && !login.basic;
    if (this.#home && this.#home.terms !== terms) await this.#end();
    await this.#conform(login !== null);
    if (this.browser) return this.browser;
    const { homes, browsers, http, awake, nodeId } = this.#parts;
    const [lost, context] = await homes.moveHere(lease, async () => {
      if (nodeId !== null) await this.session.reload();
      return browsers.context();
    });
    const browser = new SessionBrowser(context, lease, this.#tolerance, http);
    const end = (): unknown => this.browser === browser && this.#end();
    this.#home = { browser, terms, keepsCache: !!login && !login.basic, unpin: this.session.pin() };
    awake.set(this.session.address.id, this);
    lost.addEventListener('abort', end);
    void browser.context.whenClosed.then(end);
    await browser.fill().catch((error: unknown) => this.#end().then(() => Promise.reject(error)));
    return browser;
  }

  async #conform(hasLogin: boolean): Promise<void> {
    if (!this.#home) return;
    const { browser, keepsCache } = this.#home;
    const { current } = this.session;
    if (browser.context.closed) return this.#end();
    if (browser.signer || (browser.generation === current?.generation && (current || hasLogin))) return;
    if (current || !hasLogin || !keepsCache) return this.#end();
    await Promise.all(browser.context.windows.map((window) => window.close()));
    await browser.fill().catch(() => this.#end());
  }

  async #end(): Promise<void> {
    void this.browser?.context.close();
    await this.#forget();
  }

  async #forget(): Promise<void> {
    const { id } = this.session.address;
    if (!this.#home) return;
    this.#home.unpin();
    this.#home = undefined;
    this.isBrowsed = false;
    this.#parts.awake.delete(id);
    await this.#parts.homes.release(id);
  }

  /** Where several nodes serve, a load that goes alone does so among all of them, and with the latest tokens. */
  async #turnAmongNodes(withinMs: number): Promise<Claim | undefined> {
    const { claims, nodeId } = this.#parts;
    if (nodeId === null) return undefined;
    for (const deadline = performance.now() + withinMs; performance.now() < deadline; await sleep(POLL_MS)) {
      const claim = await claims.take(`load ${this.session.address.id}`);
      if (!claim) continue;
      await this.session.reload().catch((error: unknown) => claim.release().then(() => Promise.reject(error)));
      return claim;
    }
    return undefined;
  }
}
