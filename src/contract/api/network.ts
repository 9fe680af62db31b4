import { z } from 'zod';
import { component, type Routes, Time } from './route.ts';

export const PrivateHost = component('PrivateHost', {
  host: z.string().describe('`host:port`, a host with all its ports, or a CIDR range'),
  openedAt: Time.nullable().describe('Null for one that this node was started with, by `--allow-private`'),
});
export type PrivateHost = z.output<typeof PrivateHost>;

export const networkRoutes = {
  'GET /api/v1/private-hosts': {
    summary: 'List the private hosts that sites, models and webhooks may be on',
    who: 'owner',
    reply: z.array(PrivateHost),
  },
  'POST /api/v1/private-hosts': {
    summary: 'Open a private host, on every node',
    who: 'owner',
    body: z.strictObject({ host: z.string().trim().min(1).max(300) }),
    reply: PrivateHost,
  },
  'DELETE /api/v1/private-hosts/{host}': {
    summary: 'Close a private host, and cut the connections to it',
    who: 'owner',
    destroys: true,
  },
} satisfies Routes;
