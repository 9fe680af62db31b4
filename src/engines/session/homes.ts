import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Claim } from '../../core/store/claims.ts';

const POLL_MS = 100;
/** A claim that was taken ahead of a call is given up if no browser has come of it after this long. */
const RESERVED_MS = 3000;

export function browserClaim(sessionId: string): string {
  return `browser ${sessionId}`;
}

/** Sees to it that a session's browser lives on one node at a time. Its claim goes with a node that dies. */
export class Homes {
  readonly #core: Core;
  readonly #held = new Map<string, { taking: Promise<Claim | undefined>; since: number }>();

  readonly #starting = new Set<string>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** The other node on which one of these sessions has its browser, if any has. */
  async elsewhere(sessionIds: string[]): Promise<string | undefined> {
    const { claims, nodeId } = this.#core;
    if (nodeId === null) return undefined;
    const query = claims.ofOthers().select('holder').where('claims.id', 'in', sessionIds.map(browserClaim));
    return (await query.executeTakeFirst())?.holder;
  }

  /** Makes this node the session's home, unless another is. Gives the signal that aborts if it stops being that. */
  async take(sessionId: string): Promise<AbortSignal | undefined> {
    const { claims, nodeId } = this.#core;
    if (nodeId === null) return new AbortController().signal;
    const taking = this.#held.get(sessionId)?.taking ?? claims.take(browserClaim(sessionId));
    this.#held.set(sessionId, { taking, since: performance.now() });
    const claim = await taking.catch((error: unknown) => this.release(sessionId).then(() => Promise.reject(error)));
    if (claim && !claim.lost.aborted) return claim.lost;
    if (this.#held.get(sessionId)?.taking === taking) await this.release(sessionId);
    return undefined;
  }

  /** Starts a session's browser once this node is its home. Gives that with the signal of `take`. */
  async moveHere<T>(lease: Lease, start: () => Promise<T>): Promise<[lost: AbortSignal, started: T]> {
    const { id } = lease.session.address;
    this.#starting.add(id);
    try {
      return [await this.#obtain(lease), await start()];
    } finally {
      this.#starting.delete(id);
    }
  }

  /** Asks the node that has the browser to give it up, and waits for that. */
  async #obtain({ session, site }: Lease): Promise<AbortSignal> {
    const { id } = session.address;
    const deadline = performance.now() + LIMITS.responseMs;
    let asking: Claim | undefined;
    try {
      for (; performance.now() < deadline; await sleep(POLL_MS)) {
        const lost = await this.take(id);
        if (lost) return lost;
        asking ??= await this.#core.claims.take(`wants ${browserClaim(id)}`);
      }
    } finally {
      await asking?.release();
    }
    throw new KeyporterError(
      'browser_busy',
      `The browser of ${site.name} is at work on another node. Try again shortly, or in a new run.`,
    );
  }

  /** The sessions whose browsers other nodes are waiting for. */
  async wanted(): Promise<Set<string>> {
    const { claims, nodeId } = this.#core;
    const prefix = `wants ${browserClaim('')}`;
    const rows = nodeId === null ? [] : await claims.ofOthers().where('claims.id', 'like', `${prefix}%`).execute();
    return new Set(rows.map(({ id }) => id.slice(prefix.length)));
  }

  async release(sessionId: string): Promise<void> {
    const held = this.#held.get(sessionId);
    this.#held.delete(sessionId);
    await (await held?.taking.catch(() => undefined))?.release();
  }

  async releaseUnused(isUsed: (sessionId: string) => boolean): Promise<void> {
    for (const [id, { since }] of this.#held) {
      if (!isUsed(id) && !this.#starting.has(id) && performance.now() - since > RESERVED_MS) await this.release(id);
    }
  }
}
