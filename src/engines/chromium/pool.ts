import { LIMITS } from '../../contract/limits.ts';
import { Semaphore } from '../semaphore.ts';
import { Chromium } from './chromium.ts';
import { browserBusy, browserClosed } from './failures.ts';
import { findChromium } from './find-chromium.ts';
import { SiteBrowser, type SiteRules } from './site-browser.ts';

export interface PoolOptions {
  /** Found by `findChromium` at the first launch when left out. */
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

/** Hands out isolated browsers from one Chromium, which it launches when needed and again after a crash. */
export class BrowserPool {
  readonly #options: PoolOptions;
  readonly #browsers: Semaphore;
  readonly #closing = new AbortController();
  #launching: Promise<Chromium> | undefined;
  #running: Chromium | undefined;
  #spare: Promise<SiteBrowser | undefined> | undefined;
  #refillTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #launches = 0;

  constructor(options: PoolOptions = {}) {
    this.#options = options;
    this.#browsers = new Semaphore(options.maxBrowsers ?? DEFAULTS.maxBrowsers);
  }

  /** For metrics. `pid` is the process group of the running Chromium. */
  get counts(): { open: number; waiting: number; launches: number; pid: number | undefined } {
    const { held, waiting } = this.#browsers;
    return { open: held, waiting, launches: this.#launches, pid: this.#running?.pid };
  }

  /** A browser that holds `state` and shows a blank tab. The caller closes it; `signal` only ends the wait for it. */
  async open({ signal, ...rules }: SiteRules & { signal?: AbortSignal }): Promise<SiteBrowser> {
    const wanted = AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
    const { queueMs = DEFAULTS.queueMs } = this.#options;
    await this.#browsers.acquire(wanted, { ms: queueMs, error: () => browserBusy(this.#browsers.size) });
    clearTimeout(this.#idleTimer);
    const browser = await this.#takeSpare().catch((error) => {
      this.#release();
      throw error;
    });
    void browser.whenClosed.then(() => this.#release());
    try {
      await browser.start(rules);
      wanted.throwIfAborted();
    } catch (error) {
      await browser.close();
      throw error;
    }
    this.#refillWhenQuiet();
    return browser;
  }

  /** Launches Chromium and readies a browser, so that the next `open` takes a millisecond or two. */
  async warm(): Promise<void> {
    if (this.#spare) return void (await this.#spare);
    const creating = this.#create().then((browser) => browser.warmUp().then(() => browser));
    this.#spare = creating.catch(() => undefined);
    await creating;
    this.#closeWhenIdle();
  }

  async close(): Promise<void> {
    this.#closing.abort(browserClosed());
    await this.#stopChromium();
  }

  async #takeSpare(): Promise<SiteBrowser> {
    const waiting = this.#spare;
    this.#spare = undefined;
    const spare = await waiting;
    return spare && !spare.closed ? spare : this.#create();
  }

  async #create(): Promise<SiteBrowser> {
    this.#closing.signal.throwIfAborted();
    this.#launching ??= this.#launch().catch((error) => {
      this.#launching = undefined;
      throw error;
    });
    return SiteBrowser.create(await this.#launching);
  }

  async #launch(): Promise<Chromium> {
    const chromium = await Chromium.launch({
      executablePath: this.#options.executablePath ?? findChromium(),
      timeoutMs: this.#options.timeoutMs ?? DEFAULTS.timeoutMs,
      extraCaFile: this.#options.extraCaFile ?? process.env.NODE_EXTRA_CA_CERTS,
    });
    this.#launches++;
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

  #release(): void {
    this.#browsers.release();
    if (this.#browsers.held === 0) this.#refill();
    this.#closeWhenIdle();
  }

  #closeWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    const { idleMs = DEFAULTS.idleMs } = this.#options;
    if (this.#browsers.held === 0) this.#idleTimer = setTimeout(() => void this.#stopChromium(), idleMs).unref();
  }

  async #stopChromium(): Promise<void> {
    await (this.#running ?? (await this.#launching?.catch(() => undefined)))?.close();
  }
}
