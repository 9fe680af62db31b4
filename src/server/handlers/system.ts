import type { systemRoutes } from '../../contract/api/system.ts';
import { VERSION } from '../../contract/version.ts';
import type { Handlers } from '../../features/handler.ts';
import { describeMember } from '../../features/members/records.ts';
import type { GatewayParts } from '../gateway-parts.ts';

let document: Promise<Record<string, unknown>> | undefined;

export const systemHandlers: Handlers<Omit<typeof systemRoutes, 'GET /api/v1/doctor'>, GatewayParts> = {
  'GET /healthz': async () => ({ ok: true, version: VERSION }),

  'GET /openapi.json': () => {
    document ??= import('../openapi.ts').then(({ openApiDocument }) => openApiDocument());
    return document;
  },

  'GET /api/v1/me': ({ member }, { db }) => describeMember(db, member),
};
