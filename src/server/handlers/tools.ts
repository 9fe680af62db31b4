import type { toolRoutes } from '../../contract/api/tools.ts';
import { callerOf } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Handlers } from '../../features/handler.ts';
import { callAsBearer } from '../../tools/call.ts';
import { offeredTools } from '../../tools/offer.ts';

export const toolHandlers: Handlers<typeof toolRoutes> = {
  'GET /api/v1/tools': ({ member, agent }, { db }) => offeredTools(db, callerOf(member, agent)),

  'POST /api/v1/tools/{tool}': (call, parts) =>
    callAsBearer(parts, call, call.agent, { name: call.params.tool, input: call.body, signal: call.request.signal }),

  'POST /api/v1/agents/{id}/tools/{tool}': async (call, parts) => {
    const agent = await findAgent(parts.db, call.member, call.params.id);
    return callAsBearer(parts, call, agent, { name: call.params.tool, input: call.body, signal: call.request.signal });
  },
};
