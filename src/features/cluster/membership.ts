import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { authorityOf, bareHost } from '../../core/policy/url.ts';
import { putRow } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import type { ClusterParts } from './tables.ts';

const EXCHANGE_MS = 1000;

/** Tells the other nodes where this one listens and which sites have asked it to pause, and learns the same of them. */
export async function joinNodes({ db, claims, dialer, pace, log }: ClusterParts, url: URL): Promise<Timer> {
  const named = await lookup(bareHost(url.hostname), { all: true }).catch(() => []);
  const addresses = JSON.stringify([...dialer.ownAddresses, ...named.map(({ address }) => address)]);
  const own = { id: claims.holder, url: url.origin, addresses, ports: JSON.stringify([...dialer.ownPorts]) };

  async function exchange(): Promise<void> {
    const row = { ...own, pauses: JSON.stringify(pace.askedPauses()) };
    await putRow(db, 'nodes', row);
    const others = await db.selectFrom('nodes').selectAll().where('id', '!=', own.id).execute();
    dialer.setOtherNodes(
      others.map((node) => ({ ports: JSON.parse(node.ports), addresses: JSON.parse(node.addresses) })),
    );
    for (const { pauses } of others) pace.keepPauses(JSON.parse(pauses));
  }

  await exchange();
  return repeat(log, 'following the other nodes', EXCHANGE_MS, exchange);
}

/** A node that listens on every address is reached at its first one. */
export function defaultNodeUrl(host: string, { url, port }: { url: string; port: number }): URL {
  const outward = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal);
  const everywhere = host === '0.0.0.0' || host === '::';
  return new URL(everywhere && outward ? `http://${authorityOf({ host: outward.address, port, secure: false })}` : url);
}
