import type { systemRoutes } from '../../contract/api/system.ts';
import { VERSION } from '../../contract/version.ts';
import type { Handlers } from '../../features/handler.ts';
import { describeMember } from '../../features/members/records.ts';
import { operationsOf } from '../authenticate.ts';
import type { GatewayParts } from '../gateway-parts.ts';

let document: Promise<Record<string, unknown>> | undefined;

export const systemHandlers: Handlers<Omit<typeof systemRoutes, 'GET /api/v1/doctor'>, GatewayParts> = {
  'GET /healthz': async () => ({ ok: true, version: VERSION }),

  'GET /openapi.json': () => {
    document ??= import('../openapi.ts').then(({ openApiDocument }) => openApiDocument());
    return document;
  },

  'GET /api/v1/command': async (_call, { ownCommand }) => ({
    installed: (ownCommand()?.launch.args.length ?? 0) === 0,
  }),

  'GET /api/v1/me': async (call, { db, ownCommand }) => ({
    ...(await describeMember(db, call.member)),
    operations: operationsOf(call),
    command: call.member.owner ? ownCommand() : undefined,
  }),
};
