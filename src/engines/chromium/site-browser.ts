import type { Protocol } from 'devtools-protocol';
import pLimit from 'p-limit';
import type { OriginStorage, SessionState, StoredCookie } from '../../contract/session.ts';
import type { RequestJudge } from '../../contract/traffic.ts';
import type { Dial } from '../../core/net/dialer.ts';
import { COOKIES, changesOf } from '../../core/session/changes.ts';
import type { CdpSession } from './cdp.ts';
import { type Checkpoint, UNCHECKED } from './checkpoint.ts';
import type { Chromium } from './chromium.ts';
import type { CookieStore } from './cookies.ts';
import { type DialogHandler, declineDialog } from './dialogs.ts';
import { type Download, Downloads } from './downloads.ts';
import type { Exchange } from './exchanges.ts';
import { actionFailed, browserClosed } from './failures.ts';
import { type Frame, pageScript, warmUps } from './frame.ts';
import { type ChallengeHandler, Guard, type Hold } from './guard.ts';
import type { Outlet, Refusal } from './outlet.ts';
import samplePagesSource from './page/sample-pages.ts?script';
import type { SecretGuard } from './secret-guard.ts';
import type { SiteStorage } from './site-storage.ts';
import { type TabItems, WindowStorage } from './storage.ts';
import type { Tab } from './tab.ts';
import { MAX_TABS, Tabs } from './tabs.ts';
import { type FileChooser, Targets } from './targets.ts';

const samplePages = pageScript<typeof import('./page/sample-pages.ts')>(samplePagesSource);

export interface WindowRules {
  judge: RequestJudge;
  dial: Dial;
  /** Without one, whatever may go to its address is sent. */
  checkpoint?: Checkpoint;
}

/** A blank tab that no window has any more, for the next one to take. */
export interface LeftTab {
  targetId: string;
  items: TabItems;
}

export type Attached = [session: CdpSession, target: Protocol.Target.TargetInfo];

/** What a window needs of its context. */
export interface WindowHost {
  readonly id: string;
  readonly chromium: Chromium;
  readonly outlet: Outlet;
  readonly cookies: CookieStore;
  readonly storage: SiteStorage;
  /** Attaches to a tab that was left, or to a new one. */
  attach(targetId?: string): Promise<Attached>;
  noteChange(what: 'cookies' | 'storage', window: SiteBrowser): void;
  /** Sees to it that a window which has been closed is ended. */
  retire(window: SiteBrowser): Promise<void>;
}

/** One window on a site: some tabs of a browser context, which no other window sees, under a guard of their own. */
export class SiteBrowser {
  /** By default alerts are accepted, and confirms and prompts dismissed. */
  onDialog: DialogHandler = declineDialog;
  /** Resolves when this window has been closed or has crashed, and is gone. */
  readonly whenClosed: Promise<void>;
  /** These three are for its context. */
  readonly guard: Guard;
  readonly targets: Targets;
  readonly storage: WindowStorage;
  readonly #host: WindowHost;
  readonly #downloads: Downloads;
  readonly #tabs = new Tabs(() => void this.close());
  readonly #secrets = new Set<() => void>();
  readonly #closing = new AbortController();
  readonly #oneTabAtATime = pLimit(1);
  #ended: Error | undefined;

  /** It can reach nothing until `start`. */
  constructor(host: WindowHost, items?: TabItems) {
    const { chromium } = host;
    this.#host = host;
    this.guard = new Guard(host.outlet, chromium.lastCheck);
    this.storage = new WindowStorage(host.storage, items);
    this.#downloads = new Downloads(chromium, host.id, (frameId) => this.tabs.find((tab) => tab.tree.get(frameId)));
    this.targets = new Targets(
      {
        guard: this.guard,
        timeoutMs: chromium.timeoutMs,
        onDialog: (dialog) => (this.closed ? declineDialog(dialog) : this.onDialog(dialog)),
        tabs: this.#tabs,
        onLeaving: (origin, left) => this.storage.noteLeaving(origin, left),
        onDocument: (frame, tab) => this.#addDocument(frame, tab),
        onNewTab: (opener, url, method) => void this.#openFor(opener, url, method),
        onChange: (what) => host.noteChange(what, this),
      },
      chromium.userAgent,
    );
    this.whenClosed = new Promise((resolve) => {
      this.#closing.signal.addEventListener('abort', () => {
        this.guard.stall();
        resolve(host.retire(this));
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

  /** The context calls this once, as it hands the window out. */
  async start({ judge, dial, checkpoint = UNCHECKED }: WindowRules, userAgent: string): Promise<void> {
    await Promise.all([this.targets.setUserAgent(userAgent), this.storage.seed(this.tab)]);
    this.#closing.signal.throwIfAborted();
    this.guard.rules = judge;
    this.guard.checkpoint = checkpoint;
    this.guard.dial = this.#host.chromium.authorities?.around(dial) ?? dial;
    this.#host.outlet.gates.add(this.guard);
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

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  get guardsSecret(): boolean {
    return this.#secrets.size > 0;
  }

  /** Answers HTTP Basic challenges. Without one they are cancelled at once, and the 401 page shows. */
  set onChallenge(handler: ChallengeHandler | undefined) {
    this.guard.onChallenge = handler;
  }

  switchTo(tab: Tab): void {
    this.#tabs.switchTo(tab);
  }

  /** Opens a blank tab beside the others. */
  addTab(): Promise<Tab> {
    return this.#oneTabAtATime(async () => {
      if (this.tabs.length >= MAX_TABS) throw actionFailed(`${MAX_TABS} tabs are open on this site. Close one first.`);
      const tab = await this.openTab({});
      this.#tabs.hadPopups = true;
      await this.storage.copyTo(tab);
      return tab;
    });
  }

  /** The context's cookies, and the storage of every origin that was restored or visited. */
  async state(): Promise<SessionState> {
    const origins = await this.origins();
    return { cookies: await this.cookies(), origins, userAgent: this.targets.userAgent };
  }

  origins(): Promise<OriginStorage[]> {
    return this.storage.capture(
      () => [this.tab, ...this.tabs].filter((tab) => !tab.closed),
      () => this.openTab({ offline: true }),
    );
  }

  async cookies(): Promise<StoredCookie[]> {
    if (this.#ended) throw this.#ended;
    return this.#host.cookies.all();
  }

  /** Removes the cookies and the storage that `state` does not have. */
  async keepOnly(whole: SessionState, { cookies, origins }: SessionState): Promise<void> {
    const foreign = whole.origins.filter((stored) => !origins.includes(stored)).map(({ origin }) => origin);
    await Promise.all([
      this.#host.cookies.change(changesOf(COOKIES, whole.cookies, cookies)),
      this.#host.storage.clear(this.tab, foreign),
    ]);
  }

  /** Leaves a blank tab, and the context without storage. */
  async clearStorage(): Promise<void> {
    if (this.tab.url !== 'about:blank') await this.tab.blank();
    await this.#host.storage.clear(this.tab, [...this.#host.storage.used]);
    await this.storage.seed(this.tab);
  }

  /**
   * Blocks and records whatever any window of the context would send with a password to a URL that is not allowed, and
   * closes every WebSocket to such a place. Returns the function that ends this.
   */
  guardSecret(secret: SecretGuard): () => void {
    const stop = this.#host.outlet.guardSecret(secret);
    this.#secrets.add(stop);
    return () => this.#secrets.delete(stop) && stop();
  }

  /** Blocks and reports the navigations of every frame until it is released. */
  hold(): Hold {
    return this.guard.hold();
  }

  takeRefusals(): Refusal[] {
    return this.guard.refusals.take();
  }

  /** The latest requests for documents and data, oldest first. An unanswered one gets its status later. */
  takeExchanges(): Exchange[] {
    return this.guard.exchanges.recent.take();
  }

  /** The tabs that pages have opened and that are still open. The opener's `settle` waits for them. */
  takePopups(): Tab[] {
    return this.#tabs.popups.take().filter((tab) => !tab.closed);
  }

  takeDownloads(): Download[] {
    return this.#downloads.take();
  }

  takeFileChoosers(): FileChooser[] {
    return this.targets.fileChoosers.take();
  }

  /** The origins whose passkey prompts were cancelled. */
  takePasskeyPrompts(): string[] {
    return this.targets.passkeys.cancelled.take();
  }

  /** See `Activity.untilAnswered`. */
  async untilAnswered(evenReads: boolean): Promise<void> {
    await Promise.all(this.tabs.map((tab) => tab.activity.untilAnswered(evenReads)));
  }

  /** Nothing more is sent from now on, and the calls under way fail. */
  close(): Promise<void> {
    this.#closing.abort(browserClosed());
    return this.whenClosed;
  }

  /** Blanks the tab of a window that is closing, if another window could go on in it. */
  async vacate(): Promise<LeftTab | undefined> {
    const { tab } = this;
    if (this.#tabs.hadPopups || tab.closed || tab.session.crashed || tab.dialogs.open) return undefined;
    if (tab.url !== 'about:blank') await tab.blank();
    return { targetId: tab.id, items: this.storage.items };
  }

  /** Lets go of every tab at once, and closes all but one that was vacated. */
  end(reason: Error, left?: LeftTab): void {
    if (this.#ended) return;
    this.#ended = reason;
    this.#closing.abort(reason);
    this.#host.outlet.gates.delete(this.guard);
    this.guard.failStalled();
    this.#tabs.end(reason, this.#host.chromium.root, this.#tabs.get(left?.targetId));
    this.#downloads.close();
    for (const stop of this.#secrets) stop();
  }

  async openTab({ offline = false, targetId }: { offline?: boolean; targetId?: string | undefined }): Promise<Tab> {
    if (this.#ended) throw this.#ended;
    const tab = this.targets.adoptPage(...(await this.#host.attach(targetId)), offline);
    await this.targets.prepared(tab);
    if (!this.#ended) return tab;
    await tab.close();
    throw this.#ended;
  }

  /** The tab that Chromium opens belongs to no window and is closed, so a guarded one takes its place. */
  async #openFor({ activity }: Tab, url: string, method: 'GET' | 'POST'): Promise<void> {
    if (method === 'POST') {
      const error = actionFailed('A form cannot be sent to a new tab, so it was not sent. Click without modifiers.');
      return this.guard.refusals.add({ error, origin: URL.parse(url)?.origin ?? '', kind: 'page', secret: false });
    }
    activity.begin(url, Number.POSITIVE_INFINITY);
    const tab = await this.addTab().catch(() => undefined);
    if (tab) {
      await tab
        .goto(url)
        .then(() => tab.settle())
        .catch(() => undefined);
      if (tab.url === 'about:blank') await tab.close();
      else this.#tabs.popups.add(tab);
    }
    activity.end(url);
  }

  #addDocument(frame: Frame, tab: Tab): void {
    if (tab.offline) return;
    this.storage.noteDocument(frame);
    if (!frame.parent) this.guard.checkpoint.noteDocument(tab.id, frame.url);
    this.guard.noteNavigation(frame.id, frame.origin);
  }
}
