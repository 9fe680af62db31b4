import { z } from 'zod';
import { component, Expiry, Name, Named, type Routes, Time, VisitorWarnings } from './route.ts';

export const Access = z
  .enum(['read', 'ask', 'act'])
  .describe('What becomes of a write: `read` stops it, `ask` holds it for a person, and `act` sends it');
export type Access = z.output<typeof Access>;

const ShowCredentials = z.boolean().describe('Leaves unmasked the API keys and other credentials that pages show');

export const GrantInput = z
  .strictObject({
    access: Access.optional(),
    enabled: z.boolean().optional(),
    showCredentials: ShowCredentials.optional(),
    paths: z.array(z.string().max(1000)).max(100).optional().describe('Path prefixes; none means the whole site'),
    expiresAt: Expiry.nullable().optional(),
    procedures: z
      .array(z.string())
      .max(100)
      .optional()
      .describe(
        'The procedures whose writes are sent whatever the access. `NAME@3` fails unless that is still its version',
      ),
    list: z.boolean().optional().describe("Also lists the site in a built-in agent's definition, if the caller may"),
  })
  .meta({ id: 'GrantInput', description: 'What is left out stays as it is. A new grant is an enabled `read`.' });
export type GrantInput = z.output<typeof GrantInput>;

export const Grant = component('Grant', {
  agent: Named,
  site: Named,
  access: Access,
  enabled: z.boolean(),
  confirmed: z.boolean().describe("False while it waits for the private site's creator to grant it again"),
  paths: z.array(z.string()),
  showCredentials: ShowCredentials,
  expiresAt: Time.nullable(),
  procedures: z.array(z.string()),
  changedProcedures: z.array(z.string()).describe('They have changed since it named them, and no longer count'),
  unlisted: z
    .boolean()
    .describe("True while a built-in agent's definition does not list the site, so its runs are refused"),
  warnings: VisitorWarnings,
});
export type Grant = z.output<typeof Grant>;

export const Agent = component('Agent', {
  id: z.string(),
  name: z.string(),
  editable: z.boolean().describe('Whether the caller may edit, reset and delete it'),
  createdAt: Time,
});
export type Agent = z.output<typeof Agent>;

export const IssuedToken = component('IssuedToken', { id: z.string(), token: z.string().describe('Shown once') });
export type IssuedToken = z.output<typeof IssuedToken>;

export const agentRoutes = {
  'GET /api/v1/agents': { summary: 'List agents', who: 'member', reply: z.array(Agent) },
  'POST /api/v1/agents': {
    summary: 'Add an agent, with a token that acts for the caller',
    who: 'member',
    body: z.strictObject({ name: Name }),
    reply: Agent.extend({ token: IssuedToken.shape.token }),
    status: 201,
  },
  'GET /api/v1/agents/{id}': { summary: 'Show an agent', who: 'member', reply: Agent },
  'DELETE /api/v1/agents/{id}': {
    summary: 'Delete an agent with its tokens, grants, channels, schedules, conversations and runs',
    who: 'member',
    destroys: true,
  },
  'POST /api/v1/agents/{id}/reset': {
    summary: "Drop an agent's browser state, and reset its sites that hold a login",
    who: 'member',
    destroys: true,
    reply: z.object({ sites: z.array(Named) }),
  },
  'POST /api/v1/agents/{id}/tokens': {
    summary: 'Make another token for an agent, acting for the caller',
    who: 'member',
    destroys: true,
    body: z.strictObject({
      name: Name.optional(),
      rotate: z
        .boolean()
        .optional()
        .describe("End the agent's other tokens: all if the caller may edit it, else their own"),
      expiresAt: Expiry.optional(),
    }),
    reply: IssuedToken,
    status: 201,
  },
  'DELETE /api/v1/tokens/{id}': { summary: "End one of the caller's tokens", who: 'member', destroys: true },
  'GET /api/v1/grants': {
    summary: 'List grants',
    who: 'member',
    query: z.object({ agent: z.string().optional(), site: z.string().optional() }),
    reply: z.array(Grant),
  },
  'PUT /api/v1/agents/{id}/grants/{siteId}': {
    summary: 'Grant a site to an agent, or change the grant',
    who: 'member',
    body: GrantInput,
    reply: Grant,
  },
  'DELETE /api/v1/agents/{id}/grants/{siteId}': { summary: 'Remove a grant', who: 'member', destroys: true },
} satisfies Routes;
