import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { browserCrashed, browserTimeout, pageGone } from './failures.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

/** Sends one command of the Chrome DevTools Protocol. */
export type Send = <Method extends keyof Commands>(
  method: Method,
  ...params: Commands[Method]['paramsType']
) => Promise<Commands[Method]['returnType']>;

/** Chromium's own refusal of a command, such as one for a document that has just gone. */
export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';
}

interface CdpMessage {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: { sessionId?: string };
  result?: unknown;
  error?: { message: string };
}

/** The conversation with one target: the browser, a page, a cross-origin frame or a worker. */
export class CdpSession {
  /** Called when a command outlives its deadline. */
  onTimeout: ((method: keyof Commands) => void) | undefined;
  /** Its process has died. A navigation starts another, so whoever navigates clears this. */
  crashed = false;
  readonly #connection: CdpConnection;
  readonly id: string | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #waiting = new Map<number, (reply: CdpMessage | Error) => void>();
  readonly #children = new Set<CdpSession>();
  #ended: Error | undefined;

  constructor(connection: CdpConnection, id?: string) {
    this.#connection = connection;
    this.id = id;
    this.on('Inspector.targetCrashed', () => {
      this.crashed = true;
      this.#failWaiting(browserCrashed());
    });
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  readonly send: Send = (method, ...[params]) =>
    new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended);
      if (this.crashed) return reject(browserCrashed());
      const { timeoutMs } = this.#connection;
      const id = this.#connection.write(this.id, method, params);
      const timer = setTimeout(() => {
        this.#waiting.get(id)?.(browserTimeout(timeoutMs));
        this.onTimeout?.(method);
      }, timeoutMs);
      this.#waiting.set(id, (reply) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (reply instanceof Error) reject(reply);
        else if (reply.error) reject(new ProtocolError(`${method}: ${reply.error.message}`));
        else resolve(reply.result as never);
      });
    });

  /** Sends a command whose outcome does not matter, as when its target may be gone already. */
  post<Method extends keyof Commands>(method: Method, ...[params]: Commands[Method]['paramsType']): void {
    if (!this.#ended) this.#connection.write(this.id, method, params);
  }

  /** Returns the function that stops listening. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name][0]) => void): () => void {
    this.#events.on(name, listener);
    return () => this.#events.off(name, listener);
  }

  onEnd(listener: () => void): () => void {
    this.#events.once('end', listener);
    return () => this.#events.off('end', listener);
  }

  /** The session of a target that attached below this one. It ends with this one at the latest. */
  child(id: string): CdpSession {
    const child = this.#connection.session(id);
    this.#children.add(child);
    child.onEnd(() => this.#children.delete(child));
    return child;
  }

  receive(message: CdpMessage): void {
    if (message.method) this.#events.emit(message.method, message.params);
    else if (message.id) this.#waiting.get(message.id)?.(message);
  }

  #failWaiting(error: Error): void {
    for (const answer of this.#waiting.values()) answer(error);
  }

  end(error: Error): void {
    if (this.#ended) return;
    this.#ended = error;
    this.#failWaiting(error);
    this.#events.emit('end');
    for (const child of this.#children) child.end(error);
  }
}

/** The DevTools Protocol over Chromium's pipe, on which each JSON message ends with a zero byte. */
export class CdpConnection {
  readonly root = new CdpSession(this);
  readonly timeoutMs: number;
  commandCount = 0;
  readonly #output: Writable;
  readonly #sessions = new Map<string, CdpSession>();
  #partial = '';

  constructor(input: Readable, output: Writable, timeoutMs: number) {
    this.timeoutMs = timeoutMs;
    this.#output = output;
    const lost = (): void => this.root.end(browserCrashed());
    output.on('error', lost);
    input.on('error', lost).on('close', lost);
    input.setEncoding('utf8').on('data', (chunk: string) => this.#read(chunk));
  }

  session(id: string): CdpSession {
    const session = new CdpSession(this, id);
    this.#sessions.set(id, session);
    session.onEnd(() => this.#sessions.delete(id));
    return session;
  }

  write(sessionId: string | undefined, method: string, params: unknown): number {
    const id = ++this.commandCount;
    this.#output.write(`${JSON.stringify({ id, sessionId, method, params })}\0`);
    return id;
  }

  #read(chunk: string): void {
    const parts = chunk.split('\0');
    parts[0] = this.#partial + parts[0];
    this.#partial = parts.pop() ?? '';
    for (const part of parts) this.#route(JSON.parse(part));
  }

  #route(message: CdpMessage): void {
    if (message.method === 'Target.detachedFromTarget') {
      this.#sessions.get(message.params?.sessionId ?? '')?.end(pageGone());
    }
    (message.sessionId ? this.#sessions.get(message.sessionId) : this.root)?.receive(message);
  }
}

/** Sends input events and waits until the page has handled them, or has opened a dialog. */
export type Deliver = (events: () => Promise<unknown>) => Promise<void>;
