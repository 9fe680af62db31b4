import type { Protocol } from 'devtools-protocol';
import { KeyporterError } from '../contract/errors.ts';
import { Activity } from './activity.ts';
import type { CdpSession, Send } from './cdp.ts';
import { type DialogHandler, Dialogs } from './dialogs.ts';
import { browserCrashed, dialogOpen, loadFailed, PageGoneError } from './failures.ts';
import type { Frame } from './frame.ts';
import { FrameTree } from './frame-tree.ts';
import type { Guard } from './guard.ts';
import { Input } from './input.ts';
import { settle } from './settle.ts';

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
  readonly input: Input;
  readonly dialogs: Dialogs;
  readonly tree: FrameTree;
  readonly activity: Activity;
  /** Of the response that brought the present document. 0 when there was none. */
  status = 0;
  /** Of the request that got that response, after any redirect. */
  method = 'GET';
  /** Of the same response, by lower-case name. Set-Cookie is not among them. */
  headers: Record<string, string> = {};
  /** While set, documents are empty pages that never reach the network: a way into an origin's storage. */
  offline = false;
  readonly #host: TabHost;
  #response: Protocol.Network.ResponseReceivedEvent | undefined;
  #request: Protocol.Network.Request | undefined;
  #refusal: KeyporterError | undefined;
  /** The last address that the guard allowed. */
  #allowedUrl = 'about:blank';
  #retreated = false;

  constructor(id: string, session: CdpSession, opener: Tab | undefined, host: TabHost) {
    this.id = id;
    this.session = session;
    this.send = session.send;
    this.opener = opener;
    this.#host = host;
    this.dialogs = new Dialogs(session, (dialog) => host.onDialog(dialog));
    this.tree = new FrameTree(id, session, this.dialogs);
    this.activity = new Activity(id);
    this.input = new Input(session, (events) => this.#deliver(events));
    this.#listen();
  }

  get url(): string {
    return this.tree.main.url;
  }

  get mainFrame(): Frame {
    return this.tree.main;
  }

  get closed(): boolean {
    return this.session.ended;
  }

  /** Whether it was sent somewhere and got no document, as after a refusal or a download. */
  get stillborn(): boolean {
    return this.url === 'about:blank' && this.#request !== undefined;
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
    const refusal = this.offline ? undefined : this.#judge(url);
    if (refusal) throw refusal;
    await this.dialogs.answer({ accept: false });
    this.#beginStep();
    this.session.crashed = false;
    this.#request = undefined;
    const { errorText, isDownload } = await this.send('Page.navigate', { url: url.href });
    if (isDownload) return this.activity.expect('download');
    if (errorText && !ANSWERED.test(errorText)) throw this.#explain(url, errorText);
    await this.#untilDialog(() => this.activity.loaded(this.#host.timeoutMs));
  }

  /** Goes back one page. Returns false when there is none. */
  async back(): Promise<boolean> {
    const { entries, currentIndex } = await this.send('Page.getNavigationHistory');
    const entry = entries[currentIndex - 1];
    if (!entry || entry.url === 'about:blank') return false;
    const refusal = this.#judge(new URL(entry.url));
    if (refusal) throw refusal;
    this.#beginStep();
    this.activity.expect(this.id);
    await this.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    await this.settle();
    if (this.#refusal) throw this.#refusal;
    return true;
  }

  /**
   * Waits for navigations, requests, short timers and drawing to end, or for a dialog to open.
   *
   * Returns false when it gave up on a page that stayed busy.
   */
  async settle(): Promise<boolean> {
    const waiting = (): Promise<boolean> => settle(this.activity, () => this.frames(), this.#host.timeoutMs);
    const settled = await this.#untilDialog(waiting).catch((error) => {
      this.#stop();
      throw error;
    });
    if (this.session.crashed) throw browserCrashed();
    return settled ?? true;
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
    this.#request = request;
    this.#refusal = refusal ?? this.#refusal;
  }

  #listen(): void {
    const { session } = this;
    session.onTimeout = () => this.#stop();
    session.onEnd(() => this.activity.clear());
    session.on('Inspector.targetCrashed', () => this.activity.clear());
    session.on('Network.responseReceived', (event) => {
      if (event.type === 'Document' && event.frameId === this.id) this.#response = event;
    });
    session.on('Page.frameNavigated', ({ frame }) => frame.id === this.id && this.#committed(frame));
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => frameId === this.id && this.#moved(url));
  }

  #committed({ loaderId, url }: Protocol.Page.Frame): void {
    const response = this.#response?.loaderId === loaderId ? this.#response.response : undefined;
    const headers = Object.entries(response?.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    this.method = (response && this.#request?.method) ?? 'GET';
    this.status = response?.status ?? 0;
    this.headers = Object.fromEntries(headers);
    this.#allowedUrl = url.startsWith('http') ? url : 'about:blank';
  }

  /** A move within the document cannot be stopped, so a refused one is undone by loading the last allowed page. */
  #moved(url: string): void {
    if (!url.startsWith('http') || url === this.#allowedUrl) return;
    this.#refusal = this.#judge(new URL(url));
    if (!this.#refusal) {
      this.#allowedUrl = url;
      return;
    }
    this.activity.expect(this.id);
    this.session.post('Page.navigate', { url: this.#retreated ? 'about:blank' : this.#allowedUrl });
    this.#retreated = true;
  }

  #judge(url: URL): KeyporterError | undefined {
    return this.#host.guard.judge({ url, method: 'GET', kind: 'page', redirected: false });
  }

  #explain(url: URL, netError: string): KeyporterError {
    const lastHop = new URL(this.#request?.url ?? url);
    return this.#refusal ?? this.#host.guard.dialFailure(lastHop) ?? loadFailed(lastHop.host, netError);
  }

  #beginStep(): void {
    this.#refusal = undefined;
    this.#retreated = false;
    this.activity.noteInput();
  }

  async #deliver(events: () => Promise<unknown>): Promise<void> {
    if (this.dialogs.open) throw dialogOpen();
    this.#beginStep();
    await this.#untilDialog(events).catch((error) => {
      // Closing the tab is a fine way for a page to handle a click.
      if (!(error instanceof PageGoneError)) throw error;
    });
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

/** Chromium's names for a response that came with an error status and no page. */
const ANSWERED = /ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_INVALID_AUTH_CREDENTIALS/;
