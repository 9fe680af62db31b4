import { isDeepStrictEqual } from 'node:util';
import type { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION, type PageSigns, type SessionState } from '../../contract/session.ts';
import type { OutgoingRequest } from '../../contract/traffic.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Dialer } from '../../core/net/dialer.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { ProviderOrigins } from '../../core/policy/password.ts';
import { judgeRequest, namesTarget, type Reach } from '../../core/policy/reach.ts';
import { mergeSessions } from '../../core/session/merge.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import { basicLoginFor } from '../../core/sites/logins.ts';
import { ownPart, wholeSite } from '../../core/sites/reach.ts';
import type { BrowserPool } from '../chromium/pool.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import { askedToPause, type Pace } from '../fetch/pace.ts';
import { inspectPage } from '../sign-in/inspect.ts';
import { placeOf } from '../walls/judge.ts';
import { trafficOf } from './traffic.ts';

export interface PageParts {
  browsers: BrowserPool;
  dialer: Dialer;
  pace: Pace;
  providers: ProviderOrigins;
}

/** What a page is open for. Where it may go follows from this and from its lease, and from nothing else. */
type Purpose = 'agent' | 'probe' | 'sign-in';

/** A browser that holds one lease's session and goes only where that lease may. */
export class SitePage {
  browser!: SiteBrowser;
  /** The stored session as this browser last knew it. */
  given: StoredSession | undefined;
  /** Why the guard stopped a page from loading, since the last `beginStep`. */
  blocked: { url: URL; refusal: KeyporterError } | undefined;
  /** The same, if that kept `goto` from loading anything. */
  stopped: KeyporterError | undefined;
  readonly #parts: PageParts;
  #lease: Lease;
  #purpose: Purpose;
  /** The browser's guard asks whichever page has the browser now. */
  #keeper: { page: SitePage } = { page: this };

  private constructor(parts: PageParts, lease: Lease, purpose: Purpose) {
    this.#parts = parts;
    this.#lease = lease;
    this.#purpose = purpose;
    this.given = lease.session.current;
  }

  /** @param state Instead of the stored session: one that is being tried, or none for a sign-in. */
  static async open(parts: PageParts, lease: Lease, purpose: Purpose, state?: SessionState): Promise<SitePage> {
    const page = new SitePage(parts, lease, purpose);
    await page.#launch(state ?? page.given?.state ?? EMPTY_SESSION);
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

  get lease(): Lease {
    return this.#lease;
  }

  /** The origins outside the boundary that a sign-in may visit. */
  get signInOrigins(): string[] {
    const { site, login } = this.#lease;
    return [...site.signInOrigins, ...(login?.provider ? this.#parts.providers[login.provider] : [])];
  }

  /** Goes on under a later lease on the same site. */
  continueUnder(lease: Lease): void {
    if (lease.site.id !== this.#lease.site.id) throw new Error('A page cannot change its site.');
    this.#lease = lease;
  }

  /** Lets the page go where a sign-in may, for as long as that lasts. */
  async whileSigningIn<T>(signIn: () => Promise<T>): Promise<T> {
    const purpose = this.#purpose;
    this.#purpose = 'sign-in';
    try {
      return await signIn();
    } finally {
      this.#purpose = purpose;
      this.beginStep();
      this.#answerBasicChallenges();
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
    await this.#parts.pace.take(site);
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
    const pauseMs = this.#parts.pace.heed(site, tab.status, tab.headers['retry-after']);
    if (pauseMs !== undefined) throw askedToPause(site, pauseMs);
  }

  /** @param asked The URL that was asked for, if the page was not reached by an action. */
  async signs(asked?: URL): Promise<PageSigns> {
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
    return trafficOf(this.lease).defer(this.lease.session.writeBack(given, mine));
  }

  /** Takes in the cookies that fetches and other browsers have been given since. */
  async catchUp(): Promise<void> {
    const { given } = this;
    const latest = this.lease.session.current;
    if (!given || !latest) return;
    const theirs = { ...given.state, cookies: latest.state.cookies };
    if (mergeSessions(given.state, theirs, given.state) === given.state) return;
    const mine = { ...given.state, cookies: await this.browser.cookies() };
    await this.browser.replaceCookies(mergeSessions(given.state, theirs, mine).cookies);
    this.given = { ...latest, state: theirs };
  }

  /** Switches to a session that someone else has signed in to. Storage cannot be swapped under a live page. */
  async adopt(session: StoredSession): Promise<void> {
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

  /** Moves the browser, as it stands, to a page for signing in by hand. This one gets a blank browser, and never sees the other again. */
  async handOver(): Promise<SitePage> {
    const heir = new SitePage(this.#parts, this.lease, 'sign-in');
    heir.browser = this.browser;
    heir.#keeper = this.#keeper;
    await this.#launch(this.given?.state ?? EMPTY_SESSION);
    heir.#keeper.page = heir;
    return heir;
  }

  /** A site that took the login by HTTP Basic asks every new browser for it again. */
  #answerBasicChallenges(): void {
    this.browser.onChallenge = ({ url }) => basicLoginFor(this.lease.login, url);
  }

  #reach(): Reach {
    if (this.#purpose === 'agent') return this.#lease.reach;
    return wholeSite(this.#lease.site, this.#purpose === 'sign-in' ? this.signInOrigins : []);
  }

  async #launch(state: SessionState): Promise<void> {
    const keeper: { page: SitePage } = { page: this };
    this.browser = await this.#parts.browsers.open({
      state,
      judge: (request) => keeper.page.#judge(request),
      dial: (target) => this.#parts.dialer.dial(target, namesTarget(keeper.page.#reach(), target)),
    });
    this.#keeper = keeper;
    this.#answerBasicChallenges();
  }

  #judge(request: OutgoingRequest): KeyporterError | undefined {
    const refusal = judgeRequest(this.#reach(), request);
    if (refusal && request.kind === 'page') this.blocked = { url: request.url, refusal };
    return refusal;
  }
}
