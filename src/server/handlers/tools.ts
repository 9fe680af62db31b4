import type { Named } from '../../contract/api/route.ts';
import type { ToolResult, toolRoutes } from '../../contract/api/tools.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf } from '../../core/identity/members.ts';
import type { Bearer } from '../../core/identity/tokens.ts';
import type { Handlers } from '../../features/handler.ts';
import { callAsBearer } from '../../tools/call.ts';
import { offeredTools } from '../../tools/offer.ts';
import type { Toolbox } from '../../tools/tool.ts';
import type { GatewayParts } from '../gateway-parts.ts';

export const toolHandlers: Handlers<typeof toolRoutes, GatewayParts> = {
  'GET /api/v1/tools': ({ member, agent }, parts) => offeredTools(parts, callerOf(member, agent)),

  'POST /api/v1/tools/{tool}': (call, { toolbox }) => callFor(toolbox, call, call.agent),

  'POST /api/v1/agents/{id}/tools/{tool}': async (call, { db, toolbox }) =>
    callFor(toolbox, call, await findAgent(db, call.member, call.params.id)),
};

async function callFor(
  toolbox: Toolbox,
  call: Bearer & { params: { tool: string }; body: unknown; request: Request },
  agent: Named,
): Promise<ToolResult> {
  const sent = { name: call.params.tool, input: call.body, signal: call.request.signal, takesAnyImage: true };
  const { text, next, image } = await callAsBearer(toolbox, call, agent, sent);
  return { text, next, image };
}
