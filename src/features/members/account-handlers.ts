import type { accountRoutes } from '../../contract/api/account.ts';
import { Secret } from '../../contract/secret.ts';
import type { Core } from '../../core/core.ts';
import { endToken, issueApiKey, listTokens } from '../../core/identity/tokens.ts';
import type { Handlers } from '../handler.ts';
import { describeLink, findLink, joinAs, useLink } from './link-use.ts';
import { changeAccount, describeAccount, ensureSpeaksForPerson, personOf, signIn, switchWorkspace } from './people.ts';

export const accountHandlers: Handlers<typeof accountRoutes, Core> = {
  'POST /api/v1/sign-in': ({ body, remoteAddress }, { db }) =>
    signIn(db, body.email, new Secret(body.password), remoteAddress),

  'POST /api/v1/sign-out': ({ member, tokenId }, { db }) => endToken(db, member, tokenId, 'member.sign_out'),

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

  'POST /api/v1/account/switch': (call, { db }) => switchWorkspace(db, call, call.body.workspace),

  'GET /api/v1/tokens': (call, { db }) => listTokens(db, call),

  'POST /api/v1/tokens': async ({ member, body }, { db }) => {
    const key = await issueApiKey(db, member, body);
    return { ...key, token: key.token.reveal() };
  },
};
