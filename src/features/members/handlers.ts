import type { memberRoutes } from '../../contract/api/members.ts';
import { Secret } from '../../contract/secret.ts';
import type { Core } from '../../core/core.ts';
import { atomic, type Handlers } from '../handler.ts';
import { describeLink, findLink, joinAs, useLink } from './link-use.ts';
import { issueLink, issueMemberLink, listInvitations, withdrawInvitation } from './links.ts';
import { issueApiKey, listTokens, signOut } from './own-tokens.ts';
import { changeAccount, describeAccount, ensureSpeaksForPerson, personOf, signIn, switchWorkspace } from './people.ts';
import type { DataKeys } from './records.ts';
import { listMembers, memberRemoval, pickMember, readRoster, setRole } from './roster.ts';
import { createWorkspace, findWorkspace, listWorkspaces, renameWorkspace, workspaceRemoval } from './workspaces.ts';

export const memberHandlers: Handlers<typeof memberRoutes, Core & DataKeys> = {
  'POST /api/v1/sign-in': ({ body, remoteAddress }, { db }) =>
    signIn(db, body.email, new Secret(body.password), remoteAddress),

  'POST /api/v1/sign-out': atomic((call, { db }) => signOut(db, call)),

  'POST /api/v1/links/read': async ({ body, remoteAddress }, { db }) =>
    describeLink(db, await findLink(db, new Secret(body.secret), remoteAddress)),

  'POST /api/v1/links/use': async ({ body, remoteAddress }, { db }) =>
    useLink(db, await findLink(db, new Secret(body.secret), remoteAddress), body, remoteAddress),

  'GET /api/v1/account': (call, { db }) => describeAccount(db, call),

  'PATCH /api/v1/account': async (call, { db }) => {
    await changeAccount(db, call, call.body, call.remoteAddress);
    return describeAccount(db, call);
  },

  'POST /api/v1/account/join': async (call, { db }) => {
    ensureSpeaksForPerson(call);
    const link = await findLink(db, new Secret(call.body.secret), call.remoteAddress);
    return joinAs(db, link, (await personOf(db, call.member.id)).id);
  },

  'POST /api/v1/account/switch': atomic((call, { db }) => switchWorkspace(db, call, call.body.workspace)),

  'GET /api/v1/tokens': (call, { db }) => listTokens(db, call),

  'POST /api/v1/tokens': atomic(async ({ member, body }, { db }) => {
    const key = await issueApiKey(db, member, body);
    return { ...key, token: key.token.reveal() };
  }),

  'GET /api/v1/members': ({ member }, { db }) => listMembers(db, member),

  'PATCH /api/v1/members/{id}': atomic(({ member, params, body }, { db }) => setRole(db, member, params.id, body.role)),

  'DELETE /api/v1/members/{id}': ({ member, params }, { db }) => memberRemoval(db, member, params.id),

  'POST /api/v1/members/{id}/links': async (call, { db, publicUrl }) => {
    const maker = call.member;
    // The owner is the last resort for people of every workspace.
    const member = pickMember(await readRoster(db, maker.owner ? undefined : maker.workspaceId), call.params.id);
    const own = member.id === maker.id || (member.owner === 1 && maker.owner === 1);
    if (own) ensureSpeaksForPerson(call);
    return issueMemberLink(db, publicUrl(), maker, member, own && !call.body.reset ? 'sign_in' : 'reset');
  },

  'GET /api/v1/invitations': ({ member }, { db }) => listInvitations(db, member),

  'POST /api/v1/invitations': atomic(({ member, body: { name = null, role } }, { db, publicUrl }) =>
    issueLink(db, publicUrl(), member, {
      kind: 'invitation',
      workspaceId: member.workspaceId,
      memberId: null,
      name,
      role,
    }),
  ),

  'DELETE /api/v1/invitations/{id}': atomic(({ member, params }, { db }) => withdrawInvitation(db, member, params.id)),

  'GET /api/v1/workspaces': (_call, { db }) => listWorkspaces(db),

  'POST /api/v1/workspaces': atomic(({ member, body }, parts) => createWorkspace(parts.db, parts, member, body.name)),

  'PATCH /api/v1/workspaces/{id}': atomic(async ({ member, params, body }, { db }) =>
    renameWorkspace(db, member, await findWorkspace(db, params.id), body.name),
  ),

  'DELETE /api/v1/workspaces/{id}': async ({ member, params }, { db }) =>
    workspaceRemoval(db, member, await findWorkspace(db, params.id)),
};
