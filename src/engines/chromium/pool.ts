import { LIMITS } from '../../contract/limits.ts';
import { Chromium } from './chromium.ts';
import { browserClosed } from './failures.ts';
import { findChromium } from './find-chromium.ts';
import { SiteBrowser, type SiteRules } from './site-browser.ts';
import { Slots } from './slots.ts';

export interface PoolOptions {
  /** Found by `findChromium` at the first launch when left out. */
  executablePath?: string;
  maxBrowsers?: number;
  /** How long `open` waits for a place before it throws `browser_busy`. */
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
const LULL_MS = 150;

/** Hands out isolated browsers from one Chromium, which it launches when needed and again after a crash. */
export class BrowserPool {
  readonly #options: PoolOptions;
  readonly #slots: Slots;
  readonly #closing = new AbortController();
  #launching: Promise<Chromium> | undefined;
  #running: Chromium | undefined;
  #spare: Promise<SiteBrowser | undefined> | undefined;
  #refillTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #launches = 0;

  constructor(options: PoolOptions = {}) {
    this.#options = options;
    this.#slots = new Slots(options.maxBrowsers ?? DEFAULTS.maxBrowsers, options.queueMs ?? DEFAULTS.queueMs);
  }

  /** For metrics. `pid` is the process group of the running Chromium. */
  get counts(): { open: number; waiting: number; launches: number; pid: number | undefined } {
    return { open: this.#slots.taken, waiting: this.#slots.waiting, launches: this.#launches, pid: this.#running?.pid };
  }

  /** A browser that holds `state` and shows a blank tab. The caller closes it; `signal` only ends the wait for it. */
  async open({ signal, ...rules }: SiteRules & { signal?: AbortSignal }): Promise<SiteBrowser> {
    const wanted = AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
    await this.#slots.take(wanted);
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
    this.#refillInLull();
    return browser;
  }

  /** Launches Chromium and readies a browser, so that the next `open` takes a millisecond or two. */
  async warm(): Promise<void> {
    if (this.#spare) return void (await this.#spare);
    const creating = this.#create().then((browser) => browser.rehearse().then(() => browser));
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

  #refillInLull(): void {
    clearTimeout(this.#refillTimer);
    const commands = this.#running?.commandCount;
    this.#refillTimer = setTimeout(() => {
      if (this.#running?.commandCount === commands) this.#refill();
      else this.#refillInLull();
    }, LULL_MS).unref();
  }

  #refill(): void {
    if (this.#running) this.warm().catch(() => undefined);
  }

  #release(): void {
    this.#slots.release();
    if (this.#slots.taken === 0) this.#refill();
    this.#closeWhenIdle();
  }

  #closeWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    const { idleMs = DEFAULTS.idleMs } = this.#options;
    if (this.#slots.taken === 0) this.#idleTimer = setTimeout(() => void this.#stopChromium(), idleMs).unref();
  }

  async #stopChromium(): Promise<void> {
    await (this.#running ?? (await this.#launching?.catch(() => undefined)))?.close();
  }
}
