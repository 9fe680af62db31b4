import type { Timer } from '../../core/timers.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { Forwarder } from './forward.ts';
import { joinNodes } from './membership.ts';
import type { ClusterParts } from './tables.ts';

export interface Cluster {
  forwarder: Forwarder;
  /** Call it once the gateway listens. */
  join(url: URL): Promise<Timer>;
}

/** Only for gateways that share a PostgreSQL. */
export const clusterFeature = defineFeature({
  sealed: [],
  start(core: FeatureCore, needs: Pick<ClusterParts, 'runs' | 'pace' | 'homes' | 'sign'>): Cluster {
    const parts: ClusterParts = { ...core, ...needs };
    return { forwarder: new Forwarder(parts), join: async (url) => core.closing(await joinNodes(parts, url)) };
  },
  handlers: {},
});
