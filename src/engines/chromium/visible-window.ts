import type { Protocol } from 'devtools-protocol';
import { isEmptyStorage } from '../../contract/capture.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { OriginStorage, StoredCookie } from '../../contract/session.ts';
import { type CdpSession, ProtocolError } from './cdp.ts';
import { ChromiumProcess } from './chromium-process.ts';
import { CookieStore } from './cookies.ts';
import { findChromiums } from './find-chromium.ts';
import { commonFlags } from './flags.ts';
import source from './page/storage.ts?script';

/** The last drops the bar that warns of an unsupported flag. */
const FLAGS = ['--disable-search-engine-choice-screen', '--ozone-platform-hint=auto', '--test-type'];

const PREFERENCES = {
  credentials_enable_service: false,
  autofill: { profile_enabled: false, credit_card_enabled: false },
  profile: { cookie_controls_mode: 0, password_manager_leak_detection: false },
};

/** Where the empty page seems to be. */
const EMPTY_PATH = '/keyporter-reads-storage';

const EMPTY_PAGE = { responseCode: 200, responseHeaders: [{ name: 'content-type', value: 'text/html' }], body: '' };

/**
 * A Chrome window for a person to sign in. Nothing is attached to its pages until they are read, and its cookies and
 * storage live in memory only.
 */
export class VisibleWindow {
  readonly #chromium: ChromiumProcess;
  readonly #root: CdpSession;
  readonly #contextId: string;
  /** The URL of each open tab, the latest to navigate last. */
  readonly #tabs = new Map<string, string>();
  /** The last URL that was shown of each origin, the latest last. */
  readonly #visited = new Map<string, string>();
  #onClosed: (() => void) | undefined;

  static async launch(): Promise<VisibleWindow> {
    ensureDisplay();
    const chromium = await ChromiumProcess.start({
      candidates: findChromiums({ visible: true }),
      timeoutMs: LIMITS.responseMs,
      flags: (folder) => [...commonFlags(folder), ...FLAGS],
      preferences: PREFERENCES,
      visible: true,
    });
    const { root } = chromium.connection;
    const { browserContextId } = await root.send('Target.createBrowserContext', {});
    await root.send('Target.setDiscoverTargets', { discover: true });
    return new VisibleWindow(chromium, browserContextId);
  }

  private constructor(chromium: ChromiumProcess, contextId: string) {
    this.#chromium = chromium;
    this.#root = chromium.connection.root;
    this.#contextId = contextId;
    this.#root.on('Target.targetCreated', ({ targetInfo }) => this.#note(targetInfo));
    this.#root.on('Target.targetInfoChanged', ({ targetInfo }) => this.#note(targetInfo));
    this.#root.on('Target.targetDestroyed', ({ targetId }) => {
      if (this.#tabs.delete(targetId) && this.#tabs.size === 0) this.#onClosed?.();
    });
    this.#root.onEnd(() => this.#onClosed?.());
  }

  get userAgent(): string {
    return this.#chromium.userAgent;
  }

  /** The last page of each origin that the person has seen, the latest first. */
  get visited(): URL[] {
    return [...this.#visited.values()].reverse().map((url) => new URL(url));
  }

  /** Shows a page, and resolves when the person has closed the last tab. */
  async showUntilClosed(url: string): Promise<void> {
    await this.#root.send('Target.createTarget', { url, browserContextId: this.#contextId, newWindow: true });
    return new Promise((resolve) => {
      this.#onClosed = resolve;
    });
  }

  async cookies(): Promise<StoredCookie[]> {
    if (this.#root.ended)
      throw new KeyporterError('browser_not_open', 'Chrome was quit, so nothing was saved. Run the command again.');
    return new CookieStore(this.#root, this.#contextId).all();
  }

  /** The storage of each wanted origin that was shown. Only an open tab still has its sessionStorage. */
  async storage(isWanted: (url: URL) => boolean): Promise<OriginStorage[]> {
    const found = new Map<string, OriginStorage>();
    const origins = new Set(this.visited.filter(isWanted).map(({ origin }) => origin));
    for (const [targetId, url] of [...this.#tabs]) {
      if (!origins.has(URL.parse(url)?.origin ?? '')) continue;
      for (const stored of await this.#inTab(targetId, readFrames)) found.set(stored.origin, stored);
    }
    for (const origin of origins) {
      if (!found.has(origin)) for (const stored of await this.#readLeft(origin)) found.set(origin, stored);
    }
    return [...found.values()].filter((stored) => isWanted(new URL(stored.origin)) && !isEmptyStorage(stored));
  }

  /** Resolves when the profile is gone too. */
  close(): Promise<void> {
    return this.#chromium.close();
  }

  #note({ type, browserContextId, targetId, url }: Protocol.Target.TargetInfo): void {
    if (type !== 'page' || browserContextId !== this.#contextId || url.endsWith(EMPTY_PATH)) return;
    if (this.#tabs.get(targetId) === url) return;
    this.#tabs.delete(targetId);
    this.#tabs.set(targetId, url);
    if (!/^https?:/.test(url)) return;
    const { origin } = new URL(url);
    this.#visited.delete(origin);
    this.#visited.set(origin, url);
  }

  /** Reads an origin that no tab shows any more. */
  async #readLeft(origin: string): Promise<OriginStorage[]> {
    const blank = { url: 'about:blank', browserContextId: this.#contextId, background: true };
    const { targetId } = await this.#root.send('Target.createTarget', blank);
    try {
      return await this.#inTab(targetId, (tab) => readFromEmptyPage(tab, origin));
    } finally {
      this.#root.post('Target.closeTarget', { targetId });
    }
  }

  async #inTab<Result>(targetId: string, work: (tab: CdpSession) => Promise<Result>): Promise<Result> {
    const { sessionId } = await this.#root.send('Target.attachToTarget', { targetId, flatten: true });
    try {
      return await work(this.#root.child(sessionId));
    } finally {
      this.#root.post('Target.detachFromTarget', { sessionId });
    }
  }
}

function ensureDisplay(): void {
  if (process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) return;
  throw new KeyporterError(
    'browser_missing',
    'There is no display to show a window on. Run this command on your own computer with --gateway, or connect the ' +
      'site in the console.',
  );
}

/** The storage of a person's tab and of the same site's frames in it. */
async function readFrames(tab: CdpSession): Promise<OriginStorage[]> {
  const { frameTree } = await tab.send('Page.getFrameTree');
  const frames = await Promise.all(idsIn(frameTree).map((frameId) => readFrame(tab, frameId)));
  return frames.flatMap((stored) => stored ?? []);
}

/** Reads an origin's storage in a new tab, without a request to the site. */
async function readFromEmptyPage(tab: CdpSession, origin: string): Promise<OriginStorage[]> {
  tab.on('Fetch.requestPaused', ({ requestId }) => tab.post('Fetch.fulfillRequest', { requestId, ...EMPTY_PAGE }));
  await tab.send('Network.enable');
  await tab.send('Network.setBypassServiceWorker', { bypass: true });
  await tab.send('Fetch.enable');
  await tab.send('Page.navigate', { url: origin + EMPTY_PATH });
  return readFrames(tab);
}

function idsIn({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] {
  return [frame.id, ...childFrames.flatMap(idsIn)];
}

/** A frame that has just gone, or may not use storage, gives nothing. */
async function readFrame(tab: CdpSession, frameId: string): Promise<OriginStorage | undefined> {
  try {
    const { executionContextId: contextId } = await tab.send('Page.createIsolatedWorld', { frameId });
    const call = { expression: `${source}.read()`, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await tab.send('Runtime.evaluate', call);
    return exceptionDetails ? undefined : result.value;
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}
