import { z } from 'zod';
import { accountRoutes, Role } from './account.ts';
import { component, Name, Named, type Routes, Time } from './route.ts';

export const ListedMember = Named.extend({
  email: z.string().nullable(),
  role: Role,
  owner: z.boolean(),
  may: z
    .object({ setRole: z.boolean(), resetPassword: z.boolean(), remove: z.boolean() })
    .describe('What the caller may do to them'),
  createdAt: Time,
}).meta({ id: 'Member' });
export type ListedMember = z.output<typeof ListedMember>;

export const Invitation = component('Invitation', {
  id: z.string(),
  name: z.string().nullable(),
  role: Role,
  invitedBy: z.string(),
  expiresAt: Time,
});
export type Invitation = z.output<typeof Invitation>;

export const IssuedLink = component('IssuedLink', {
  id: z.string(),
  url: z.string().describe('Shown once, and works once'),
  expiresAt: Time,
});
export type IssuedLink = z.output<typeof IssuedLink>;

export const Workspace = Named.extend({ members: z.number(), createdAt: Time }).meta({ id: 'Workspace' });
export type Workspace = z.output<typeof Workspace>;

const WorkspaceInput = z.strictObject({ name: Name });

export const memberRoutes = {
  ...accountRoutes,
  'GET /api/v1/members': { summary: "List the workspace's members", who: 'member', reply: z.array(ListedMember) },
  'PATCH /api/v1/members/{id}': {
    summary: "Change a member's role",
    who: 'admin',
    body: z.strictObject({ role: Role }),
    reply: ListedMember,
  },
  'DELETE /api/v1/members/{id}': {
    summary:
      'Remove a member with their tokens, private sites and the logins that they stored. It takes an admin, unless they leave themselves',
    who: 'member',
    destroys: true,
  },
  'POST /api/v1/members/{id}/links': {
    summary: 'Make a one-time link: for the caller one that signs in, for anyone else one that resets their password',
    who: 'member',
    body: z.strictObject({ reset: z.boolean().optional().describe('For the owner, to reset their own password') }),
    reply: IssuedLink,
    status: 201,
  },
  'GET /api/v1/invitations': { summary: 'List open invitations', who: 'admin', reply: z.array(Invitation) },
  'POST /api/v1/invitations': {
    summary: 'Make a one-time link that lets one person join the workspace',
    who: 'admin',
    body: z.strictObject({ name: Name.optional().describe('Whom it is for'), role: Role.default('member') }),
    reply: IssuedLink,
    status: 201,
  },
  'DELETE /api/v1/invitations/{id}': { summary: 'Withdraw an invitation', who: 'admin' },
  'GET /api/v1/workspaces': { summary: 'List every workspace', who: 'owner', reply: z.array(Workspace) },
  'POST /api/v1/workspaces': {
    summary: 'Make a workspace, with the owner as its first admin',
    who: 'owner',
    body: WorkspaceInput,
    reply: Workspace,
    status: 201,
  },
  'PATCH /api/v1/workspaces/{id}': {
    summary: 'Rename a workspace',
    who: 'owner',
    body: WorkspaceInput,
    reply: Workspace,
  },
  'DELETE /api/v1/workspaces/{id}': {
    summary: 'Delete a workspace with its data key and all it holds',
    who: 'owner',
    destroys: true,
  },
} satisfies Routes;
