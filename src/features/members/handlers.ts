import type { memberRoutes } from '../../contract/api/members.ts';
import type { Core } from '../../core/core.ts';
import type { Handlers } from '../handler.ts';
import { accountHandlers } from './account-handlers.ts';
import { invite, issueMemberLink, listInvitations, withdrawInvitation } from './links.ts';
import { ensureSpeaksForPerson } from './people.ts';
import type { DataKeys } from './records.ts';
import { describeEntry, pickMember, readRoster, removeMember, setRole } from './roster.ts';
import { createWorkspace, findWorkspace, listWorkspaces, removeWorkspace, renameWorkspace } from './workspaces.ts';

export const memberHandlers: Handlers<typeof memberRoutes, Core & DataKeys> = {
  ...accountHandlers,

  'GET /api/v1/members': async ({ member }, { db }) => (await readRoster(db, member.workspaceId)).map(describeEntry),

  'PATCH /api/v1/members/{id}': async ({ member, params, body }, { db }) =>
    describeEntry(await setRole(db, member, params.id, body.role)),

  'DELETE /api/v1/members/{id}': async ({ member, params }, { db }) => {
    await removeMember(db, member, params.id);
  },

  'POST /api/v1/members/{id}/links': async (call, { db, publicUrl }) => {
    const maker = call.member;
    // The owner is the last resort for people of every workspace.
    const member = pickMember(await readRoster(db, maker.owner ? undefined : maker.workspaceId), call.params.id);
    const own = member.id === maker.id || (member.owner === 1 && maker.owner === 1);
    if (own) ensureSpeaksForPerson(call);
    return issueMemberLink(db, publicUrl(), maker, member, own && !call.body.reset ? 'sign_in' : 'reset');
  },

  'GET /api/v1/invitations': ({ member }, { db }) => listInvitations(db, member),

  'POST /api/v1/invitations': ({ member, body }, { db, publicUrl }) => invite(db, publicUrl(), member, body),

  'DELETE /api/v1/invitations/{id}': ({ member, params }, { db }) => withdrawInvitation(db, member, params.id),

  'GET /api/v1/workspaces': (_call, { db }) => listWorkspaces(db),

  'POST /api/v1/workspaces': ({ member, body }, parts) => createWorkspace(parts.db, parts, member, body.name),

  'PATCH /api/v1/workspaces/{id}': async ({ member, params, body }, { db }) =>
    renameWorkspace(db, member, await findWorkspace(db, params.id), body.name),

  'DELETE /api/v1/workspaces/{id}': async ({ member, params }, { db }) =>
    removeWorkspace(db, member, await findWorkspace(db, params.id)),
};
