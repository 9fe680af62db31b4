import { isDeepStrictEqual } from 'node:util';
import type { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION, type SessionState } from '../../contract/session.ts';
import type { OutgoingRequest } from '../../contract/traffic.ts';
import type { Access } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { judgeRequest, namesTarget, type Reach } from '../../core/policy/reach.ts';
import { mergeSessions } from '../../core/session/merge.ts';
import type { HeldSession } from '../../core/session/open-session.ts';
import { ownPart } from '../../core/sites/reach.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import { askedToPause } from '../fetch/pace.ts';
import { inspectPage } from '../sign-in/inspect.ts';
import { type Look, placeOf } from '../walls/judge.ts';

/** A browser that holds one lease's session and goes only where that lease may. */
export class SitePage {
  lease: Lease;
  /** Where the browser may go now. Signing in widens it for a moment. */
  reach: Reach;
  browser!: SiteBrowser;
  /** The stored session as this browser last knew it. */
  given: HeldSession | undefined;
  /** Why the guard stopped a page from loading, since the last `beginStep`. */
  blocked: { url: URL; refusal: KeyporterError } | undefined;
  /** The same, if that kept `goto` from loading anything. */
  stopped: KeyporterError | undefined;
  readonly #access: Access;
  /** The browser's guard asks whichever page has the browser now. */
  #keeper: { page: SitePage } = { page: this };

  private constructor(access: Access, lease: Lease, reach: Reach) {
    this.#access = access;
    this.lease = lease;
    this.reach = reach;
    this.given = lease.slot.current;
  }

  /** @param options.state Instead of the stored session: one that is being tried, or none for a sign-in. */
  static async open(
    access: Access,
    lease: Lease,
    options: { state?: SessionState; reach?: Reach } = {},
  ): Promise<SitePage> {
    const page = new SitePage(access, lease, options.reach ?? lease.reach);
    await page.#launch(options.state ?? page.given?.state ?? EMPTY_SESSION);
    return page;
  }

  /** Opens a page for one piece of work. */
  static async during<T>(opening: Promise<SitePage>, work: (page: SitePage) => Promise<T>): Promise<T> {
    const page = await opening;
    try {
      return await work(page);
    } finally {
      void page.browser.close();
    }
  }

  /** An application whose token has lapsed may go on looking signed in, and only its calls for data tell. */
  get dataRefused(): boolean {
    const { urls } = this.browser.tab.refusedData;
    return [...urls].some((url) => insideBoundary(this.lease.site.domains, new URL(url)));
  }

  beginStep(): void {
    this.blocked = this.stopped = undefined;
  }

  /** Loads a URL and waits for it to settle. A redirect that the guard stops is noted, not thrown: it may be a wall. */
  async goto(url: URL): Promise<void> {
    const { site } = this.lease;
    await this.#access.pace.take(site);
    this.beginStep();
    const { tab } = this.browser;
    try {
      await tab.goto(url);
    } catch (error) {
      if (!this.blocked || error !== this.blocked.refusal) throw error;
      this.stopped = this.blocked.refusal;
      return;
    }
    await tab.settle();
    const pauseMs = this.#access.pace.heed(site, tab.status, tab.headers['retry-after']);
    if (pauseMs !== undefined) throw askedToPause(site, pauseMs);
  }

  /** @param asked The URL that was asked for, if the page was not reached by an action. */
  async look(asked?: URL): Promise<Look> {
    const { loginForm, signInLink, signOutLink, challenge } = await inspectPage(this.browser);
    const { url, status } = this.browser.tab;
    const place = placeOf(this.blocked?.url ?? new URL(url));
    const moved = asked !== undefined && url.startsWith('http') && place !== placeOf(asked);
    const blocked = this.blocked !== undefined;
    const { dataRefused } = this;
    return { status, place, moved, blocked, loginForm, signInLink, signOutLink, challenge, dataRefused, textLength: 0 };
  }

  /** The site's part of the browser's state. The redactor learns all of it first. */
  async capture(): Promise<SessionState> {
    const state = await this.browser.state();
    this.lease.redactor.addSession(state);
    return ownPart(this.lease.site, state).state;
  }

  /** Writes back a state that was captured while signed in. */
  save(mine: SessionState): Promise<void> {
    const { given } = this;
    if (!given) return Promise.resolve();
    this.given = { ...given, state: mine };
    return this.lease.slot.traffic.defer(this.lease.slot.writeBack(given, mine));
  }

  /** Takes in the cookies that fetches and other browsers have been given since. */
  async catchUp(): Promise<void> {
    const { given } = this;
    const latest = this.lease.slot.current;
    if (!given || !latest) return;
    const theirs = { ...given.state, cookies: latest.state.cookies };
    if (mergeSessions(given.state, theirs, given.state) === given.state) return;
    const mine = { ...given.state, cookies: await this.browser.cookies() };
    await this.browser.replaceCookies(mergeSessions(given.state, theirs, mine).cookies);
    this.given = { ...latest, state: theirs };
  }

  /** Switches to a session that someone else has signed in to. Storage cannot be swapped under a live page. */
  async adopt(session: HeldSession): Promise<void> {
    const sameStorage = isDeepStrictEqual(session.state.origins, this.given?.state.origins ?? []);
    this.given = session;
    if (sameStorage) return this.browser.replaceCookies(session.state.cookies);
    await this.browser.close();
    await this.#launch(session.state);
  }

  /** Starts again with the cookies alone, which may vouch for this device. */
  async forgetStorage(): Promise<void> {
    const state = { ...this.given?.state, cookies: await this.browser.cookies(), origins: [] };
    await this.browser.close();
    await this.#launch(state);
  }

  /** Moves the browser, as it stands, to a new page. This one gets a blank browser, and never sees the other again. */
  async handOver(): Promise<SitePage> {
    const heir = new SitePage(this.#access, this.lease, this.reach);
    heir.browser = this.browser;
    heir.#keeper = this.#keeper;
    await this.#launch(this.given?.state ?? EMPTY_SESSION);
    heir.#keeper.page = heir;
    return heir;
  }

  /** A site that took the login by HTTP Basic asks every new browser for it again. */
  answerBasicChallenges(): void {
    this.browser.onChallenge = ({ url }) => {
      const { login } = this.lease;
      if (!login?.basic || login.rejected || login.pinnedOrigin !== url.origin) return undefined;
      return { username: login.username ?? '', password: login.password.reveal() };
    };
  }

  async #launch(state: SessionState): Promise<void> {
    const keeper: { page: SitePage } = { page: this };
    this.browser = await this.#access.browsers.open({
      state,
      judge: (request) => keeper.page.#judge(request),
      dial: (target) => this.#access.dialer.dial(target, namesTarget(keeper.page.reach, target)),
    });
    this.#keeper = keeper;
    this.answerBasicChallenges();
  }

  #judge(request: OutgoingRequest): KeyporterError | undefined {
    const refusal = judgeRequest(this.reach, request);
    if (refusal && request.kind === 'page') this.blocked = { url: request.url, refusal };
    return refusal;
  }
}
