import { z } from 'zod';
import { component, Named, type Routes } from './route.ts';

export const Identity = component('Identity', {
  member: Named.extend({ role: z.enum(['admin', 'member']), owner: z.boolean() }),
  workspace: Named,
  command: z
    .object({ line: z.string(), launch: z.object({ command: z.string(), args: z.array(z.string()) }) })
    .optional()
    .describe("For the owner: what stands for `keyporter` on the gateway's machine"),
  operations: z.array(z.string()).describe("Those that the caller's role opens, such as `POST /api/v1/invitations`"),
});
export type Identity = z.output<typeof Identity>;

export const Finding = component('Finding', { name: z.string(), ok: z.boolean(), detail: z.string() });
export type Finding = z.output<typeof Finding>;

export const systemRoutes = {
  'GET /healthz': {
    summary: 'Whether the process is up',
    who: 'anyone',
    reply: z.object({ ok: z.boolean(), version: z.string() }),
  },
  'GET /openapi.json': { summary: 'This document', who: 'anyone', reply: z.looseObject({}) },
  'GET /api/v1/command': {
    summary: "Whether `keyporter` is on the PATH of the gateway's machine",
    who: 'anyone',
    reply: z.object({ installed: z.boolean() }),
  },
  'GET /api/v1/me': { summary: 'Whose token this is', who: 'member', reply: Identity },
  'GET /api/v1/doctor': {
    summary: 'Try the database, the vault, Chromium and the proxy',
    who: 'owner',
    reply: z.array(Finding),
  },
} satisfies Routes;
