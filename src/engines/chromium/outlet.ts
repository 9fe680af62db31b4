import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import { isNetworkFailure, KeyporterError } from '../../contract/errors.ts';
import type { OutgoingRequest } from '../../contract/traffic.ts';
import type { Dial } from '../../core/net/dialer.ts';
import { authorityOf, type Target, targetOf } from '../../core/policy/url.ts';
import { browserClosed } from './failures.ts';
import { Freshness } from './freshness.ts';
import type { Recent } from './recent.ts';
import type { SecretGuard } from './secret-guard.ts';

/** What the outlet needs of the guard of one window. */
export interface Gate {
  readonly dial: Dial;
  /** Whether the window has lately sent something there. */
  wants(origin: string): boolean;
  /** Records nothing. */
  wouldRefuse(request: OutgoingRequest): KeyporterError | undefined;
  readonly refusals: Recent<Refusal>;
}

/** Something that a guard blocked. */
export interface Refusal {
  error: KeyporterError;
  origin: string;
  kind: OutgoingRequest['kind'];
  /** Whether it was blocked for carrying the guarded password. */
  secret: boolean;
}

/** The way out of one browser context. Its windows share connections and storage, so they share what guards those. */
export class Outlet {
  readonly gates = new Set<Gate>();
  readonly secrets = new Set<SecretGuard>();
  readonly freshness = new Freshness();
  readonly #webSockets = new Map<Socket, URL>();
  readonly #dialFailures = new LRUCache<string, KeyporterError>({ max: 200 });

  /** Opens a connection for the proxy. What no guard can pause, such as a WebSocket, is still judged here. */
  async connect(target: Target, webSocket: boolean): Promise<Socket> {
    const url = new URL(`${target.secure ? 'https' : 'http'}://${authorityOf(target)}`);
    const wanting = [...this.gates].filter((gate) => gate.wants(url.origin));
    const gates = wanting.length > 0 ? wanting : [...this.gates];
    const request: OutgoingRequest = { url, method: 'GET', kind: 'asset', redirected: false };
    const refusals = gates.map((gate) => gate.wouldRefuse(request));
    const open = gates[refusals.lastIndexOf(undefined)];
    try {
      if (!open) throw refusals[0] ?? browserClosed();
      const socket = await open.dial(targetOf(url));
      this.#dialFailures.delete(url.origin);
      if (webSocket) this.#follow(socket, url);
      return socket;
    } catch (error) {
      if (error instanceof KeyporterError) this.#noteFailure(gates, url, error);
      throw error;
    }
  }

  /** Why the last connection to this URL's origin failed. Chromium only learns that the proxy hung up. */
  dialFailure(url: URL): KeyporterError | undefined {
    return this.#dialFailures.get(url.origin);
  }

  guardSecret(secret: SecretGuard): () => void {
    this.secrets.add(secret);
    this.#cutWebSockets();
    return () => this.secrets.delete(secret);
  }

  #noteFailure(gates: Gate[], { origin }: URL, error: KeyporterError): void {
    this.#dialFailures.set(origin, error);
    if (isNetworkFailure(error)) return;
    for (const { refusals } of gates) refusals.add({ error, origin, kind: 'asset', secret: false });
  }

  #follow(socket: Socket, url: URL): void {
    this.#webSockets.set(socket, url);
    socket.on('close', () => this.#webSockets.delete(socket));
    this.#cutWebSockets();
  }

  /** What a WebSocket sends cannot be paused and read, so none stays open to where a password may not go. */
  #cutWebSockets(): void {
    for (const [socket, url] of this.#webSockets) {
      if ([...this.secrets].some((secret) => !secret.allowed(url))) socket.destroy();
    }
  }
}
