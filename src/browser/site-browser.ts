import type { SessionState, StoredCookie } from '../contract/session.ts';
import type { RequestJudge } from '../contract/traffic.ts';
import type { Dial } from '../net/dialer.ts';
import { DialProxy } from '../net/proxy.ts';
import type { Chromium } from './chromium.ts';
import { CookieStore } from './cookies.ts';
import { type DialogHandler, declineDialog } from './dialogs.ts';
import { type Download, Downloads } from './downloads.ts';
import type { Exchange } from './exchanges.ts';
import { browserClosed, browserCrashed } from './failures.ts';
import type { Frame } from './frame.ts';
import { type ChallengeHandler, Guard, type Hold, type Refusal } from './guard.ts';
import { Recent } from './recent.ts';
import type { SecretGuard } from './secret-guard.ts';
import { SiteStorage } from './storage.ts';
import type { Tab } from './tab.ts';
import { type FileChooser, Targets } from './targets.ts';

export interface SiteRules {
  state: SessionState;
  judge: RequestJudge;
  dial: Dial;
}

const MAX_TABS = 20;

/** One isolated browser context for one site, with everything that it sends under guard. */
export class SiteBrowser {
  /** By default alerts are accepted, and confirms and prompts dismissed. */
  onDialog: DialogHandler = declineDialog;
  /** Resolves when this browser has been closed or has crashed. */
  readonly whenClosed: Promise<void>;
  readonly #chromium: Chromium;
  readonly #id: string;
  readonly #guard: Guard;
  readonly #targets: Targets;
  readonly #cookies: CookieStore;
  readonly #downloads: Downloads;
  readonly #storage = new SiteStorage();
  readonly #popups = new Recent<Tab>();
  readonly #closing = new AbortController();
  #tab!: Tab;

  /** Makes a context with one blank tab. It can reach nothing until `start`. */
  static async create(chromium: Chromium): Promise<SiteBrowser> {
    const guard = new Guard();
    const identity = chromium.authorities?.identity;
    const [web, webSockets] = await Promise.all([
      DialProxy.start((target) => guard.connect(target, false), identity),
      DialProxy.start((target) => guard.connect(target, true), identity),
    ]);
    const closeProxies = (): void => {
      web.close();
      webSockets.close();
    };
    try {
      const { browserContextId } = await chromium.root.send('Target.createBrowserContext', {
        // Chromium sends WebSockets, and only them, to the `socks` entry.
        proxyServer: `http=${web.url};https=${web.url};socks=${webSockets.url}`,
        proxyBypassList: '<-loopback>',
      });
      const browser = new SiteBrowser(chromium, browserContextId, guard, closeProxies);
      browser.#tab = await browser.#openTab();
      return browser;
    } catch (error) {
      closeProxies();
      throw error;
    }
  }

  private constructor(chromium: Chromium, id: string, guard: Guard, closeProxies: () => void) {
    this.#chromium = chromium;
    this.#id = id;
    this.#guard = guard;
    this.#cookies = new CookieStore(chromium.root, id);
    this.#downloads = new Downloads(chromium, id, (frameId) => this.#tabAwaiting(frameId));
    this.#targets = new Targets(
      {
        guard,
        timeoutMs: chromium.timeoutMs,
        onDialog: (dialog) => this.onDialog(dialog),
        onTab: (tab) => this.#addTab(tab),
        onLeaving: (origin, items) => this.#storage.noteSessionStorage(origin, items),
        onDocument: (frame, tab) => this.#addDocument(frame, tab),
      },
      chromium.userAgent,
    );
    chromium.contexts.set(id, (session, target) => this.#targets.adopt(session, target));
    const stopListening = chromium.root.onEnd(() => this.#closing.abort(browserCrashed()));
    this.whenClosed = new Promise((resolve) => {
      this.#closing.signal.addEventListener('abort', () => {
        stopListening();
        closeProxies();
        resolve(this.#dispose());
      });
    });
  }

  /** The pool calls this once, as it hands the browser out. */
  async start({ state, judge, dial }: SiteRules): Promise<void> {
    await Promise.all([
      this.#cookies.set(state.cookies),
      this.#targets.setUserAgent(state.userAgent ?? this.#chromium.userAgent),
      this.#storage.restore(this.#tab, state.origins),
    ]);
    this.#guard.rules = { judge, dial: this.#chromium.authorities?.around(dial) ?? dial };
  }

  /** The current tab. A popup never becomes current by itself; when the current tab closes, its opener does. */
  get tab(): Tab {
    return this.#tab;
  }

  /** Oldest first. */
  get tabs(): Tab[] {
    return [...this.#targets.tabs.values()].filter((tab) => !tab.offline);
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Answers HTTP Basic challenges. Without one they are cancelled at once, and the 401 page shows. */
  set onChallenge(handler: ChallengeHandler | undefined) {
    this.#guard.onChallenge = handler;
  }

  switchTo(tab: Tab): void {
    this.#tab = tab;
    tab.session.post('Page.bringToFront');
  }

  /** Cookies, and the storage of every origin that was restored or visited. */
  async state(): Promise<SessionState> {
    const origins = await this.#storage.capture([this.#tab, ...this.tabs], () => this.#openTab({ offline: true }));
    return { cookies: await this.cookies(), origins, userAgent: this.#targets.userAgent };
  }

  async cookies(): Promise<StoredCookie[]> {
    this.#closing.signal.throwIfAborted();
    return this.#cookies.all();
  }

  /** Adds or overwrites these cookies. One that has expired is deleted. */
  setCookies(cookies: readonly StoredCookie[]): Promise<void> {
    return this.#cookies.set(cookies);
  }

  /** Leaves exactly these cookies. */
  replaceCookies(cookies: readonly StoredCookie[]): Promise<void> {
    return this.#cookies.replace(cookies);
  }

  /**
   * Blocks and records whatever would carry a password to a URL that is not allowed, and closes every WebSocket to
   * such a place. Returns the function that ends this.
   */
  guardSecret(secret: SecretGuard): () => void {
    return this.#guard.guardSecret(secret);
  }

  /** Blocks and reports the navigations of every frame until it is released. */
  hold(): Hold {
    return this.#guard.hold();
  }

  takeRefusals(): Refusal[] {
    return this.#guard.refusals.take();
  }

  /** The latest requests for documents and data, oldest first. An unanswered one gets its status later. */
  takeExchanges(): Exchange[] {
    return this.#guard.exchanges.recent.take();
  }

  /** The tabs that pages have opened and that are still open. The opener's `settle` waits for them. */
  takePopups(): Tab[] {
    return this.#popups.take().filter((tab) => !tab.closed);
  }

  takeDownloads(): Download[] {
    return this.#downloads.take();
  }

  takeFileChoosers(): FileChooser[] {
    return this.#targets.fileChoosers.take();
  }

  /** The origins whose passkey prompts were cancelled. */
  takePasskeyPrompts(): string[] {
    return this.#targets.passkeyPrompts.take();
  }

  /** Cuts the network and fails the calls under way at once. */
  close(): Promise<void> {
    this.#closing.abort(browserClosed());
    return this.whenClosed;
  }

  async #dispose(): Promise<void> {
    this.#chromium.contexts.delete(this.#id);
    for (const tab of this.#targets.tabs.values()) tab.session.end(this.#closing.signal.reason);
    await this.#chromium.root
      .send('Target.disposeBrowserContext', { browserContextId: this.#id })
      .catch(() => undefined);
    await this.#downloads.close().catch(() => undefined);
  }

  async #openTab({ offline = false } = {}): Promise<Tab> {
    this.#closing.signal.throwIfAborted();
    const request = { url: 'about:blank', browserContextId: this.#id };
    const { targetId } = await this.#chromium.root.send('Target.createTarget', request);
    const tab = this.#targets.tabs.get(targetId);
    if (!tab) throw browserCrashed();
    tab.offline = offline;
    await this.#targets.prepared(tab);
    return tab;
  }

  #addTab(tab: Tab): void {
    tab.session.onEnd(() => tab === this.#tab && !this.closed && this.#leave(tab));
    if (this.#targets.tabs.size > MAX_TABS) return void tab.close();
    if (tab.opener) void this.#followPopup(tab, tab.opener);
  }

  /** A popup that was refused, or that only brought a download, has nothing to show and is closed. */
  async #followPopup(popup: Tab, opener: Tab): Promise<void> {
    this.#popups.add(popup);
    opener.activity.begin(popup.id, this.#chromium.timeoutMs);
    opener.activity.end('popup');
    popup.activity.expect(popup.id);
    await this.#targets.prepared(popup);
    await popup.settle().catch(() => undefined);
    if (popup.stillborn) await popup.close();
    opener.activity.end(popup.id);
  }

  #leave(closed: Tab): void {
    const next = closed.opener && !closed.opener.closed ? closed.opener : this.tabs.at(-1);
    if (next) this.switchTo(next);
    else void this.close();
  }

  #addDocument(frame: Frame, tab: Tab): void {
    if (tab.offline) return;
    this.#storage.noteDocument(frame);
    this.#guard.noteNavigation(frame.id, frame.origin);
  }

  #tabAwaiting(frameId: string): Tab | undefined {
    return this.tabs.find((tab) => tab.tree.get(frameId));
  }
}
