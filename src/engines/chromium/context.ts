import type { Protocol } from 'devtools-protocol';
import type { SessionState } from '../../contract/session.ts';
import type { CdpSession } from './cdp.ts';
import type { Chromium } from './chromium.ts';
import { CookieStore } from './cookies.ts';
import { DialProxy } from './dial-proxy.ts';
import { allowDownloads } from './downloads.ts';
import { browserClosed, browserCrashed, unlessFails } from './failures.ts';
import { Outlet } from './outlet.ts';
import { SharedWorkers } from './shared-workers.ts';
import { type Attached, type LeftTab, SiteBrowser, type WindowHost, type WindowRules } from './site-browser.ts';
import { SiteStorage } from './site-storage.ts';

/** Whoever keeps a context's state elsewhere too. */
export interface ContextKeeper {
  /** A window, or else a worker, may have changed them. */
  noteChange(what: 'cookies' | 'storage', window?: SiteBrowser): void;
  /** The last look at a window that is closing. It can send nothing any more. */
  beforeEnd(window: SiteBrowser): Promise<void>;
}

/** A closing window gets this long for its last look, and as long again to be blanked, as its page may hang. */
const CLOSING_MS = 1200;

/** One cookie jar, one storage and one cache, isolated from all others, and the windows that share them. */
export class BrowserContext implements WindowHost {
  readonly id: string;
  readonly chromium: Chromium;
  readonly outlet: Outlet;
  readonly cookies: CookieStore;
  readonly storage = new SiteStorage();
  /** Resolves when the context has been closed or has crashed, and is gone. */
  readonly whenClosed: Promise<void>;
  /** Without one, the context has one window and ends with it. */
  keeper: ContextKeeper | undefined;
  #userAgent: string;
  readonly #all = new Set<SiteBrowser>();
  readonly #handedOut = new Set<SiteBrowser>();
  /** A blank window for the next caller. That of a closed one is ready soonest, and warm. */
  #spare: Promise<SiteBrowser | undefined> | undefined;
  readonly #workers: SharedWorkers;
  #hasServiceWorker = false;
  /** Chromium announces a tab before it answers the command that asked for it. */
  readonly #unclaimed = new Map<string, Attached>();
  #attaching = 0;
  readonly #closing = new AbortController();

  /** Makes a context with a spare window. It reaches nothing until a window is open. */
  static async create(chromium: Chromium): Promise<BrowserContext> {
    const outlet = new Outlet();
    const identity = chromium.authorities?.identity;
    const [web, webSockets] = await Promise.all([
      DialProxy.start((target) => outlet.connect(target, false), identity),
      DialProxy.start((target) => outlet.connect(target, true), identity),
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
      const context = new BrowserContext(chromium, browserContextId, outlet, closeProxies);
      await context.#withSpare(async () => undefined);
      return context;
    } catch (error) {
      closeProxies();
      throw error;
    }
  }

  private constructor(chromium: Chromium, id: string, outlet: Outlet, closeProxies: () => void) {
    this.chromium = chromium;
    this.id = id;
    this.outlet = outlet;
    this.cookies = new CookieStore(chromium.root, id, this.#closing.signal);
    this.#userAgent = chromium.userAgent;
    this.#workers = new SharedWorkers(
      this,
      () => this.windows,
      () => this.keeper?.noteChange('cookies'),
    );
    chromium.contexts.set(id, (...attached) => this.#adopt(...attached));
    const removeDownloads = allowDownloads(chromium, id);
    const stopListening = chromium.root.onEnd(() => this.#closing.abort(browserCrashed()));
    this.whenClosed = new Promise((resolve) => {
      this.#closing.signal.addEventListener('abort', () => {
        stopListening();
        closeProxies();
        chromium.contexts.delete(id);
        const disposed = chromium.root.send('Target.disposeBrowserContext', { browserContextId: id });
        resolve(disposed.then(removeDownloads, removeDownloads));
        for (const window of this.#all) window.end(this.#closing.signal.reason);
      });
    });
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Those that are in use, or still closing. */
  get windows(): SiteBrowser[] {
    return [...this.#handedOut];
  }

  get userAgent(): string {
    return this.#userAgent;
  }

  warmUp(): Promise<void> {
    return this.#withSpare((window) => window.warmUp());
  }

  /** Gives a context that has no window in use a session's storage and user agent, in place of its own. */
  fill({ origins, userAgent = this.chromium.userAgent }: Omit<SessionState, 'cookies'>): Promise<void> {
    this.#userAgent = userAgent;
    void this.#workers.targets.setUserAgent(userAgent);
    return this.#withSpare(async (window) => {
      await window.clearStorage();
      await window.storage.restore(window.tab, origins);
    });
  }

  /** A window with one blank tab. The caller closes it. */
  async openWindow(rules: WindowRules): Promise<SiteBrowser> {
    const window = await this.#takeSpare();
    this.#handedOut.add(window);
    try {
      await window.start(rules, this.#userAgent);
      return window;
    } catch (error) {
      window.end(browserClosed());
      throw error;
    }
  }

  /** Ends every other window, and makes the context end with this one. */
  leaveTo(heir: SiteBrowser): void {
    this.keeper = undefined;
    for (const window of this.#all) if (window !== heir) window.end(browserClosed());
  }

  /** Cuts the network and fails the calls under way at once. */
  close(): Promise<void> {
    this.#closing.abort(browserClosed());
    return this.whenClosed;
  }

  async attach(left?: string): Promise<Attached> {
    this.#closing.signal.throwIfAborted();
    const { root } = this.chromium;
    this.#attaching++;
    try {
      const targetId =
        left ?? (await root.send('Target.createTarget', { url: 'about:blank', browserContextId: this.id })).targetId;
      if (left) await root.send('Target.attachToTarget', { targetId, flatten: true });
      const attached = this.#unclaimed.get(targetId);
      this.#unclaimed.delete(targetId);
      this.chromium.lastCheck.claim(targetId);
      if (attached) return attached;
      throw this.#closing.signal.reason ?? browserCrashed();
    } finally {
      this.#attaching--;
    }
  }

  noteChange(what: 'cookies' | 'storage', window: SiteBrowser): void {
    if (this.#handedOut.has(window) && !window.closed) this.keeper?.noteChange(what, window);
  }

  async retire(window: SiteBrowser): Promise<void> {
    if (this.closed) return this.whenClosed;
    const { keeper } = this;
    if (window.ended || !this.#handedOut.has(window)) return this.#end(window);
    if (!keeper) return this.close();
    const wantsTab = !this.#spare;
    const ending = this.#windDown(window, keeper, wantsTab);
    if (wantsTab) this.#spare = ending.then((left) => left && this.#newWindow(left)).catch(() => undefined);
    await ending;
  }

  async #windDown(window: SiteBrowser, keeper: ContextKeeper, wantsTab: boolean): Promise<LeftTab | undefined> {
    await unlessFails(keeper.beforeEnd(window), CLOSING_MS);
    // The guard of a password ends with its window, so nothing that the page left behind may go on.
    if (window.guardsSecret && this.#handedOut.size === 1) return void (await this.close());
    const left = await unlessFails(window.vacate(), CLOSING_MS);
    this.#end(window, wantsTab ? left : undefined);
    return left;
  }

  #end(window: SiteBrowser, left?: LeftTab): void {
    window.end(browserClosed(), left);
    this.#all.delete(window);
    if (this.#handedOut.delete(window)) this.#workers.noteEnded(window);
  }

  async #newWindow(left?: LeftTab): Promise<SiteBrowser> {
    const window = new SiteBrowser(this, left?.items);
    this.#all.add(window);
    if (this.#hasServiceWorker) window.targets.bypassServiceWorkers();
    try {
      await window.openTab({ targetId: left?.targetId });
      return window;
    } catch (error) {
      this.#end(window);
      throw error;
    }
  }

  async #takeSpare(): Promise<SiteBrowser> {
    const waiting = this.#spare;
    this.#spare = undefined;
    const spare = await waiting;
    if (spare && !spare.closed && !spare.tab.session.crashed) return spare;
    if (spare) this.#end(spare);
    return this.#newWindow();
  }

  async #withSpare(prepare: (window: SiteBrowser) => Promise<void>): Promise<void> {
    const prepared = this.#takeSpare().then((window) => prepare(window).then(() => window));
    this.#spare = prepared.catch(() => undefined);
    await prepared;
  }

  #adopt(session: CdpSession, target: Protocol.Target.TargetInfo): void {
    if (target.type === 'service_worker') {
      this.#hasServiceWorker = true;
      for (const { targets } of this.#all) targets.bypassServiceWorkers();
    }
    if (target.type !== 'page') return void this.#workers.adopt(session, target);
    const opener = this.windows.find(({ tabs }) => tabs.some(({ id }) => id === target.openerId));
    if (opener) opener.targets.adoptPage(session, target);
    else if (this.#attaching > 0 && !target.openerId) this.#unclaimed.set(target.targetId, [session, target]);
    else this.chromium.root.post('Target.closeTarget', { targetId: target.targetId });
  }
}
