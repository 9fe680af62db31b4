import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Access } from '../../core/core.ts';
import { authorityOf, bareHost } from '../../core/policy/url.ts';
import type { Listener } from '../../main/listen.ts';
import type { Settings } from '../../main/settings.ts';
import { endRunsOfDeadNodes } from '../../tools/runs/records.ts';
import { dropDeadNodes, dropNode, keepNode, NODE_ALIVE_MS, otherNodes } from './records.ts';

const BEAT_MS = 1000;

/** This gateway as one of several. Once a second it shows that it is alive, and learns how the others stand. */
export class Membership {
  readonly #access: Access;
  readonly #id: string;
  readonly #leaving = new AbortController();
  #url: string | null = null;
  #addresses: string[] = [];
  #beating: Promise<void> | undefined;
  /** Since when this node has reached the store without a break. */
  #steadySince: number | undefined;
  #beatAt = 0;

  private constructor(access: Access, id: string) {
    this.#access = access;
    this.#id = id;
  }

  /** Do so before taking any run: one whose node is not listed is ended. */
  static async join(access: Access, id: string): Promise<Membership> {
    const membership = new Membership(access, id);
    await membership.#beat();
    membership.#beating = membership.#keepBeating();
    return membership;
  }

  /** Tells the others where to forward to. */
  async announce({ host, nodeUrl }: Settings, listener: Listener): Promise<void> {
    const url = nodeUrl ?? defaultUrl(host, listener);
    const named = await lookup(bareHost(url.hostname), { all: true }).catch(() => []);
    this.#url = url.origin;
    this.#addresses = [...this.#access.dialer.ownAddresses, ...named.map(({ address }) => address)];
    await this.#beat();
  }

  async close(): Promise<void> {
    this.#leaving.abort();
    await this.#beating;
    await dropNode(this.#access.db, this.#id);
  }

  async #keepBeating(): Promise<void> {
    while (await sleep(BEAT_MS, true, { signal: this.#leaving.signal }).catch(() => false)) {
      await this.#beat().catch((err: unknown) => {
        if (this.#steadySince) this.#access.log.error({ err }, 'out of touch with the other nodes');
        this.#steadySince = undefined;
      });
    }
  }

  async #beat(): Promise<void> {
    const { db, dialer, pace } = this.#access;
    await keepNode(db, {
      id: this.#id,
      url: this.#url,
      ports: JSON.stringify([...dialer.ownPorts]),
      addresses: JSON.stringify(this.#addresses),
      pauses: JSON.stringify(pace.askedPauses()),
    });
    // After an outage of the database every node looks dead, so each first gives the others time to come back.
    if (this.#isSteady()) {
      await dropDeadNodes(db);
      await endRunsOfDeadNodes(db);
    }
    const others = await otherNodes(db, this.#id);
    dialer.setOtherNodes(
      others.map((node) => ({ ports: JSON.parse(node.ports), addresses: JSON.parse(node.addresses) })),
    );
    for (const { pauses } of others) pace.keepPauses(JSON.parse(pauses));
  }

  #isSteady(): boolean {
    const now = Date.now();
    if (!this.#steadySince || now - this.#beatAt > NODE_ALIVE_MS / 2) this.#steadySince = now;
    this.#beatAt = now;
    return now - this.#steadySince > NODE_ALIVE_MS;
  }
}

/** A node that listens on every address is reached at its first one. */
function defaultUrl(host: string, { url, port }: Listener): URL {
  const outward = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal);
  const everywhere = host === '0.0.0.0' || host === '::';
  return new URL(everywhere && outward ? `http://${authorityOf({ host: outward.address, port, secure: false })}` : url);
}
