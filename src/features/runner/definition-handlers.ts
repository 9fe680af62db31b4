import type { definitionRoutes } from '../../contract/api/definitions.ts';
import { addAgent, findAgent, findEditableAgent } from '../../core/identity/agents.ts';
import { listNamed } from '../../core/store/names.ts';
import { atomic, type Handlers, inTransaction } from '../handler.ts';
import { checkModel } from './check.ts';
import { makeDefault, putMcpServer, putProvider } from './connect-endpoints.ts';
import { defineAgent } from './define.ts';
import { describeDefinition, listDefinitions } from './definitions.ts';
import { describeMcpServer, endpointRemoval, ensureNew, findEndpoint, listProviders } from './endpoints.ts';
import type { RunnerParts } from './parts.ts';
import { openModel } from './providers/model.ts';
import { connectRemoteServer } from './remote-tools.ts';

export const definitionHandlers: Handlers<typeof definitionRoutes, RunnerParts> = {
  'GET /api/v1/definitions': ({ member }, parts) => listDefinitions(parts, member),

  'POST /api/v1/definitions': atomic(async ({ member, body }, parts) =>
    defineAgent(parts, member, body, { agent: await addAgent(parts, member, body.name) }),
  ),

  'POST /api/v1/definition-files': async ({ member, body }, parts) => {
    const { input, locate } = (await import('./definition-file.ts')).parseDefinitionFile(body);
    return inTransaction(parts, (inside) => defineAgent(inside, member, input, { locate }));
  },

  'GET /api/v1/agents/{id}/definition': async ({ member, params }, parts) =>
    describeDefinition(parts, member, await findAgent(parts.db, member, params.id)),

  'PUT /api/v1/agents/{id}/definition': atomic(async ({ member, params, body }, parts) =>
    defineAgent(parts, member, body, { agent: await findEditableAgent(parts.db, member, params.id) }),
  ),

  'GET /api/v1/model-providers': ({ member }, { db }) => listProviders(db, member.workspaceId),

  'POST /api/v1/model-providers': atomic(async ({ member, body }, parts) => {
    await ensureNew(parts.db, 'modelProviders', member, body.name);
    return putProvider(parts, member, body.name, body);
  }),

  'PUT /api/v1/model-providers/{name}': atomic(({ member, params, body }, parts) =>
    putProvider(parts, member, params.name, body),
  ),

  'POST /api/v1/model-providers/{name}/default': atomic(({ member, params }, { db }) =>
    makeDefault(db, member, params.name),
  ),

  'POST /api/v1/model-providers/{name}/check': async ({ member, params, request }, { db, sealer, fetch }) => {
    const provider = await findEndpoint(db, 'modelProviders', member.workspaceId, params.name);
    return checkModel(await openModel(sealer, fetch, provider, request.signal), request.signal);
  },

  'DELETE /api/v1/model-providers/{name}': ({ member, params }, { db }) =>
    endpointRemoval(db, 'modelProviders', member, params.name),

  'GET /api/v1/mcp-servers': async ({ member }, { db }) =>
    (await listNamed(db, 'mcpServers', member.workspaceId)).map(describeMcpServer),

  'POST /api/v1/mcp-servers': atomic(async ({ member, body }, parts) => {
    await ensureNew(parts.db, 'mcpServers', member, body.name);
    return putMcpServer(parts, member, body.name, body);
  }),

  'PUT /api/v1/mcp-servers/{name}': atomic(({ member, params, body }, parts) =>
    putMcpServer(parts, member, params.name, body),
  ),

  'POST /api/v1/mcp-servers/{name}/check': async ({ member, params, request }, { db, sealer, fetch }) => {
    const row = await findEndpoint(db, 'mcpServers', member.workspaceId, params.name);
    const server = await connectRemoteServer(sealer, fetch, row, request.signal);
    await server.close();
    return { tools: server.tools.map(({ name }) => name) };
  },

  'DELETE /api/v1/mcp-servers/{name}': ({ member, params }, { db }) =>
    endpointRemoval(db, 'mcpServers', member, params.name),
};
