import type { Socket } from 'node:net';
import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../../contract/errors.ts';
import type { OutgoingRequest, RequestJudge } from '../../contract/traffic.ts';
import type { Dial } from '../../core/net/dialer.ts';
import { authorityOf, judgeUrlShape, type Target, targetOf } from '../../core/policy/url.ts';
import type { CdpSession } from './cdp.ts';
import { Exchanges } from './exchanges.ts';
import { browserClosed } from './failures.ts';
import { Recent } from './recent.ts';
import { carriesSecret, type SecretGuard, secretBlocked } from './secret-guard.ts';

/** Something that the guard blocked. */
export interface Refusal {
  error: KeyporterError;
  origin: string;
  kind: OutgoingRequest['kind'];
  /** Whether it was blocked for carrying the guarded password. */
  secret: boolean;
}

export interface Hold {
  /** The navigations tried since the hold began. Typing must stop when there is one. */
  readonly attempts: readonly { origin: string; frameId: string }[];
  release(): void;
}

/** Answers an HTTP Basic or Digest challenge, or cancels it by returning nothing. */
export type ChallengeHandler = (challenge: {
  url: URL;
  scheme: string;
  realm: string;
  /** The last answer to this very request was rejected. */
  repeated: boolean;
}) => Credentials | undefined | Promise<Credentials | undefined>;

interface Credentials {
  username: string;
  password: string;
}

/** The tab that a target belongs to, as far as the guard needs it. */
export interface GuardedTab {
  readonly id: string;
  /** While set, its documents are empty pages that never reach the network. */
  readonly offline: boolean;
  noteRequest(request: Protocol.Network.Request, refusal: KeyporterError | undefined): void;
}

type Paused = Protocol.Fetch.RequestPausedEvent;

/** Decides on everything that one browser context sends (promises 3 and 4). It refuses all until it has rules. */
export class Guard {
  readonly refusals = new Recent<Refusal>();
  readonly exchanges = new Exchanges();
  rules: { judge: RequestJudge; dial: Dial } = { judge: browserClosed, dial: () => Promise.reject(browserClosed()) };
  onChallenge: ChallengeHandler | undefined;
  readonly #secrets = new Set<SecretGuard>();
  readonly #holds = new Set<Hold['attempts'][number][]>();
  readonly #webSockets = new Map<Socket, URL>();
  readonly #dialFailures = new LRUCache<string, KeyporterError>({ max: 200 });

  /** Pauses each request of a target for a decision. */
  watch(session: CdpSession, tab?: GuardedTab): Promise<unknown> {
    const answered = new Set<string>();
    this.exchanges.watch(session, (text) => [...this.#secrets].some((secret) => secret.carries(text)));
    session.on('Fetch.requestPaused', (paused) => this.#decide(session, paused, tab));
    session.on('Fetch.authRequired', (event) => void this.#answer(session, event, answered));
    session.on('Network.webSocketCreated', ({ url }) => this.#noteWebSocket(url));
    return session.send('Fetch.enable', { handleAuthRequests: true });
  }

  /** Judges a request, and records a refusal. */
  judge(request: OutgoingRequest): KeyporterError | undefined {
    const error = judgeUrlShape(request.url) ?? this.rules.judge(request);
    if (error) this.refusals.add({ error, origin: request.url.origin, kind: request.kind, secret: false });
    return error;
  }

  /** Opens a connection for the proxy. What never passes `watch`, such as a WebSocket, is still judged here. */
  async connect(target: Target, webSocket: boolean): Promise<Socket> {
    const url = new URL(`${target.secure ? 'https' : 'http'}://${authorityOf(target)}`);
    const refusal = this.judge({ url, method: 'GET', kind: 'asset', redirected: false });
    if (refusal) throw refusal;
    const socket = await this.#dial(url);
    if (webSocket) {
      this.#webSockets.set(socket, url);
      socket.on('close', () => this.#webSockets.delete(socket));
      this.#cutWebSockets();
    }
    return socket;
  }

  /** Why the last connection to this URL's origin failed. Chromium only learns that the proxy hung up. */
  dialFailure(url: URL): KeyporterError | undefined {
    return this.#dialFailures.get(url.origin);
  }

  guardSecret(secret: SecretGuard): () => void {
    this.#secrets.add(secret);
    this.#cutWebSockets();
    return () => this.#secrets.delete(secret);
  }

  hold(): Hold {
    const attempts: Hold['attempts'][number][] = [];
    this.#holds.add(attempts);
    return { attempts, release: () => this.#holds.delete(attempts) };
  }

  /** Tells the holds that a frame is leaving its document. Returns whether there is one. */
  noteNavigation(frameId: string, origin: string): boolean {
    for (const attempts of this.#holds) attempts.push({ origin, frameId });
    return this.#holds.size > 0;
  }

  #decide(session: CdpSession, paused: Paused, tab: GuardedTab | undefined): void {
    const { requestId, resourceType, frameId } = paused;
    if (tab?.offline) {
      tab.noteRequest(paused.request, undefined);
      const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
      session.post('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: '' });
      return;
    }
    const kind = resourceType !== 'Document' ? 'asset' : frameId === tab?.id ? 'page' : 'frame';
    const refusal = this.#judgePaused(paused, kind);
    if (kind === 'page') tab?.noteRequest(paused.request, refusal);
    if (refusal) {
      // An aborted navigation leaves the present document in place, where any other failure shows an error page.
      session.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      return;
    }
    session.post('Fetch.continueRequest', { requestId });
    const carried = [...this.#secrets].some((secret) => carriesSecret(secret, paused.request));
    this.exchanges.sent(paused, kind, carried);
  }

  #judgePaused({ request, frameId, redirectedRequestId }: Paused, kind: Refusal['kind']): KeyporterError | undefined {
    const url = URL.parse(request.url + (request.urlFragment ?? ''));
    if (!url) return new KeyporterError('invalid_url', 'The page asked for a malformed address. Try another link.');
    const held = kind !== 'asset' && this.noteNavigation(frameId, url.origin);
    const leak = this.#judgeSecrets(url, kind, (secret) => carriesSecret(secret, request));
    if (leak) return leak;
    if (held) return new KeyporterError('action_failed', 'The page is held while signing in. Try again afterwards.');
    return this.judge({ url, kind, method: request.method, redirected: redirectedRequestId !== undefined });
  }

  #judgeSecrets(url: URL, kind: Refusal['kind'], carries: (s: SecretGuard) => boolean): KeyporterError | undefined {
    if (![...this.#secrets].some((secret) => !secret.allowed(url) && carries(secret))) return undefined;
    const error = secretBlocked(url.origin);
    this.refusals.add({ error, origin: url.origin, kind, secret: true });
    return error;
  }

  /** What a WebSocket sends cannot be paused and read, so none stays open to where a password may not go. */
  #cutWebSockets(): void {
    for (const [socket, url] of this.#webSockets) {
      if ([...this.#secrets].some((secret) => !secret.allowed(url))) socket.destroy();
    }
  }

  #noteWebSocket(address: string): void {
    const url = URL.parse(address.replace(/^ws/, 'http'));
    if (url) this.#judgeSecrets(url, 'asset', (secret) => carriesSecret(secret, { url: address, headers: {} }));
  }

  async #dial(url: URL): Promise<Socket> {
    const { origin } = url;
    try {
      const socket = await this.rules.dial(targetOf(url));
      this.#dialFailures.delete(origin);
      return socket;
    } catch (error) {
      if (!(error instanceof KeyporterError)) throw error;
      this.#dialFailures.set(origin, error);
      if (error.code !== 'site_unreachable') this.refusals.add({ error, origin, kind: 'asset', secret: false });
      throw error;
    }
  }

  async #answer(session: CdpSession, event: Protocol.Fetch.AuthRequiredEvent, answered: Set<string>): Promise<void> {
    const { requestId, request, authChallenge } = event;
    const { scheme, realm } = authChallenge;
    const repeated = answered.has(requestId);
    answered.add(requestId);
    const ask = async (): Promise<Credentials | undefined> =>
      this.onChallenge?.({ url: new URL(request.url), scheme, realm, repeated });
    const credentials = await ask().catch(() => undefined);
    session.post('Fetch.continueWithAuth', {
      requestId,
      // Sending a rejected password again is how accounts get locked (promise 6).
      authChallengeResponse:
        credentials && !repeated ? { response: 'ProvideCredentials', ...credentials } : { response: 'CancelAuth' },
    });
  }
}
