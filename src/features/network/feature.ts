import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { parseOpening } from '../../core/policy/address.ts';
import { repeat } from '../../core/timers.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { networkDependents } from './dependents.ts';
import { networkHandlers } from './handlers.ts';
import { storedHosts } from './private-hosts.ts';
import type { NetworkParts } from './tables.ts';

const FOLLOW_MS = 1000;
/** Long enough for every other node to have looked once. */
const SPREAD_MS = 1.25 * FOLLOW_MS;

/** Keeps the dialer's private hosts in step with the store. */
export const networkFeature = defineFeature({
  sealed: [],
  async start(core: FeatureCore, needs: Pick<NetworkParts, 'openings'>): Promise<NetworkParts> {
    const { db, dialer, log, nodeId } = core;
    // In turn, so that an older list cannot open again what a newer one has closed.
    const inTurn = pLimit(1);
    const load = (): Promise<void> =>
      inTurn(async () => dialer.setOpenings((await storedHosts(db)).map(({ host }) => parseOpening(host))));
    await load();
    if (nodeId !== null) core.closing(repeat(log, 'following the private hosts', FOLLOW_MS, load));
    return { ...core, ...needs, spread: () => load().then(() => sleep(nodeId === null ? 0 : SPREAD_MS)) };
  },
  dependents: () => networkDependents,
  handlers: networkHandlers,
});
