import type { Protocol } from 'devtools-protocol';
import type { KeyporterError } from '../../contract/errors.ts';
import { proxyPage } from '../../core/net/proxy-page.ts';
import type { Activity } from './activity.ts';
import type { CdpSession } from './cdp.ts';
import { loadFailed } from './failures.ts';
import { headersOf } from './freshness.ts';
import type { Guard } from './guard.ts';

/** Chromium's names for a response that came with an error status and no page. */
const ANSWERED = /ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_INVALID_AUTH_CREDENTIALS/;
const MOST_REFUSED_KEPT = 100;

/** How the top document of a tab came to be there. It also sees to it that the tab stays at no refused address. */
export class TopDocument {
  status = 0;
  method = 'GET';
  headers: Record<string, string> = {};
  failure: KeyporterError | undefined;
  /** The latest request for a top document. */
  request: Protocol.Network.Request | undefined;
  /** Why the guard stopped one since the step began. */
  refusal: KeyporterError | undefined;
  /** The requests for data that it has had answered with 401, and has not repeated with success. */
  readonly refusedData = { urls: new Set<string>() };
  readonly #frameId: string;
  readonly #session: CdpSession;
  readonly #guard: Guard;
  readonly #activity: Activity;
  #response: Protocol.Network.ResponseReceivedEvent | undefined;
  #netError = '';
  #allowedUrl = 'about:blank';
  #sentBack = false;

  constructor(frameId: string, session: CdpSession, guard: Guard, activity: Activity) {
    this.#frameId = frameId;
    this.#session = session;
    this.#guard = guard;
    this.#activity = activity;
    session.on('Network.responseReceived', (event) => {
      if (event.type === 'Document' && event.frameId === frameId) this.#response = event;
      if (event.type === 'XHR' || event.type === 'Fetch') this.#dataAnswered(event.response);
    });
    session.on('Network.loadingFailed', ({ type, errorText, canceled }) => {
      if (type === 'Document' && !canceled) this.#netError = errorText;
    });
    session.on('Page.frameNavigated', ({ frame }) => frame.id === frameId && this.#committed(frame));
    session.on('Page.navigatedWithinDocument', (event) => event.frameId === frameId && this.#arrived(event.url));
  }

  beginStep(): void {
    this.refusal = undefined;
    this.#sentBack = false;
  }

  judge(url: URL): KeyporterError | undefined {
    return this.#guard.judge({ url, method: 'GET', kind: 'page', redirected: false });
  }

  /** Why the latest navigation failed. Nothing if the server did answer, albeit with an error status. */
  explain(netError: string, asked: string): KeyporterError | undefined {
    if (ANSWERED.test(netError)) return undefined;
    const lastHop = new URL(this.request?.url ?? asked);
    return this.refusal ?? this.#guard.dialFailure(lastHop) ?? loadFailed(lastHop.host, netError);
  }

  #dataAnswered({ url, status }: Protocol.Network.Response): void {
    const { urls } = this.refusedData;
    const [address = url] = url.split('?', 1);
    if (status < 400) urls.delete(address);
    else if (status === 401 && urls.size < MOST_REFUSED_KEPT) urls.add(address);
  }

  #committed({ loaderId, url, urlFragment = '', unreachableUrl }: Protocol.Page.Frame): void {
    this.refusedData.urls.clear();
    const response = this.#response?.loaderId === loaderId ? this.#response.response : undefined;
    this.status = response?.status ?? 0;
    this.method = (response && this.request?.method) ?? 'GET';
    this.headers = response ? Object.fromEntries(headersOf(response)) : {};
    this.failure = response
      ? proxyPage(URL.parse(response.url)?.host ?? '', this.status, this.headers)
      : unreachableUrl
        ? this.explain(this.#netError, unreachableUrl)
        : undefined;
    if (url === this.request?.url) this.#allowedUrl = url + urlFragment;
    else this.#arrived(url + urlFragment);
  }

  /** A move that made no request, as by `pushState`, cannot be stopped. If refused, the last allowed page is loaded. */
  #arrived(url: string): void {
    if (!url.startsWith('http')) return;
    const refusal = url === this.#allowedUrl ? undefined : this.judge(new URL(url));
    this.#guard.checkpoint.noteRoute(this.#frameId, new URL(url), !refusal);
    if (!refusal) {
      this.#allowedUrl = url;
      return;
    }
    this.refusal = refusal;
    // Queued, so that the tab's other listeners have seen this event and do not take it for the way back.
    queueMicrotask(() => this.#activity.expectNavigation(this.#frameId));
    this.#session.post('Page.navigate', { url: this.#sentBack ? 'about:blank' : this.#allowedUrl });
    this.#sentBack = true;
  }
}
