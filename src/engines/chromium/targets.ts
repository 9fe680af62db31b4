import type { Protocol } from 'devtools-protocol';
import type { StorageItem } from '../../contract/session.ts';
import type { CdpSession } from './cdp.ts';
import { VIEWPORT } from './flags.ts';
import { type Frame, WORLD_NAME } from './frame.ts';
import { PageFaults } from './page-faults.ts';
import { CANCELLED, PasskeyPrompts } from './passkey-prompts.ts';
import { Recent } from './recent.ts';
import { guardSockets } from './sockets.ts';
import { Tab, type TabHost } from './tab.ts';
import type { Tabs } from './tabs.ts';
import { presenting } from './user-agent.ts';
import { WAIT_LIMIT_MS } from './wait-limits.ts';
import { parseReport, WATCH_NAME, WATCH_SCRIPT, watchCall } from './watch.ts';

type TargetInfo = Protocol.Target.TargetInfo;

/** A page asked for files. No window opens: whoever takes this fills the input, through `frame.callOnNode`. */
export interface FileChooser {
  frame: Frame;
  backendNodeId: number;
  multiple: boolean;
}

export interface TargetHost extends TabHost {
  tabs: Tabs;
  onLeaving(origin: string, sessionStorage: StorageItem[]): void;
  onDocument(frame: Frame, tab: Tab): void;
  /** Chromium would open a tab of its own for a link or a form, as it does while Control is held. */
  onNewTab(opener: Tab, url: string, method: 'GET' | 'POST'): void;
  /** Something has happened that may have changed them. */
  onChange(what: 'cookies' | 'storage'): void;
}

/** Bodies are never read back, so Chromium need not keep them. */
const NO_BUFFERS = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1024 };

const STORAGE_EVENTS = [
  'DOMStorage.domStorageItemAdded',
  'DOMStorage.domStorageItemUpdated',
  'DOMStorage.domStorageItemRemoved',
  'DOMStorage.domStorageItemsCleared',
  'Storage.indexedDBContentUpdated',
  'Storage.indexedDBListUpdated',
] as const;

/** Guards and follows every target of one window, each before it runs. */
export class Targets {
  readonly fileChoosers = new Recent<FileChooser>();
  readonly passkeys = new PasskeyPrompts();
  readonly faults = new PageFaults();
  readonly #host: TargetHost;
  readonly #prepared = new WeakMap<Tab, Promise<unknown>>();
  readonly #documentSessions = new Set<CdpSession>();
  #hasServiceWorker = false;
  #userAgent: string;

  constructor(host: TargetHost, userAgent: string) {
    this.#host = host;
    this.#userAgent = userAgent;
  }

  get userAgent(): string {
    return this.#userAgent;
  }

  async setUserAgent(userAgent: string): Promise<void> {
    if (userAgent === this.#userAgent) return;
    this.#userAgent = userAgent;
    await Promise.all(
      this.#host.tabs.all().map((tab) => tab.send('Network.setUserAgentOverride', presenting(userAgent))),
    );
  }

  /** Takes a shared worker or a service worker. */
  adoptWorker(session: CdpSession, target: TargetInfo): void {
    void this.#prepare(session, target, undefined);
  }

  adoptPage(session: CdpSession, target: TargetInfo, offline = false): Tab {
    const tab = new Tab(target.targetId, session, this.#host.tabs.get(target.openerId), this.#host);
    tab.offline = offline;
    session.post('Emulation.setDeviceMetricsOverride', {
      ...VIEWPORT,
      screenWidth: VIEWPORT.width,
      screenHeight: VIEWPORT.height,
      deviceScaleFactor: 1,
      mobile: false,
    });
    session.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    this.#prepared.set(tab, this.#prepare(session, target, tab));
    this.#host.tabs.add(tab);
    return tab;
  }

  async prepared(tab: Tab): Promise<void> {
    await this.#prepared.get(tab);
  }

  async #prepare(session: CdpSession, target: TargetInfo, tab: Tab | undefined): Promise<void> {
    session.onTimeout ??= () => session.post('Runtime.terminateExecution');
    tab?.activity.watch(session);
    if (tab && !tab.offline) this.faults.watch(session);
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      void this.#prepare(session.child(sessionId), targetInfo, tab);
    });
    session.on('Network.responseReceivedExtraInfo', ({ headers }) => {
      if (Object.keys(headers).some((name) => /^set-cookie$/i.test(name))) this.#host.onChange('cookies');
    });
    const guarding = this.#host.guard.watch(session, tab);
    session.post('Network.enable', NO_BUFFERS);
    session.post('Network.setUserAgentOverride', presenting(this.#userAgent));
    session.post('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'service_worker', exclude: true }, {}],
    });
    guardSockets(session, target.type, {
      pass: (message, passage) => this.#host.guard.pass(message, { ...passage, tabId: tab?.id }),
    });
    if (tab && (target.type === 'page' || target.type === 'iframe')) this.#followDocuments(session, target, tab);
    try {
      // A dedicated worker or worklet has no Fetch domain: its requests pause at the frame that made it.
      await guarding.catch((error) => (/^work(er|let)$/.test(target.type) ? undefined : Promise.reject(error)));
      await session.send('Runtime.runIfWaitingForDebugger');
    } catch {
      // A target that cannot be guarded stays paused.
    }
  }

  /**
   * A service worker could answer a navigation itself, and the guard would never see it. Bypassing also turns off the
   * memory cache, so it begins only when the first one appears, which is then still paused.
   */
  bypassServiceWorkers(sessions: Iterable<CdpSession> = this.#documentSessions): void {
    this.#hasServiceWorker = true;
    for (const session of sessions) session.post('Network.setBypassServiceWorker', { bypass: true });
  }

  #hear(tab: Tab, session: CdpSession, contextId: number, payload: string): void {
    const frame = tab.frames().find((each) => each.session === session && each.worlds.page?.id === contextId);
    const report = parseReport(payload);
    if (report?.type === 'passkey') {
      const answer = frame ? this.passkeys.hear(tab, frame, report.id, report.question) : CANCELLED;
      if (answer)
        session.post('Runtime.evaluate', {
          expression: watchCall('answerPasskey', report.id, answer),
          contextId,
          silent: true,
        });
    }
    if (!frame) return;
    if (report?.type === 'download') tab.activity.expect('download', WAIT_LIMIT_MS.slow);
    if (report?.type === 'leaving') this.#host.onLeaving(frame.origin, report.sessionStorage);
  }

  #followStorage(session: CdpSession): void {
    const tracked = new Set<string>();
    session.on('Page.frameNavigated', ({ frame: { securityOrigin: origin } }) => {
      if (origin.startsWith('http') && !tracked.has(origin))
        session.post('Storage.trackIndexedDBForOrigin', { origin });
      tracked.add(origin);
    });
    for (const event of STORAGE_EVENTS) session.on(event, () => this.#host.onChange('storage'));
    session.post('DOMStorage.enable');
  }

  #followDocuments(session: CdpSession, target: TargetInfo, tab: Tab): void {
    tab.tree.watch(session, target);
    session.on('Page.frameNavigated', ({ frame: { id } }) => {
      const frame = tab.tree.get(id);
      if (frame) this.#host.onDocument(frame, tab);
    });
    session.on('Page.windowOpen', () => tab.activity.expect('popup'));
    session.on('Page.frameRequestedNavigation', ({ disposition, reason, url }) => {
      if (disposition === 'newTab' || disposition === 'newWindow')
        this.#host.onNewTab(tab, url, reason === 'formSubmissionPost' ? 'POST' : 'GET');
    });
    session.on('Page.fileChooserOpened', ({ frameId, backendNodeId, mode }) => {
      const frame = tab.tree.get(frameId);
      if (frame && backendNodeId) this.fileChoosers.add({ frame, backendNodeId, multiple: mode === 'selectMultiple' });
    });
    session.on('Runtime.bindingCalled', (call) => this.#hear(tab, session, call.executionContextId, call.payload));
    if (!tab.offline) this.#followStorage(session);
    this.#documentSessions.add(session);
    session.onEnd(() => this.#documentSessions.delete(session));
    if (this.#hasServiceWorker) this.bypassServiceWorkers([session]);
    session.post('Page.enable', {});
    session.post('Page.setLifecycleEventsEnabled', { enabled: true });
    session.post('Page.setInterceptFileChooserDialog', { enabled: true });
    session.post('Runtime.enable');
    session.post('Runtime.addBinding', { name: WATCH_NAME });
    session.post('Page.addScriptToEvaluateOnNewDocument', { source: WATCH_SCRIPT, runImmediately: true });
    session.post('Page.addScriptToEvaluateOnNewDocument', { source: '', worldName: WORLD_NAME });
  }
}
