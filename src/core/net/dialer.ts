import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import {
  isOpened,
  judgeAddress,
  judgeUnresolved,
  type Listening,
  type NetworkRules,
  type Opening,
} from '../policy/address.ts';
import { authorityOf, bareHost, type Target } from '../policy/url.ts';

/** Opens a plain TCP socket to a checked address, or throws the reason why not. */
export type Dial = (target: Target) => Promise<Socket>;

export interface DialerOptions {
  openings: readonly Opening[];
  resolve?: (host: string) => Promise<string[]>;
  connect?: (addresses: string[], port: number) => Promise<Socket>;
}

/**
 * The only way out to a site. A name is resolved once and the sockets go to those very addresses, so a DNS answer
 * that changes after the check (rebinding) reaches nothing.
 */
export class Dialer {
  /** Whatever listens in this process adds its port here. */
  readonly ownPorts = new Set<number>();
  readonly #rules: NetworkRules;
  readonly #lastAddresses = new LRUCache<string, string>({ max: 10_000 });
  readonly #resolve: NonNullable<DialerOptions['resolve']>;
  readonly #connect: NonNullable<DialerOptions['connect']>;

  constructor(options: DialerOptions) {
    const ownAddresses = Object.values(networkInterfaces()).flatMap((list) => list?.map((i) => i.address) ?? []);
    this.#rules = { openings: options.openings, ownPorts: this.ownPorts, ownAddresses };
    this.#resolve = options.resolve ?? resolveName;
    this.#connect = options.connect ?? connectToAny;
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

  /** Whether the operator opened this target with `--allow-private`. A name in an opened range is known once dialled. */
  isOpened(target: Target): boolean {
    return isOpened(this.#rules, target, this.#lastAddresses.get(target.host) ?? target.host);
  }

  /** @param named Whether the site's boundary or sign-in origins name the target. */
  async dial(asked: Target, named: boolean): Promise<Socket> {
    const target = { ...asked, host: bareHost(asked.host) };
    const early = judgeUnresolved(this.#rules, target, named);
    if (early) throw early;
    const unreachable = (cause: unknown): never => {
      throw siteUnreachable(target, cause);
    };
    const addresses = isIP(target.host) ? [target.host] : await this.#resolve(target.host).catch(unreachable);
    const refusals = addresses.map((address) => judgeAddress(this.#rules, target, address, named));
    const allowed = addresses.filter((_, index) => !refusals[index]);
    if (allowed.length === 0) throw refusals[0] ?? siteUnreachable(target, undefined);
    if (named) this.#lastAddresses.set(target.host, allowed[0]);
    return this.#connect(allowed, target.port).catch(unreachable);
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
