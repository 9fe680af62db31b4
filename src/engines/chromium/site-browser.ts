import type { SessionState, StoredCookie } from '../../contract/session.ts';
import type { RequestJudge } from '../../contract/traffic.ts';
import type { Dial } from '../../core/net/dialer.ts';
import { DialProxy } from '../../core/net/proxy.ts';
import type { Chromium } from './chromium.ts';
import { CookieStore } from './cookies.ts';
import { type DialogHandler, declineDialog } from './dialogs.ts';
import { type Download, Downloads } from './downloads.ts';
import type { Exchange } from './exchanges.ts';
import { browserClosed, browserCrashed } from './failures.ts';
import { type Frame, pageScript, warmUps } from './frame.ts';
import { type ChallengeHandler, Guard, type Hold, type Refusal } from './guard.ts';
import samplePagesSource from './page/sample-pages.ts?script';
import type { SecretGuard } from './secret-guard.ts';
import { SiteStorage } from './storage.ts';
import type { Tab } from './tab.ts';
import { Tabs } from './tabs.ts';
import { type FileChooser, Targets } from './targets.ts';

export interface SiteRules {
  state: SessionState;
  judge: RequestJudge;
  dial: Dial;
}

const samplePages = pageScript<typeof import('./page/sample-pages.ts')>(samplePagesSource);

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
  readonly #tabs = new Tabs(() => void this.close());
  readonly #closing = new AbortController();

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
      await browser.#openTab();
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
    this.#downloads = new Downloads(chromium, id, (frameId) => this.tabs.find((tab) => tab.tree.get(frameId)));
    this.#targets = new Targets(
      {
        guard,
        timeoutMs: chromium.timeoutMs,
        onDialog: (dialog) => this.onDialog(dialog),
        tabs: this.#tabs,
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

  /** Takes the cost of a first page now, while nobody waits. */
  async warmUp(): Promise<void> {
    const { mainFrame } = this.tab;
    for (const sample of ['signIn', 'table'] as const) {
      await mainFrame.call(samplePages, 'show', sample);
      for (const warmUp of warmUps) await warmUp(mainFrame);
    }
    await mainFrame.call(samplePages, 'show', 'nothing');
  }

  /** The pool calls this once, as it hands the browser out. */
  async start({ state, judge, dial }: SiteRules): Promise<void> {
    await Promise.all([
      this.#cookies.set(state.cookies),
      this.#targets.setUserAgent(state.userAgent ?? this.#chromium.userAgent),
      this.#storage.restore(this.tab, state.origins),
    ]);
    this.#guard.rules = { judge, dial: this.#chromium.authorities?.around(dial) ?? dial };
  }

  /** The current tab. A popup never becomes current by itself; when the current tab closes, its opener does. */
  get tab(): Tab {
    return this.#tabs.current;
  }

  /** Oldest first. */
  get tabs(): Tab[] {
    return this.#tabs.all();
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Answers HTTP Basic challenges. Without one they are cancelled at once, and the 401 page shows. */
  set onChallenge(handler: ChallengeHandler | undefined) {
    this.#guard.onChallenge = handler;
  }

  switchTo(tab: Tab): void {
    this.#tabs.switchTo(tab);
  }

  /** Cookies, and the storage of every origin that was restored or visited. */
  async state(): Promise<SessionState> {
    const origins = await this.#storage.capture(
      () => [this.tab, ...this.tabs],
      () => this.#openTab({ offline: true }),
    );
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
    return this.#tabs.popups.take().filter((tab) => !tab.closed);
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
    this.#tabs.end(this.#closing.signal.reason);
    await this.#chromium.root
      .send('Target.disposeBrowserContext', { browserContextId: this.#id })
      .catch(() => undefined);
    await this.#downloads.close().catch(() => undefined);
  }

  async #openTab({ offline = false } = {}): Promise<Tab> {
    this.#closing.signal.throwIfAborted();
    const request = { url: 'about:blank', browserContextId: this.#id };
    const { targetId } = await this.#chromium.root.send('Target.createTarget', request);
    const tab = this.#tabs.get(targetId);
    if (!tab) throw browserCrashed();
    tab.offline = offline;
    await this.#targets.prepared(tab);
    return tab;
  }

  #addDocument(frame: Frame, tab: Tab): void {
    if (tab.offline) return;
    this.#storage.noteDocument(frame);
    this.#guard.noteNavigation(frame.id, frame.origin);
  }
}
