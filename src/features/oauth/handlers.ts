import type { oauthRoutes } from '../../contract/api/oauth.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Handlers } from '../handler.ts';
import { authorize } from './authorizations.ts';
import { answerUrl, describeRequest, readRequest } from './consent.ts';
import { oauthReply, resourceMetadata, serverMetadata } from './protocol.ts';
import { registerClient } from './register.ts';
import { exchangeToken, revokeToken } from './token.ts';

export const oauthHandlers: Handlers<typeof oauthRoutes> = {
  'GET /.well-known/oauth-protected-resource/mcp': async (_call, { access }) => resourceMetadata(access.publicUrl()),

  'GET /.well-known/oauth-protected-resource': async (_call, { access }) => resourceMetadata(access.publicUrl()),

  'GET /.well-known/oauth-authorization-server': async (_call, { access }) => serverMetadata(access.publicUrl()),

  'POST /oauth/register': ({ body, remoteAddress }, { db }) =>
    oauthReply(201, () => registerClient(db, body, remoteAddress)),

  'POST /oauth/token': (call, { db, access }) => oauthReply(200, () => exchangeToken(db, access.publicUrl(), call)),

  'POST /oauth/revoke': (call, { db }) => oauthReply(200, () => revokeToken(db, call)),

  'GET /api/v1/consent': async ({ member, query }, { access }) =>
    describeRequest(await readRequest(access, member, query.request)),

  'POST /api/v1/consent': async ({ member, body }, { db, access }) => {
    const agent = body.agent === null ? null : await findAgent(db, member, body.agent);
    const request = await readRequest(access, member, body.request);
    const code = agent && (await authorize(db, member, agent, request));
    return {
      redirect: answerUrl(request, access.publicUrl(), code ? { code: code.reveal() } : { error: 'access_denied' }),
    };
  },
};
