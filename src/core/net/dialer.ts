import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, isIPv4, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import {
  isOpened,
  judgeAddress,
  judgeName,
  judgeUnresolved,
  type Listening,
  type NetworkRules,
  type Opening,
} from '../policy/address.ts';
import { authorityOf, bareHost, type Target } from '../policy/url.ts';

/** Opens a plain TCP socket to a checked address, or throws the reason why not. */
export type Dial = (target: Target) => Promise<Socket>;

/** The operator's outbound proxy. */
export interface OutboundProxy {
  /** Whether connections to this target, at these addresses if any are known, go through it. */
  carries(target: Target, addresses: string[]): boolean;
  /** Gives no address if the lookup fails or is slow, as it is on a network that resolves no outside name. */
  lookUp(host: string, resolve: (host: string) => Promise<string[]>): Promise<string[]>;
  /** A socket to `host`, which is the target's name or one of its addresses. */
  tunnel(target: Target, host: string): Promise<Socket>;
}

export interface DialerOptions {
  openings: readonly Opening[];
  proxy?: OutboundProxy | undefined;
  resolve?: (host: string) => Promise<string[]>;
  connect?: (addresses: string[], port: number) => Promise<Socket>;
}

/**
 * The only way out to a site. A name is resolved once and the sockets go to those very addresses, so a DNS answer
 * that changes after the check (rebinding) reaches nothing. A proxy is given the name only where TLS will check it.
 */
export class Dialer {
  /** Whatever listens in this process adds its port here. */
  readonly ownPorts = new Set<number>();
  readonly #options: DialerOptions;
  readonly #rules: NetworkRules;
  readonly #lastAddresses = new LRUCache<string, string>({ max: 10_000 });
  /** Each open socket, with why it would be refused now. */
  readonly #sockets = new Map<Socket, () => KeyporterError | undefined>();

  constructor(options: DialerOptions) {
    const ownAddresses = Object.values(networkInterfaces()).flatMap((list) => list?.map((i) => i.address) ?? []);
    this.#options = options;
    this.#rules = { openings: options.openings, ownPorts: this.ownPorts, ownAddresses };
  }

  /** A dialer that takes the same way out, and to which only this private host is open. */
  openOnly(opening: Opening): Dialer {
    return new Dialer({ ...this.#options, openings: [opening] });
  }

  /** Sets what is open besides the openings that it started with, and cuts the connections to what no longer is. */
  setOpenings(more: Opening[]): void {
    this.#rules.openings = [...this.#options.openings, ...more];
    for (const [socket, judge] of this.#sockets) if (judge()) socket.destroy();
  }

  get ownAddresses(): readonly string[] {
    return this.#rules.ownAddresses;
  }

  setOtherNodes(nodes: Listening[]): void {
    this.#rules.otherNodes = nodes;
  }

  /** Throws if a site that names this target could never reach it. Sends nothing. */
  checkReachable(target: Target): void {
    const refusal = judgeUnresolved(this.#rules, target, true);
    if (refusal) throw refusal;
  }

  /** Whether the operator opened this target. A name in an opened range is known once dialled. */
  isOpened(target: Target): boolean {
    return isOpened(this.#rules, target, this.#lastAddresses.get(target.host) ?? target.host);
  }

  /** @param named Whether the site's boundary or sign-in origins name the target. */
  async dial(asked: Target, named: boolean): Promise<Socket> {
    const target = { ...asked, host: bareHost(asked.host) };
    const early = judgeUnresolved(this.#rules, target, named);
    if (early) throw early;
    const { proxy, resolve = resolveName, connect = connectToAny } = this.#options;
    const unreachable = (cause: unknown): never => {
      throw siteUnreachable(target, cause);
    };
    const mayGoByName = target.secure && proxy?.carries(target, []);
    const addresses = isIP(target.host)
      ? [target.host]
      : await (proxy && mayGoByName ? proxy.lookUp(target.host, resolve) : resolve(target.host).catch(unreachable));
    const judge = (address?: string): KeyporterError | undefined =>
      address ? judgeAddress(this.#rules, target, address, named) : judgeName(this.#rules, target, named);
    const allowed = addresses.filter((address) => !judge(address));
    const refusal = addresses.length > 0 || mayGoByName ? judge(allowed[0] ?? addresses[0]) : unreachable(undefined);
    if (refusal) throw refusal;
    if (named && allowed[0]) this.#lastAddresses.set(target.host, allowed[0]);
    const pinned =
      target.secure && allowed.length === addresses.length ? undefined : (allowed.find(isIPv4) ?? allowed[0]);
    const socket = proxy?.carries(target, allowed)
      ? await proxy.tunnel(target, pinned ?? target.host)
      : await connect(allowed, target.port).catch(unreachable);
    return this.#follow(socket, () => (allowed.length > 0 ? allowed.map(judge).find(Boolean) : judge()));
  }

  #follow(socket: Socket, judge: () => KeyporterError | undefined): Socket {
    this.#sockets.set(socket, judge);
    socket.once('close', () => this.#sockets.delete(socket));
    const closedMeanwhile = judge();
    if (!closedMeanwhile) return socket;
    socket.destroy();
    throw closedMeanwhile;
  }
}

export function siteUnreachable(target: Target, cause: unknown): KeyporterError {
  const { code = 'no answer' } = (cause ?? {}) as NodeJS.ErrnoException;
  return new KeyporterError(
    'site_unreachable',
    `Could not reach ${authorityOf(target)} (${code === 'ABORT_ERR' ? 'timed out' : code}). ` +
      'Check the address and that the site is up, then try again.',
  );
}

async function resolveName(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/** Node races the addresses (Happy Eyeballs) when its lookup hook hands them over. */
async function connectToAny(addresses: string[], port: number): Promise<Socket> {
  const checked = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    host: 'checked.invalid',
    port,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_host, _options, answer) => process.nextTick(answer, null, checked),
  });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(LIMITS.connectMs) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
