import { type Captured, type CaptureSite, isEmptyStorage } from '../src/contract/capture.ts';
import type { OriginStorage } from '../src/contract/session.ts';
import { cookieInsideBoundary, insideBoundary } from '../src/core/policy/boundary.ts';

const LOAD_MS = 5000;
const POLL_MS = 50;

type PlacedScreen = Screen & { availLeft: number; availTop: number };

/** The ordinary browser window in which the person signs in. Storage is read from its tabs alone. */
export class SignInWindow {
  readonly #site: CaptureSite;
  /** The site's origins that it has shown. A sign-in host keeps storage too, and is left before the person saves. */
  readonly #visited = new Set<string>();
  #id: number | undefined;

  constructor(site: CaptureSite) {
    this.#site = site;
    chrome.tabs.onUpdated.addListener((_id, _change, tab) => {
      if (tab.windowId === this.#id && this.#isInside(tab.url)) this.#visited.add(new URL(tab.url).origin);
    });
  }

  /** Brings it to the front, or opens it on the sign-in page. */
  async show(): Promise<void> {
    if (this.#id !== undefined && (await this.#tabs()).length > 0) {
      await chrome.windows.update(this.#id, { focused: true });
      return;
    }
    this.#id = (await chrome.windows.create({ url: this.#site.signInUrl ?? this.#site.url }))?.id;
    await this.#placeBeside().catch(() => undefined);
  }

  async close(): Promise<void> {
    if (this.#id !== undefined) await chrome.windows.remove(this.#id).catch(() => undefined);
  }

  async read(): Promise<Captured> {
    const tabs = (await this.#tabs()).filter(({ url }) => this.#isInside(url));
    tabs.sort((a, b) => Number(b.active) - Number(a.active));
    const origins = await this.#storage(tabs);
    return { state: { cookies: await this.#cookies(), origins, userAgent: navigator.userAgent }, url: tabs[0]?.url };
  }

  /** The permission covers more than the boundary: a parent's own cookies, and those kept under other websites. */
  async #cookies(): Promise<chrome.cookies.Cookie[]> {
    const { domains } = this.#site;
    return (await chrome.cookies.getAll({ partitionKey: {} })).filter(({ domain, partitionKey }) => {
      const embedder = partitionKey?.topLevelSite;
      const isOwn = !embedder || cookieInsideBoundary(domains, `.${new URL(embedder).hostname}`);
      return isOwn && cookieInsideBoundary(domains, domain);
    });
  }

  async #storage(tabs: chrome.tabs.Tab[]): Promise<OriginStorage[]> {
    const found: OriginStorage[] = [];
    const has = (origin: string): boolean => found.some((stored) => stored.origin === origin);
    const keep = (read: OriginStorage[]): void => {
      for (const stored of read) if (this.#isInside(stored.origin) && !has(stored.origin)) found.push(stored);
    };
    for (const tab of tabs) keep(await readTab(tab));
    for (const origin of [...this.#visited]) if (!has(origin)) keep(await readLeftOrigin(origin));
    return found.filter((stored) => !isEmptyStorage(stored));
  }

  async #tabs(): Promise<chrome.tabs.Tab[]> {
    return this.#id === undefined ? [] : chrome.tabs.query({ windowId: this.#id });
  }

  #isInside(url: string | undefined): url is string {
    return url !== undefined && /^https?:/.test(url) && insideBoundary(this.#site.domains, new URL(url));
  }

  /** Keeps the Save button in sight. A window manager may refuse. */
  async #placeBeside(): Promise<void> {
    const { availLeft: left, availTop: top, availWidth, availHeight } = screen as PlacedScreen;
    const width = availWidth - outerWidth;
    await chrome.windows.update(this.#id ?? 0, { state: 'normal', left, top, width, height: availHeight });
    await chrome.windows.update(chrome.windows.WINDOW_ID_CURRENT, { left: left + width, top });
  }
}

/** The top frame comes first. A tab that shows an error page, or has just closed, has nothing to read. */
async function readTab({ id: tabId = 0 }: chrome.tabs.Tab): Promise<OriginStorage[]> {
  const frames = await chrome.scripting
    .executeScript({ target: { tabId, allFrames: true }, files: ['in-page.js'], injectImmediately: true })
    .catch(() => []);
  return frames.sort((a, b) => a.frameId - b.frameId).flatMap(({ result }) => (result ? JSON.parse(`${result}`) : []));
}

/** Storage can be read only from a page of its origin, and this one is the least likely to do anything. */
async function readLeftOrigin(origin: string): Promise<OriginStorage[]> {
  const tab = await chrome.tabs.create({ url: `${origin}/robots.txt`, active: false });
  const { id = 0 } = tab;
  try {
    for (let waited = 0; waited < LOAD_MS && (await chrome.tabs.get(id)).status !== 'complete'; waited += POLL_MS) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    return await readTab(tab);
  } catch {
    return [];
  } finally {
    await chrome.tabs.remove(id).catch(() => undefined);
  }
}
