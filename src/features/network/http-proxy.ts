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
import { ProxyLogin, type TunnelAnswer, wantsLogin } from './proxy-login.ts';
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
  readonly #login: ProxyLogin | undefined;
  readonly #lookups = new LRUCache<string, Promise<string[]>>({ max: 10_000, ttl: UNRESOLVED_MS });
  readonly #logged = new LRUCache<string, true>({ max: 10, ttl: LOG_EVERY_MS });

  constructor(setting: ProxySetting, log: Logger, timeoutMs: number = LIMITS.connectMs) {
    this.#setting = setting;
    this.#log = log;
    this.#timeoutMs = timeoutMs;
    this.#login = setting.login && new ProxyLogin((authority, withLogin) => this.#ask(authority, withLogin));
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
    const authority = authorityOf({ ...target, host });
    const answer = await (this.#login?.open(authority) ?? this.#ask(authority, false));
    if (answer.socket) return answer.socket;
    throw this.#refusal(target, answer);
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

  /** For `keyporter doctor`. No host is sure to be allowed, so it asks only for a tunnel whose login was rejected. */
  async check(): Promise<string> {
    (await this.#connect()).destroy();
    const rejection = await this.#login?.recheck();
    if (rejection) throw this.#loginProblem(rejection);
    return `${authorityOf(this.#setting.at)}, from ${this.#setting.source}, takes connections`;
  }

  /** The reply's body and reason are left out: an error page may quote the request, with its password. */
  async #ask(path: string, withLogin: boolean): Promise<TunnelAnswer> {
    const socket = await this.#connect();
    const login = withLogin ? this.#setting.login : undefined;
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
      const [{ statusCode: status = 0, headers }, , early] = (await answered) as [IncomingMessage, Socket, Buffer];
      if (Math.floor(status / 100) === 2) {
        socket.unshift(early);
        return { status, socket };
      }
      socket.destroy();
      return { status, challenge: headers['proxy-authenticate'] };
    } catch (error) {
      socket.destroy();
      throw this.#noTunnel(path, error);
    }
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
        : `Check that it is running, and its scheme, host and port in ${this.#setting.source}.${this.#wayAround()}`;
      throw this.#fault('proxy_unreachable', `cannot be reached (${cause}). ${step}`);
    }
  }

  #refusal(target: Target, answer: TunnelAnswer): KeyporterError {
    if (wantsLogin(answer) && !this.#login?.isGood) return this.#loginProblem(answer);
    const { code, message } = proxyRefusal(authorityOf(target), answer.status);
    const mayBePort = code === 'proxy_refused' && target.port !== USUAL_PORT;
    const port = mayBePort ? ` Many proxies tunnel (CONNECT) only to port ${USUAL_PORT}.` : '';
    const instead = mayBePort ? ' To go around it, name the proxy in HTTPS_PROXY and this host in NO_PROXY.' : '';
    return new KeyporterError(code, message + port + (this.#wayAround() || instead));
  }

  #loginProblem({ status, challenge = 'Basic' }: TunnelAnswer): KeyporterError {
    const { login, source } = this.#setting;
    const kind = /\b(?:NTLM|Negotiate|Kerberos|Digest)\b/i.exec(challenge)?.[0] ?? 'a kind of';
    const what = !/(?:^|,)\s*basic\b/i.test(challenge)
      ? `wants ${kind} authentication (${status}), and Keyporter speaks only Basic. Point ${source} at a local relay that speaks it, such as Px or Cntlm.`
      : login
        ? `does not accept the user and password (${status}). They are held back, as more tries could lock the account. Correct them in ${source} and restart the gateway, or run \`keyporter doctor\` to try them again.`
        : `wants a user and password (${status}). Set ${source} to http://user:password@host:port and restart the gateway.`;
    return this.#fault('proxy_refused', what);
  }

  #noTunnel(authority: string, error: unknown): KeyporterError {
    const cause = causeOf(error);
    if (cause.startsWith('HPE_'))
      return this.#fault(
        'proxy_unreachable',
        `does not speak HTTP. Check its scheme and port in ${this.#setting.source}.${this.#wayAround()}`,
      );
    return new KeyporterError(
      'site_unreachable',
      `The proxy made no connection to ${authority} (${cause}). Check that the site is up and that the ` +
        `proxy allows it, then try again.${this.#wayAround()}`,
    );
  }

  /** A proxy that was set for other programs may be news to the operator. */
  #wayAround(): string {
    const { source } = this.#setting;
    if (source === 'KEYPORTER_PROXY') return '';
    return ` To go around the proxy that ${source} names, list the host in NO_PROXY or set KEYPORTER_PROXY=none, and restart the gateway.`;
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
