import type { Protocol } from 'devtools-protocol';
import { isNetworkFailure, KeyporterError } from '../../contract/errors.ts';
import { Activity } from './activity.ts';
import type { CdpSession, Send } from './cdp.ts';
import type { DataRead, DataRequest } from './data-read.ts';
import { type DialogHandler, Dialogs } from './dialogs.ts';
import { browserCrashed, dialogOpen, PageGoneError, pageGone, unlessFails } from './failures.ts';
import type { Frame } from './frame.ts';
import { FrameTree } from './frame-tree.ts';
import type { Guard } from './guard.ts';
import { Keyboard } from './keyboard.ts';
import { Mouse } from './mouse.ts';
import { settle, untilParsed } from './settle.ts';
import { TopDocument } from './top-document.ts';

/** What a tab needs from its browser. */
export interface TabHost {
  guard: Guard;
  timeoutMs: number;
  onDialog: DialogHandler;
}

/** One page of a site browser. */
export class Tab {
  readonly id: string;
  /** For raw events. */
  readonly session: CdpSession;
  /** Sends a raw command to the top document's target. */
  readonly send: Send;
  readonly opener: Tab | undefined;
  readonly mouse: Mouse;
  readonly keyboard: Keyboard;
  readonly dialogs: Dialogs;
  readonly tree: FrameTree;
  readonly activity: Activity;
  readonly refusedData: TopDocument['refusedData'];
  /** While set, documents are empty pages that never reach the network: a way into an origin's storage. */
  offline = false;
  readonly #host: TabHost;
  readonly #document: TopDocument;

  constructor(id: string, session: CdpSession, opener: Tab | undefined, host: TabHost) {
    this.id = id;
    this.session = session;
    this.send = session.send;
    this.opener = opener;
    this.#host = host;
    this.dialogs = new Dialogs(session, (dialog) => host.onDialog(dialog));
    this.tree = new FrameTree(id, session, this.dialogs);
    this.activity = new Activity(id);
    this.mouse = new Mouse(session, (events) => this.#deliver(events));
    this.keyboard = new Keyboard(session, (events) => this.#deliver(events));
    this.#document = new TopDocument(id, session, host.guard, this.activity);
    this.refusedData = this.#document.refusedData;
    session.onTimeout = () => this.#stop();
    session.onEnd(() => this.activity.clear());
    session.on('Inspector.targetCrashed', () => this.activity.clear());
  }

  get url(): string {
    return this.tree.main.url;
  }

  /** Of the response that brought the present document. 0 when there was none. */
  get status(): number {
    return this.#document.status;
  }

  /** Of the same response, by lower-case name. Set-Cookie is not among them. */
  get headers(): Record<string, string> {
    return this.#document.headers;
  }

  /** Of the request that got that response, after any redirect. */
  get method(): string {
    return this.#document.method;
  }

  /** Why the tab shows Chromium's error page, as after a click on a link to a host that is down. */
  get failure(): KeyporterError | undefined {
    return this.#document.failure;
  }

  /** The same, if the network is to blame. What the tab shows then is Chromium's or a proxy's page, not the site's. */
  get outage(): KeyporterError | undefined {
    return this.failure && isNetworkFailure(this.failure) ? this.failure : undefined;
  }

  get mainFrame(): Frame {
    return this.tree.main;
  }

  get closed(): boolean {
    return this.session.ended;
  }

  /** Whether it was sent somewhere and got no document, as after a refusal or a download. */
  get gotNoDocument(): boolean {
    return this.url === 'about:blank' && this.#document.request !== undefined;
  }

  /** The top frame first, and parents before their children. */
  frames(): Frame[] {
    return this.tree.all();
  }

  /**
   * Loads a URL and returns once its document is parsed; `settle` waits for the rest. An error status is no failure.
   * A URL that is a download leaves the page as it was. Throws the guard's or the dialer's reason for a refusal.
   */
  async goto(address: string | URL): Promise<void> {
    const url = URL.parse(String(address));
    if (!url) throw new KeyporterError('invalid_url', 'That is not a URL. Give a full address with its https://.');
    const refusal = this.offline ? undefined : this.#document.judge(url);
    if (refusal) throw refusal;
    await this.dialogs.answer({ accept: false });
    this.#beginStep();
    this.session.crashed = false;
    await this.#wait(async () => {
      const { errorText, isDownload, loaderId } = await this.send('Page.navigate', { url: url.href });
      const failure = errorText && !isDownload && this.#document.explain(errorText, url.href);
      if (failure) throw failure;
      // A change of fragment is answered before the page has made it.
      if (!loaderId) await this.send('Page.getFrameTree');
      await untilParsed(this.activity, this.mainFrame, this.#host.timeoutMs);
    });
  }

  /** Leaves a blank page with no history. Sent there by the page itself, the tab keeps its process and what that has compiled. */
  async blank(): Promise<void> {
    const arrived = new Promise<void>((resolve) => {
      const stop = this.session.on('Page.frameNavigated', ({ frame }) => {
        if (frame.id !== this.id) return;
        stop();
        resolve();
      });
    });
    this.session.post('Runtime.evaluate', { expression: "name = ''; location.replace('about:blank')" });
    await unlessFails(arrived, this.#host.timeoutMs);
    if (this.url !== 'about:blank') throw pageGone();
    await this.settle();
    await this.send('Page.resetNavigationHistory');
  }

  /** Goes back one page. Returns false when there is none. */
  async back(): Promise<boolean> {
    const { entries, currentIndex } = await this.send('Page.getNavigationHistory');
    const entry = entries[currentIndex - 1];
    if (!entry || entry.url === 'about:blank') return false;
    const refusal = this.#document.judge(new URL(entry.url));
    if (refusal) throw refusal;
    this.#beginStep();
    this.activity.expectNavigation(this.id);
    await this.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    await this.settle();
    if (this.#document.refusal) throw this.#document.refusal;
    return true;
  }

  /**
   * Waits for navigations, requests, messages, short timers, animations and drawing to end, or for a dialog to open.
   *
   * Returns false when it gave up on a page that stayed busy, still shows that it is loading, or is still owed data.
   */
  async settle(): Promise<boolean> {
    return (await this.#wait(() => settle(this.activity, () => this.frames(), this.#host.timeoutMs))) ?? true;
  }

  /**
   * What the scripts of the present top document and its frames have consumed: replies whose body they read, and
   * sockets, event streams, and workers that sent them a message. Each address is listed once.
   */
  dataRead(): Promise<DataRead[]> {
    return this.dialogs.unlessBlocked(() => this.activity.replies.readBy(this.frames()));
  }

  dataRequests(isWanted: (url: URL) => boolean): Promise<DataRequest[]> {
    return this.dialogs.unlessBlocked(() => this.activity.replies.requestsOf(this.frames(), isWanted));
  }

  /** The viewport as it is, with nothing masked. */
  async screenshot(options: Protocol.Page.CaptureScreenshotRequest = {}): Promise<Buffer> {
    const request = { optimizeForSpeed: true, ...options };
    const { data } = await this.dialogs.unlessBlocked(() => this.send('Page.captureScreenshot', request));
    return Buffer.from(data, 'base64');
  }

  async close(): Promise<void> {
    if (this.closed) return;
    const ended = new Promise<void>((resolve) => this.session.onEnd(resolve));
    this.session.post('Target.closeTarget', { targetId: this.id });
    await ended;
  }

  /** The guard reports its decision on a request for the top document. */
  noteRequest(request: Protocol.Network.Request, refusal: KeyporterError | undefined): void {
    this.#document.request = request;
    if (refusal) this.activity.end('download');
    this.#document.refusal = refusal ?? this.#document.refusal;
  }

  #beginStep(): void {
    this.#document.beginStep();
    this.activity.beginStep();
  }

  async #deliver(events: () => Promise<unknown>): Promise<void> {
    if (this.dialogs.open) throw dialogOpen();
    this.#beginStep();
    await this.#untilDialog(events).catch((error) => {
      // Closing the tab is a fine way for a page to handle a click.
      if (!(error instanceof PageGoneError)) throw error;
    });
  }

  async #wait<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    const value = await this.#untilDialog(work).catch((error) => {
      if (error instanceof KeyporterError && error.code === 'browser_timeout') this.#stop();
      throw error;
    });
    if (this.session.crashed) throw browserCrashed();
    return value;
  }

  #untilDialog<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    return this.dialogs.unlessBlocked(work).catch((error) => {
      if (!this.dialogs.open) throw error;
      return undefined;
    });
  }

  /** Ends a load or a script that has outlived a deadline, so that the next call finds the tab usable. */
  #stop(): void {
    if (this.dialogs.open) return;
    this.session.post('Page.stopLoading');
    this.session.post('Runtime.terminateExecution');
    this.activity.clear();
  }
}
