import type { networkRoutes } from '../../contract/api/network.ts';
import { type Handlers, inTransaction } from '../handler.ts';
import { hostClosing, listHosts, openHost } from './private-hosts.ts';
import type { NetworkParts } from './tables.ts';

export const networkHandlers: Handlers<typeof networkRoutes, NetworkParts> = {
  'GET /api/v1/private-hosts': (_call, parts) => listHosts(parts),

  'POST /api/v1/private-hosts': async ({ member, body }, parts) => {
    const opened = await inTransaction(parts, (inside) => openHost(inside, member, body.host));
    await parts.spread();
    return opened;
  },

  'DELETE /api/v1/private-hosts/{host}': ({ member, params }, parts) => hostClosing(parts, member, params.host),
};
