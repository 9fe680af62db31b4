import { setMaxListeners } from 'node:events';
import { LIMITS } from '../../contract/limits.ts';
import type { SessionState } from '../../contract/session.ts';
import { Chromium } from './chromium.ts';
import { BrowserContext } from './context.ts';
import { browserClosed, browserCrashed } from './failures.ts';
import { findChromiums } from './find-chromium.ts';
import { Places, type Tenant } from './places.ts';
import type { SiteBrowser, WindowRules } from './site-browser.ts';

export interface PoolOptions {
  /** The only Chromium to try, by its path or name. When left out, each that is found is tried in turn. */
  executablePath?: string;
  maxBrowsers?: number;
  /** How long `open` waits for its turn before it throws `browser_busy`. */
  queueMs?: number;
  /** The deadline of each call to a page. */
  timeoutMs?: number;
  /** Chromium is closed after this long with no browser open. */
  idleMs?: number;
  /** Certificate authorities to trust besides the public ones. NODE_EXTRA_CA_CERTS when left out. */
  extraCaFile?: string;
}

const DEFAULTS = { maxBrowsers: 32, queueMs: 30_000, timeoutMs: LIMITS.responseMs, idleMs: 15 * 60_000 };

/** The next spare is made once Chromium has had no command for this long, so that it slows no call down. */
const QUIET_MS = 150;

export interface SiteRules extends WindowRules {
  state: SessionState;
}

/** Hands out contexts and places for windows in one Chromium, which it launches when needed and again after a crash. */
export class BrowserPool {
  readonly #options: PoolOptions;
  readonly #places: Places;
  readonly #closing = new AbortController();
  #launching: Promise<Chromium> | undefined;
  #running: Chromium | undefined;
  #spare: Promise<BrowserContext | undefined> | undefined;
  #refillTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #launches = 0;
  /** The program that started last, which is tried first. */
  #proven: string | undefined;

  constructor(options: PoolOptions = {}) {
    this.#options = options;
    setMaxListeners(0, this.#closing.signal);
    this.#places = new Places(options.maxBrowsers ?? DEFAULTS.maxBrowsers);
  }

  /** For metrics. `pid` is the process group of the running Chromium. */
  get counts(): { open: number; waiting: number; launches: number; pid: number | undefined } {
    return { ...this.#places.counts, launches: this.#launches, pid: this.#running?.pid };
  }

  /** A window in a context of its own, which holds `state`. The caller closes it; `signal` only ends the wait for it. */
  open({ state, signal, ...rules }: SiteRules & { signal?: AbortSignal }, tenant?: Tenant): Promise<SiteBrowser> {
    const open = async (): Promise<SiteBrowser> => {
      const context = await this.context();
      try {
        await Promise.all([context.cookies.set(state.cookies), context.fill(state)]);
        return await context.openWindow(rules);
      } catch (error) {
        await context.close();
        throw error;
      }
    };
    return this.admit(
      tenant ?? { need: 'run', owner: '', idleMs: 0, hasDraft: false, close: () => undefined },
      open,
      signal,
    );
  }

  /** Opens a window once there is a place for it. */
  async admit(tenant: Tenant, open: () => Promise<SiteBrowser>, signal?: AbortSignal): Promise<SiteBrowser> {
    const wanted = signal ? AbortSignal.any([this.#closing.signal, signal]) : this.#closing.signal;
    await this.#places.take(tenant, wanted, this.#options.queueMs ?? DEFAULTS.queueMs);
    clearTimeout(this.#idleTimer);
    const browser = await open().catch((error) => {
      this.#release(tenant);
      throw error;
    });
    void browser.whenClosed.then(() => this.#release(tenant));
    if (wanted.aborted) await browser.close();
    wanted.throwIfAborted();
    return browser;
  }

  /** An empty context. The caller closes it. */
  async context(): Promise<BrowserContext> {
    const waiting = this.#spare;
    this.#spare = undefined;
    const spare = await waiting;
    const context = spare && !spare.closed ? spare : await this.#create();
    this.#refillWhenQuiet();
    return context;
  }

  /** Launches Chromium and readies a context, so that the next one takes a millisecond or two. */
  async warm(): Promise<void> {
    if (this.#spare) return void (await this.#spare);
    const creating = this.#create().then((context) => context.warmUp().then(() => context));
    this.#spare = creating.catch(() => undefined);
    await creating;
    this.#closeWhenIdle();
  }

  /** Has Chromium draw a page, and says which one that is. */
  async examine(): Promise<string> {
    await this.warm();
    if (!this.#running) throw browserCrashed();
    return this.#running.describe();
  }

  async close(): Promise<void> {
    this.#closing.abort(browserClosed());
    await this.#stopChromium();
  }

  async #create(): Promise<BrowserContext> {
    this.#closing.signal.throwIfAborted();
    this.#launching ??= this.#launch().catch((error) => {
      this.#launching = undefined;
      throw error;
    });
    return BrowserContext.create(await this.#launching);
  }

  async #launch(): Promise<Chromium> {
    const found = findChromiums({ setting: this.#options.executablePath });
    const chromium = await Chromium.launch({
      candidates: found.sort((a, b) => Number(b === this.#proven) - Number(a === this.#proven)),
      timeoutMs: this.#options.timeoutMs ?? DEFAULTS.timeoutMs,
      extraCaFile: this.#options.extraCaFile ?? process.env.NODE_EXTRA_CA_CERTS,
    });
    this.#launches++;
    this.#proven = chromium.path;
    this.#running = chromium;
    chromium.root.onEnd(() => {
      this.#launching = this.#running = this.#spare = undefined;
    });
    return chromium;
  }

  #refillWhenQuiet(): void {
    clearTimeout(this.#refillTimer);
    const commands = this.#running?.commandCount;
    this.#refillTimer = setTimeout(() => {
      if (this.#running?.commandCount === commands) this.#refill();
      else this.#refillWhenQuiet();
    }, QUIET_MS).unref();
  }

  #refill(): void {
    if (this.#running) this.warm().catch(() => undefined);
  }

  #release(tenant: Tenant): void {
    this.#places.release(tenant);
    this.#closeWhenIdle();
  }

  #closeWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    const { idleMs = DEFAULTS.idleMs } = this.#options;
    if (this.counts.open === 0) this.#idleTimer = setTimeout(() => void this.#stopChromium(), idleMs).unref();
  }

  async #stopChromium(): Promise<void> {
    await (this.#running ?? (await this.#launching?.catch(() => undefined)))?.close();
  }
}
