import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Core } from '../../core/core.ts';
import type { OutboundProxy } from '../../core/net/dialer.ts';
import { proxyRefusal } from '../../core/net/proxy-page.ts';
import { authorityOf, type Target } from '../../core/policy/url.ts';
import { isProxied, type ProxySetting } from './proxy-setting.ts';

const LOOKUP_MS = 2000;
/** A resolver that never answers holds a thread for each question, so it is not asked again at once. */
const UNRESOLVED_MS = 5 * 60_000;
const LOG_EVERY_MS = 60_000;
const USUAL_PORT = 443;

/**
 * The operator's proxy. Every connection is a CONNECT tunnel, plain HTTP too, so the proxy's own answers never mix
 * with a site's, and only this file holds its password.
 */
export class HttpProxy implements OutboundProxy {
  readonly #setting: ProxySetting;
  readonly #log: Logger;
  readonly #timeoutMs: number;
  readonly #lookups = new LRUCache<string, Promise<string[]>>({ max: 10_000, ttl: UNRESOLVED_MS });
  readonly #logged = new LRUCache<string, true>({ max: 10, ttl: LOG_EVERY_MS });

  constructor(setting: ProxySetting, log: Logger, timeoutMs: number = LIMITS.connectMs) {
    this.#setting = setting;
    this.#log = log;
    this.#timeoutMs = timeoutMs;
  }

  carries(target: Target, addresses: string[]): boolean {
    return isProxied(this.#setting, target, addresses);
  }

  lookUp(host: string, resolve: (host: string) => Promise<string[]>): Promise<string[]> {
    const known = this.#lookups.get(host);
    if (known) return known;
    const asked = resolve(host);
    const bounded = Promise.race([
      asked.catch(() => []),
      sleep(Math.min(LOOKUP_MS, this.#timeoutMs), [], { ref: false }),
    ]);
    this.#lookups.set(host, bounded);
    // Only silence is remembered. An answer, even a late one, is asked for afresh, and so is a plain "no such name".
    asked.then(
      () => this.#lookups.delete(host),
      ({ code }: NodeJS.ErrnoException) => code === 'ENOTFOUND' && this.#lookups.delete(host),
    );
    return bounded;
  }

  async tunnel(target: Target, host: string): Promise<Socket> {
    const socket = await this.#connect();
    const { login } = this.#setting;
    const path = authorityOf({ ...target, host });
    const authorization = login && { 'proxy-authorization': `Basic ${Buffer.from(login.reveal()).toString('base64')}` };
    try {
      const asking = request({
        method: 'CONNECT',
        path,
        headers: { host: path, connection: 'keep-alive', ...authorization },
        createConnection: () => socket,
      });
      const answered = once(asking.on('error', () => undefined).end(), 'connect', {
        signal: AbortSignal.timeout(this.#timeoutMs),
      });
      const [reply, , early] = (await answered) as [IncomingMessage, Socket, Buffer];
      if (Math.floor(Number(reply.statusCode) / 100) !== 2) throw this.#refusal(target, reply);
      socket.unshift(early);
      return socket;
    } catch (error) {
      socket.destroy();
      throw error instanceof KeyporterError ? error : this.#noTunnel(target, error);
    }
  }

  /** Has every lease mask the proxy's login: one that inspects TLS may quote it in a page, which a frame can show. */
  masking(lease: Core['lease']): Core['lease'] {
    const { login } = this.#setting;
    return async (...asked) => {
      const given = await lease(...asked);
      if (login) given.redactor.add(login, 'token');
      return given;
    };
  }

  /** For `keyporter doctor`. It asks for no tunnel, as no host is sure to be allowed. */
  async check(): Promise<string> {
    (await this.#connect()).destroy();
    return `${authorityOf(this.#setting.at)}, from ${this.#setting.source}, takes connections`;
  }

  async #connect(): Promise<Socket> {
    const { host, port, secure } = this.#setting.at;
    const socket = secure
      ? (await import('node:tls')).connect({ host, port, servername: isIP(host) ? undefined : host })
      : connect({ host, port });
    try {
      await once(socket, secure ? 'secureConnect' : 'connect', { signal: AbortSignal.timeout(this.#timeoutMs) });
      return socket.setNoDelay();
    } catch (error) {
      socket.destroy();
      const cause = causeOf(error);
      const step = /CERT|SIGNATURE/.test(cause)
        ? "Start the gateway with NODE_EXTRA_CA_CERTS naming the authority of the proxy's certificate."
        : `Check that it is running, and its scheme, host and port in ${this.#setting.source}.`;
      throw this.#fault('proxy_unreachable', `cannot be reached (${cause}). ${step}`);
    }
  }

  /** The reply's body and reason are left out: an error page may quote the request, with its password. */
  #refusal(target: Target, { statusCode = 0, headers }: IncomingMessage): KeyporterError {
    if (statusCode === 407) return this.#fault('proxy_refused', this.#loginProblem(headers['proxy-authenticate']));
    const refusal = proxyRefusal(authorityOf(target), statusCode);
    if (refusal.code !== 'proxy_refused' || target.port === USUAL_PORT) return refusal;
    return new KeyporterError(
      refusal.code,
      `${refusal.message} Many proxies tunnel (CONNECT) only to port ${USUAL_PORT}. To go around it, name the proxy in ` +
        'HTTPS_PROXY and this host in NO_PROXY.',
    );
  }

  #loginProblem(challenge = 'Basic'): string {
    const { login, source } = this.#setting;
    if (!/(?:^|,)\s*basic\b/i.test(challenge)) {
      const kind = /\b(?:NTLM|Negotiate|Kerberos|Digest)\b/i.exec(challenge)?.[0] ?? 'a kind of';
      return `wants ${kind} authentication (407), and Keyporter speaks only Basic. Point ${source} at a local relay that speaks it, such as Px or Cntlm.`;
    }
    return login
      ? `does not accept the user and password (407). Correct them in ${source} and restart the gateway.`
      : `wants a user and password (407). Set ${source} to http://user:password@host:port and restart the gateway.`;
  }

  #noTunnel(target: Target, error: unknown): KeyporterError {
    const cause = causeOf(error);
    if (cause.startsWith('HPE_'))
      return this.#fault(
        'proxy_unreachable',
        `does not speak HTTP. Check its scheme and port in ${this.#setting.source}.`,
      );
    return new KeyporterError(
      'site_unreachable',
      `The proxy made no connection to ${authorityOf(target)} (${cause}). Check that the site is up and that the ` +
        'proxy allows it, then try again.',
    );
  }

  /** What stops every connection is logged too, since nobody waits for the answer to a webhook. */
  #fault(code: 'proxy_unreachable' | 'proxy_refused', what: string): KeyporterError {
    const detail = `The proxy ${authorityOf(this.#setting.at)} ${what}`;
    if (!this.#logged.has(detail)) {
      this.#logged.set(detail, true);
      this.#log.warn({ code, detail }, 'the proxy fails');
    }
    return new KeyporterError(code, detail);
  }
}

function causeOf(error: unknown): string {
  const { code = 'no answer' } = error as NodeJS.ErrnoException;
  return code === 'ABORT_ERR' ? 'timed out' : code;
}
