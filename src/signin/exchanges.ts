import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../browser/cdp.ts';
import { carriesSecret, type SecretGuard } from '../browser/secret-guard.ts';

/** A navigation or a script's request, with its redirects. */
export interface Exchange {
  /** Of the last hop. */
  method: string;
  navigation: boolean;
  carriesPassword: boolean;
  /** It sends something, unlike a plain read. */
  sends: boolean;
  redirects: number;
  /** Absent until it is answered, and 0 if it failed. */
  status?: number;
}

const WATCHED = new Set(['Document', 'XHR', 'Fetch']);

/** What pages have asked of servers since the last step of a sign-in. A script's answer shows nowhere else. */
export class Exchanges {
  readonly #password: SecretGuard;
  readonly #byId = new Map<string, Exchange>();
  readonly #watched = new Map<CdpSession, (() => void)[]>();

  constructor(password: SecretGuard) {
    this.#password = password;
  }

  get all(): Exchange[] {
    return [...this.#byId.values()];
  }

  /** The request that sent the form. A page that hashes the password first is judged by its first write. */
  get submission(): Exchange | undefined {
    return this.all.find((each) => each.carriesPassword) ?? this.all.find((each) => each.sends);
  }

  forget(): void {
    this.#byId.clear();
  }

  watch(session: CdpSession): void {
    if (this.#watched.has(session)) return;
    this.#watched.set(session, [
      session.on('Network.requestWillBeSent', (event) => this.#sent(event)),
      session.on('Network.responseReceived', ({ requestId, response }) => this.#answered(requestId, response.status)),
      session.on('Network.loadingFailed', ({ requestId }) => this.#answered(requestId, 0)),
      session.on('Network.webSocketFrameSent', ({ requestId, response }) => {
        const carriesPassword = this.#password.carries(response.payloadData);
        const exchange = { method: 'GET', navigation: false, carriesPassword, sends: true, redirects: 0, status: 101 };
        if (!this.#byId.has(requestId)) this.#byId.set(requestId, exchange);
      }),
    ]);
  }

  close(): void {
    for (const stop of [...this.#watched.values()].flat()) stop();
  }

  #sent({ requestId, request, type = 'Other' }: Protocol.Network.RequestWillBeSentEvent): void {
    const { method } = request;
    const earlier = this.#byId.get(requestId);
    if (earlier) Object.assign(earlier, { method, redirects: earlier.redirects + 1 });
    if (earlier || !WATCHED.has(type)) return;
    const url = URL.parse(request.url);
    if (!url || !this.#password.allowed(url)) return;
    const carriesPassword = carriesSecret(this.#password, request);
    const navigation = type === 'Document';
    this.#byId.set(requestId, { method, navigation, carriesPassword, sends: method !== 'GET', redirects: 0 });
  }

  #answered(requestId: string, status: number): void {
    const exchange = this.#byId.get(requestId);
    if (exchange) exchange.status ??= status;
  }
}
