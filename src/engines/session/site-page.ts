import type { KeyporterError } from '../../contract/errors.ts';
import type { PageSigns, SessionState } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Dialer } from '../../core/net/dialer.ts';
import type { HttpReply } from '../../core/net/http.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { ProviderOrigins } from '../../core/policy/password.ts';
import { namesTarget } from '../../core/policy/reach.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import { basicLoginFor } from '../../core/sites/logins.ts';
import { ownPart } from '../../core/sites/reach.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Need, Tenant } from '../chromium/places.ts';
import type { BrowserPool } from '../chromium/pool.ts';
import type { SiteBrowser, WindowRules } from '../chromium/site-browser.ts';
import { askedToPause, type Pace } from '../fetch/pace.ts';
import { inspectPage } from '../sign-in/inspect.ts';
import type { Push } from '../sign-in/task.ts';
import { placeOf } from '../walls/judge.ts';
import { isActionLink } from '../writes/links.ts';
import { answerOf } from './kept-files.ts';
import type { LivingSession } from './living.ts';
import type { LivingSessions } from './living-sessions.ts';
import { PageReach } from './page-reach.ts';
import { withinBudget } from './session-browser.ts';
import { WriteGate } from './write-gate.ts';
import type { GatedPage, WriteParts } from './write-parts.ts';

export interface PageParts extends WriteParts {
  browsers: BrowserPool;
  living: LivingSessions;
  dialer: Dialer;
  pace: Pace;
  providers: ProviderOrigins;
}

const BROWSER_GONE = 'its browser was closed';

/** A window that goes only where its lease may. It is in the session's own browser, unless it was opened apart. */
export class SitePage implements Tenant, GatedPage {
  browser!: SiteBrowser;
  /** What the page is open for. Where it may go follows from this and from its lease, and from nothing else. */
  need: Need;
  /** The session under which the page was loaded. */
  generation: string | undefined;
  /** Why the guard stopped a page, if that kept `goto` from loading anything. */
  stopped: KeyporterError | undefined;
  /** The notification that the page's last sign-in ended on. */
  awaitedPush: Push | undefined;
  /** Something was entered in the page, and has not been sent. */
  hasEntries = false;
  readonly gate: WriteGate;
  readonly reach: PageReach;
  /** Whether the page that `goto` loaded came to rest in time. */
  isAtRest = true;
  readonly #parts: PageParts;
  #living: LivingSession | undefined;
  #lease: Lease;
  #idleSince: number | undefined;
  /** The page that has this one's window now. */
  #heir: SitePage | undefined;

  private constructor(parts: PageParts, lease: Lease, need: Need) {
    this.#parts = parts;
    this.#lease = lease;
    this.need = need;
    this.generation = lease.session.current?.generation;
    this.reach = new PageReach(this, parts.providers, () => {
      const signer = this.#living?.browser?.signer;
      return signer !== undefined && signer !== this.browser;
    });
    this.gate = new WriteGate(parts, this, {
      access: (isUnrelated) => this.reach.access(isUnrelated),
      isProbing: () => this.need === 'gateway' && !this.reach.isSigningIn,
      judge: (request) => this.reach.judge(request),
      isFetch: need === 'read',
    });
  }

  static async open(parts: PageParts, lease: Lease, need: Need): Promise<SitePage> {
    const page = new SitePage(parts, lease, need);
    page.#living = parts.living.of(lease);
    // A run's browser learns them with each call.
    if (need === 'read') await page.gate.learnKinds();
    return page.#start(await page.#living.openWindow(lease, page, page.#rules()));
  }

  /** A page in a browser of its own, for a state that is not the session's: one that is being tried, or a person's. */
  static async apart(parts: PageParts, lease: Lease, need: Need, state: SessionState): Promise<SitePage> {
    const page = new SitePage(parts, lease, need);
    return page.#start(await parts.browsers.open({ state, ...page.#rules() }, page));
  }

  /** Opens a page for one piece of work. */
  static async during<T>(opening: Promise<SitePage>, work: (page: SitePage) => Promise<T>): Promise<T> {
    const page = await opening;
    try {
      return await work(page);
    } finally {
      void page.close();
    }
  }

  get lease(): Lease {
    return this.#lease;
  }

  get owner(): string {
    const { agent, memberId } = this.#lease.caller;
    return `${agent?.id ?? memberId}`;
  }

  get idleMs(): number {
    return this.#idleSince === undefined ? 0 : performance.now() - this.#idleSince;
  }

  get hasDraft(): boolean {
    return this.hasEntries || this.gate.held.waiting.length > 0;
  }

  get closed(): boolean {
    return this.#heir !== undefined || this.browser.closed;
  }

  /** The site's databases were stored in part, so the page may lack what only the browser had. */
  get lacksRecords(): boolean {
    return this.#living?.browser?.lacksRecords ?? false;
  }

  /** Why the guard stopped a page from loading, since the last `beginStep`. */
  get blocked(): PageReach['blocked'] {
    return this.reach.blocked;
  }

  /** An application whose token has lapsed may go on looking signed in, and only its calls for data tell. */
  get dataRefused(): boolean {
    const { urls } = this.browser.tab.refusedData;
    return [...urls].some((url) => insideBoundary(this.lease.site.domains, new URL(url)));
  }

  /** Goes on under a later lease on the same site. */
  continueUnder(lease: Lease): void {
    if (lease.site.id !== this.#lease.site.id) throw new Error('A page cannot change its site.');
    this.#lease = lease;
  }

  /** The page is not idle while this lasts. */
  async busyWith<T>(call: () => Promise<T>): Promise<T> {
    this.#idleSince = undefined;
    try {
      return await call();
    } finally {
      this.#idleSince = performance.now();
    }
  }

  /** Takes the session's turn for a load or for steps. The work ends with `capture`, so that the next has its tokens. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const { browser } = this;
    const caughtUp = async (): Promise<T> => {
      const { mainFrame } = browser.tab;
      await browser.storage.catchUp(browser.tab);
      const [had, generation] = [mainFrame.documentId, this.lease.session.current?.generation];
      const value = await work();
      if (mainFrame.documentId !== had) this.generation = generation;
      return value;
    };
    return this.#living?.load('browser', caughtUp) ?? work();
  }

  /** Takes the session's turn for what no call has asked for. */
  inBackground<T>(work: () => Promise<T>): Promise<T> {
    return this.#living?.load('browser', work) ?? work();
  }

  noteBlocked(url: URL, refusal: KeyporterError): void {
    this.reach.blocked = { url, refusal };
  }

  /** Makes what `signIn` stores the session of this page's browser. No other load runs meanwhile. */
  async replaceSession(signIn: () => Promise<StoredSession>): Promise<StoredSession> {
    const stored = await (this.#living?.signIn(this.browser, signIn) ?? signIn());
    this.generation = stored.generation;
    return stored;
  }

  /** Lets the page go where a sign-in may, for as long as that lasts. It loads pictures too: one may be a CAPTCHA. */
  async whileSigningIn<T>(signIn: (lacksPictures: boolean) => Promise<T>): Promise<T> {
    const { guard } = this.browser;
    const skipped = guard.textOnly?.skipped ?? 0;
    guard.textOnly = undefined;
    const wasSigningIn = this.reach.isSigningIn;
    this.reach.isSigningIn = true;
    try {
      return await signIn(skipped > 0);
    } finally {
      this.reach.isSigningIn = wasSigningIn;
      this.beginStep();
      this.#answerBasicChallenges();
    }
  }

  /** Why the agent may not see the page that was just opened: it never loaded, or signing in ended off limits. */
  offLimits(): KeyporterError | undefined {
    const { url } = this.browser.tab;
    if (this.stopped || !url.startsWith('http')) return this.stopped;
    return this.reach.judge({ url: new URL(url), method: 'GET', kind: 'page', redirected: false });
  }

  beginStep(): void {
    this.reach.blocked = this.stopped = undefined;
  }

  /**
   * Loads a URL and waits for it to settle. A redirect that the guard stops is noted, not thrown: it may be a wall.
   *
   * @param reply What a GET of the URL has just brought. The site is not asked twice, since a page may show itself once.
   */
  async goto(url: URL, reply?: HttpReply): Promise<void> {
    const { site, session } = this.lease;
    if (!reply) await this.#parts.pace.take(site);
    await this.#living?.untilAnswered([this.browser]);
    this.generation = session.current?.generation;
    // A link that does something must not be loaded twice.
    const files = isActionLink(url) ? undefined : this.#living?.browser?.files;
    const load = (again: boolean): Promise<void> => {
      this.browser.guard.page = reply && { url: url.href.replace(/#.*/s, ''), answer: answerOf(reply) };
      return this.#load(url, again);
    };
    await (files?.during(this.browser, load) ?? load(false));
    if (this.stopped) return;
    const { tab } = this.browser;
    const pauseMs = this.#parts.pace.heed(site, tab.status, tab.headers['retry-after']);
    if (pauseMs !== undefined) throw askedToPause(site, pauseMs);
  }

  /** @param asked The URL that was asked for, if the page was not reached by an action. */
  async signs(asked?: URL): Promise<PageSigns> {
    const facts = await inspectPage(this.browser, this.reach.signInOrigins);
    const { url, status } = this.browser.tab;
    const place = placeOf(this.blocked?.url ?? new URL(url));
    const moved = asked !== undefined && url.startsWith('http') && place !== placeOf(asked);
    const blocked = this.blocked !== undefined;
    const { dataRefused } = this;
    return { status, place, moved, blocked, ...facts, dataRefused, textLength: 0 };
  }

  /** Gives the session what the page has changed, and the redactor its secrets. */
  async capture(): Promise<void> {
    const living = this.#living?.browser;
    if (living?.context.windows.includes(this.browser)) await living.capture(this.browser);
    else await this.state();
  }

  /** The site's part of the browser's state, which is left with no other. The redactor learns all of it first. */
  async state(): Promise<SessionState> {
    const whole = await this.browser.state();
    this.lease.redactor.addSession(whole);
    const { state } = ownPart(this.lease.site, whole);
    // Agents never browse with a sign-in provider's cookies (promise 4).
    if (state !== whole) await this.browser.keepOnly(whole, state);
    return { ...state, origins: withinBudget(state.origins) };
  }

  /** Moves the browser, as it stands, to a page for signing in by hand. Neither this page nor the session sees it again. */
  handOver(): SitePage {
    const heir = new SitePage(this.#parts, this.lease, 'person');
    heir.browser = this.browser;
    heir.reach.federation = this.reach.federation;
    this.#living?.leaveTo(this.browser);
    this.#heir = heir;
    this.need = 'person';
    this.gate.held.withdrawAll('a person had to sign in');
    return heir;
  }

  async close(): Promise<void> {
    this.gate.held.withdrawAll(BROWSER_GONE);
    if (!this.#heir) await this.browser.close();
  }

  /** @param again The tab has just loaded it, so it is left first: a URL with a fragment would load nothing. */
  async #load(url: URL, again: boolean): Promise<void> {
    const { tab } = this.browser;
    this.beginStep();
    if (again) await tab.blank();
    if (this.need === 'run' && !this.reach.isSigningIn) this.gate.noteOpening(url);
    const earlier = tab.failure;
    try {
      await tab.goto(url);
    } catch (error) {
      const unsent = await this.gate.receipts.takeFailure(({ request }) => request.kind === 'page');
      if (!this.blocked || error !== this.blocked.refusal) throw unsent ?? error;
      this.stopped = unsent ?? this.blocked.refusal;
      return;
    }
    if (tab.dialogs.open?.type === 'beforeunload') throw unsavedChanges();
    this.isAtRest = await tab.settle();
    this.gate.noteAtRest();
    if (tab.outage && tab.outage !== earlier) throw tab.outage;
  }

  #start(browser: SiteBrowser): this {
    this.browser = browser;
    void browser.whenClosed.then(() => this.gate.held.withdrawAll(BROWSER_GONE));
    if (this.need === 'read' || this.need === 'gateway') browser.guard.textOnly = { skipped: 0 };
    this.#answerBasicChallenges();
    return this;
  }

  /** A site that took the login by HTTP Basic asks every new browser for it again. */
  #answerBasicChallenges(): void {
    if (!this.#heir) this.browser.onChallenge = ({ url }) => basicLoginFor(this.lease.login, url);
  }

  #rules(): WindowRules {
    return {
      checkpoint: this.gate,
      judge: (request) => (this.#heir ?? this).reach.judge(request),
      dial: (target) => this.#parts.dialer.dial(target, namesTarget((this.#heir ?? this).reach.current, target)),
    };
  }
}

function unsavedChanges(): KeyporterError {
  return actionFailed(
    'The open page warns of unsaved changes, so it was not left. Use the step accept to leave it, or dismiss to stay.',
  );
}
