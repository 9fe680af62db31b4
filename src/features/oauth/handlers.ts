import type { oauthRoutes } from '../../contract/api/oauth.ts';
import type { Core } from '../../core/core.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Handlers } from '../handler.ts';
import { authorize } from './authorizations.ts';
import { registerClient } from './clients.ts';
import { answerUrl, describeAuthorization, readAuthorization } from './consent.ts';
import { oauthReply, resourceMetadata, serverMetadata } from './protocol.ts';
import { exchangeToken, revokeToken } from './token.ts';

export const oauthHandlers: Handlers<typeof oauthRoutes, Core> = {
  'GET /.well-known/oauth-protected-resource/mcp': async (_call, core) => resourceMetadata(core.publicUrl()),

  'GET /.well-known/oauth-protected-resource': async (_call, core) => resourceMetadata(core.publicUrl()),

  'GET /.well-known/oauth-authorization-server': async (_call, core) => serverMetadata(core.publicUrl()),

  'POST /oauth/register': ({ body, remoteAddress }, { db }) =>
    oauthReply(201, () => registerClient(db, body, remoteAddress)),

  'POST /oauth/token': (call, core) => oauthReply(200, () => exchangeToken(core.db, core.publicUrl(), call)),

  'POST /oauth/revoke': (call, { db }) => oauthReply(200, () => revokeToken(db, call)),

  'GET /api/v1/consent': async ({ member, query }, core) =>
    describeAuthorization(await readAuthorization(core, member, query.request)),

  'POST /api/v1/consent': async ({ member, body }, core) => {
    const { db } = core;
    const agent = body.agent === null ? null : await findAgent(db, member, body.agent);
    const request = await readAuthorization(core, member, body.request);
    const code = agent && (await authorize(db, member, agent, request));
    return { redirect: answerUrl(request, core.publicUrl(), code) };
  },
};
