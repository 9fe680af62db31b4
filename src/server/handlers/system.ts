import type { systemRoutes } from '../../contract/api/system.ts';
import { VERSION } from '../../contract/version.ts';
import { describeMember } from '../../core/identity/members.ts';
import type { Handlers } from '../../features/handler.ts';
import { diagnose } from '../diagnose.ts';

let document: Promise<Record<string, unknown>> | undefined;

export const systemHandlers: Handlers<typeof systemRoutes> = {
  'GET /healthz': async () => ({ ok: true, version: VERSION }),

  'GET /openapi.json': () => {
    document ??= import('../openapi.ts').then(({ openApiDocument }) => openApiDocument());
    return document;
  },

  'GET /api/v1/me': ({ member }, { db }) => describeMember(db, member),

  'GET /api/v1/doctor': (_call, { access }) => diagnose(access),
};
