import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../../contract/errors.ts';
import type { OutgoingRequest, RequestJudge, WireRequest } from '../../contract/traffic.ts';
import type { Dial } from '../../core/net/dialer.ts';
import { judgeUrlShape } from '../../core/policy/url.ts';
import { type CdpSession, ProtocolError } from './cdp.ts';
import { type Checkpoint, type Passage, UNCHECKED } from './checkpoint.ts';
import { Exchanges } from './exchanges.ts';
import { browserClosed } from './failures.ts';
import type { LastCheck } from './last-check.ts';
import type { Gate, Outlet, Refusal } from './outlet.ts';
import { Answers, contentOf, type PausedRequest, wireRequestOf } from './paused-request.ts';
import { Recent } from './recent.ts';
import { isAnswered, saveIfFile } from './saved-page.ts';
import { carriesSecret, type SecretGuard, secretBlocked } from './secret-guard.ts';
import { Senders } from './senders.ts';
import { Undecided } from './undecided.ts';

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
  readonly tree: { get(frameId: string): { origin: string; documentId: string } | undefined };
  noteRequest(request: Protocol.Network.Request, refusal: KeyporterError | undefined): void;
}

export type KeptReply = Omit<Protocol.Fetch.FulfillRequestRequest, 'requestId'>;

type Paused = Protocol.Fetch.RequestPausedEvent;

const NOT_TEXT = new Set<Protocol.Network.ResourceType>(['Image', 'Font', 'Media']);

/** Decides on everything that one window sends (promises 3, 4 and 9). It refuses all until it has rules. */
export class Guard implements Gate {
  readonly refusals = new Recent<Refusal>();
  readonly exchanges = new Exchanges();
  rules: RequestJudge = browserClosed;
  checkpoint: Checkpoint = UNCHECKED;
  dial: Dial = () => Promise.reject(browserClosed());
  onChallenge: ChallengeHandler | undefined;
  /** While set, pictures, fonts and media are not loaded. It counts them. */
  textOnly: { skipped: number } | undefined;
  /** While set, a file that a tab would show is downloaded instead. */
  savesFiles = false;
  /** May answer a GET for an asset, once that has been judged, in the place of the network. */
  standIn: ((url: string) => KeptReply | undefined) | undefined;
  /** Answers the next GET of this page in the same way, since the gateway has it already. */
  page: { url: string; answer: KeptReply } | undefined;
  readonly #outlet: Outlet;
  readonly #secrets: ReadonlySet<SecretGuard>;
  readonly #holds = new Set<Hold['attempts'][number][]>();
  readonly #wanted = new LRUCache<string, true>({ max: 200 });
  readonly #lastCheck: LastCheck;
  /** By frame, method and address. */
  readonly #claims = new Map<string, (standIn: PausedRequest) => void>();
  readonly #senders = new Senders();
  readonly #answers = new Answers();
  readonly #undecided = new Undecided();
  #stalled: (() => void)[] | undefined;

  constructor(outlet: Outlet, lastCheck: LastCheck) {
    this.#lastCheck = lastCheck;
    this.#outlet = outlet;
    this.#secrets = outlet.secrets;
  }

  /** Pauses each request of a target for a decision. */
  watch(session: CdpSession, tab?: GuardedTab): Promise<unknown> {
    const answered = new Set<string>();
    this.exchanges.watch(session, (text) => [...this.#secrets].some((secret) => secret.carries(text)));
    this.#outlet.freshness.watch(session);
    this.#answers.watch(session);
    this.#senders.watch(session);
    this.#undecided.watch(session);
    session.on('Fetch.requestPaused', (paused) =>
      isAnswered(paused) ? saveIfFile(session, paused) : this.#decide(session, paused, tab),
    );
    session.on('Fetch.authRequired', (event) => void this.#answer(session, event, answered));
    session.on('Network.webSocketCreated', ({ url }) => this.#noteWebSocket(url));
    return session.send('Fetch.enable', { handleAuthRequests: true });
  }

  /** The one place where every paused request and every WebSocket message is decided. */
  pass(request: WireRequest, passage: Passage): void {
    const awaitsRoute = !this.#stalled && this.checkpoint.turnsOnRoute(request, passage);
    this.#undecided.add(() => this.#rule(request, passage), awaitsRoute ? passage.paused?.id : undefined);
  }

  /** Takes a frame's next request of this method and address, to send an allowed write in its place. */
  claim(frameId: string, request: WireRequest): { made: Promise<PausedRequest>; release(): void } {
    const name = nameOf(frameId, request);
    return { made: new Promise((take) => this.#claims.set(name, take)), release: () => this.#claims.delete(name) };
  }

  /** Judges where a request goes, and records a refusal. */
  judge(request: OutgoingRequest): KeyporterError | undefined {
    const error = this.#stalled ? browserClosed() : this.wouldRefuse(request);
    if (error) this.refusals.add({ error, origin: request.url.origin, kind: request.kind, secret: false });
    return error;
  }

  wouldRefuse(request: OutgoingRequest): KeyporterError | undefined {
    return judgeUrlShape(request.url) ?? this.rules(request);
  }

  wants(origin: string): boolean {
    return this.#wanted.has(origin);
  }

  dialFailure(url: URL): KeyporterError | undefined {
    return this.#outlet.dialFailure(url);
  }

  /**
   * Lets no further request out. They are left unanswered, since a page that is refused a new token may throw away the
   * one it has.
   */
  stall(): void {
    this.#stalled ??= [];
    this.#undecided.releaseAll();
  }

  /** Chromium sends what is still paused when a session detaches. */
  failStalled(): void {
    for (const fail of this.#stalled?.splice(0) ?? []) fail();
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
    // An empty page has no script, so a request for data is the gateway's own.
    if (tab?.offline && resourceType !== 'XHR' && resourceType !== 'Fetch' && paused.request.method !== 'OPTIONS') {
      tab.noteRequest(paused.request, undefined);
      const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
      session.post('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: '' });
      return;
    }
    const kind = resourceType !== 'Document' ? 'asset' : frameId === tab?.id ? 'page' : 'frame';
    const passage = this.#passageOf(session, paused, kind, tab);
    const url = URL.parse(paused.request.url + (paused.request.urlFragment ?? ''));
    if (!url) return void passage.drop(malformedAddress());
    const refusal = this.#stalled ? undefined : this.#judgeForSignIn(paused, url, kind);
    if (refusal) passage.drop(refusal);
    else this.pass({ ...wireRequestOf(paused, url, kind), ...(passage.isLeftBehind && { type: 'beacon' }) }, passage);
  }

  #rule(request: WireRequest, passage: Passage): void {
    if (this.#stalled) return void this.#stalled.push(() => passage.drop());
    const { paused } = passage;
    const refusal = this.judge(request);
    if (refusal) return void passage.drop(refusal);
    const claim = paused && this.#claims.size > 0 && nameOf(paused.frameId, request);
    const claimant = claim && this.#claims.get(claim);
    if (claimant && this.#claims.delete(claim)) claimant(paused);
    else this.checkpoint.carryOut(this.checkpoint.rule(request, passage), request, passage);
  }

  #passageOf(session: CdpSession, paused: Paused, kind: Refusal['kind'], tab: GuardedTab | undefined): Passage {
    const { requestId, request, resourceType, frameId, networkId: id = requestId } = paused;
    const tellTab = (refusal?: KeyporterError): unknown => kind === 'page' && tab?.noteRequest(request, refusal);
    const drop = (refusal?: KeyporterError): void => {
      tellTab(refusal);
      // An aborted navigation leaves the present document in place, where any other failure shows an error page.
      session.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    };
    const letGo = (): void => {
      this.#wanted.set(new URL(request.url).origin, true);
      this.#lastCheck.expect(paused);
      const carried = [...this.#secrets].some((secret) => carriesSecret(secret, request));
      this.exchanges.sent(paused, kind, carried);
    };
    const send = (): void => {
      if (this.textOnly && NOT_TEXT.has(resourceType) && ++this.textOnly.skipped) return void drop();
      tellTab();
      const kept = request.method === 'GET' && this.#keptFor(request.url, kind);
      if (kept) return void session.post('Fetch.fulfillRequest', { requestId, ...kept });
      letGo();
      const also = this.savesFiles && kind === 'page' ? { interceptResponse: true } : {};
      this.#outlet.freshness.continueRequest(session, paused, tab?.tree.get(frameId)?.origin, also);
    };
    const resume = async (like?: WireRequest): Promise<boolean> => {
      if (session.ended || session.crashed || this.#stalled) return false;
      tellTab();
      letGo();
      return session.send('Fetch.continueRequest', { ...(like && contentOf(like)), requestId }).then(
        () => true,
        (error) => !(error instanceof ProtocolError),
      );
    };
    const answer = (): Promise<number> => this.#answers.to(id, request.url);
    const isLeftBehind = this.#senders.isLeftBehind(paused, tab?.tree.get(frameId));
    return { send, drop, tabId: tab?.id, isLeftBehind, paused: { id, frameId, resume, answer } };
  }

  #keptFor(url: string, kind: Refusal['kind']): KeptReply | undefined {
    if (kind === 'asset') return this.standIn?.(url);
    const { page } = this;
    if (kind !== 'page' || page?.url !== url) return undefined;
    this.page = undefined;
    return page.answer;
  }

  #judgeForSignIn({ request, frameId }: Paused, url: URL, kind: Refusal['kind']): KeyporterError | undefined {
    const held = kind !== 'asset' && this.noteNavigation(frameId, url.origin);
    const leak = this.#judgeSecrets(url, kind, (secret) => carriesSecret(secret, request));
    if (leak || !held) return leak;
    return new KeyporterError('action_failed', 'The page is held while signing in. Try again afterwards.');
  }

  #judgeSecrets(url: URL, kind: Refusal['kind'], carries: (s: SecretGuard) => boolean): KeyporterError | undefined {
    if (![...this.#secrets].some((secret) => !secret.allowed(url) && carries(secret))) return undefined;
    const error = secretBlocked(url.origin);
    this.refusals.add({ error, origin: url.origin, kind, secret: true });
    return error;
  }

  #noteWebSocket(address: string): void {
    const url = URL.parse(address.replace(/^ws/, 'http'));
    if (!url) return;
    this.#wanted.set(url.origin, true);
    this.#judgeSecrets(url, 'asset', (secret) => carriesSecret(secret, { url: address, headers: {} }));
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

function nameOf(frameId: string, { method, url }: WireRequest): string {
  return `${frameId} ${method} ${url.origin}${url.pathname}${url.search}`;
}

function malformedAddress(): KeyporterError {
  return new KeyporterError('invalid_url', 'The page asked for a malformed address. Try another link.');
}
