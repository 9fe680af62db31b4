import type { definitionRoutes } from '../../contract/api/definitions.ts';
import { Secret } from '../../contract/secret.ts';
import { addAgent, findAgent, findEditableAgent } from '../../core/identity/agents.ts';
import { listNamed } from '../../core/store/names.ts';
import { flag } from '../../core/store/tables.ts';
import { atomic, type Handlers, inTransaction } from '../handler.ts';
import { checkModel } from './check.ts';
import { defineAgent } from './define.ts';
import { describeDefinition, listDefinitions } from './definitions.ts';
import { reachableUrl } from './dialed-fetch.ts';
import { describeMcpServer, describeProvider, findEndpoint, putEndpoint, removeEndpoint } from './endpoints.ts';
import type { RunnerParts } from './parts.ts';
import { baseUrlOf, vendorUrl } from './providers/address.ts';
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

  'GET /api/v1/model-providers': async ({ member }, { db }) =>
    (await listNamed(db, 'modelProviders', member.workspaceId)).map(describeProvider),

  'PUT /api/v1/model-providers/{name}': atomic(async ({ member, params, body }, parts) => {
    const { kind, model, apiKey, timeout = null, context = null } = body;
    const url = baseUrlOf(kind, reachableUrl(parts.dialer, body.url ?? vendorUrl(kind)));
    const columns = { name: params.name, url, kind, model, hasKey: flag(apiKey !== undefined), timeout, context };
    return describeProvider(await putEndpoint(parts, 'modelProviders', member, columns, new Secret(apiKey ?? '')));
  }),

  'POST /api/v1/model-providers/{name}/check': async ({ member, params, request }, { db, sealer, fetch }) => {
    const provider = await findEndpoint(db, 'modelProviders', member.workspaceId, params.name);
    return checkModel(await openModel(sealer, fetch, provider, request.signal), request.signal);
  },

  'DELETE /api/v1/model-providers/{name}': atomic(({ member, params }, { db }) =>
    removeEndpoint(db, 'modelProviders', member, params.name),
  ),

  'GET /api/v1/mcp-servers': async ({ member }, { db }) =>
    (await listNamed(db, 'mcpServers', member.workspaceId)).map(describeMcpServer),

  'PUT /api/v1/mcp-servers/{name}': atomic(async ({ member, params, body }, parts) => {
    const { origin, href } = reachableUrl(parts.dialer, body.url);
    // Some servers take a key in their address, so only its origin is kept in clear.
    const columns = { name: params.name, url: origin, headerNames: JSON.stringify(Object.keys(body.headers)) };
    const credentials = new Secret({ ...body, url: href });
    return describeMcpServer(await putEndpoint(parts, 'mcpServers', member, columns, credentials));
  }),

  'POST /api/v1/mcp-servers/{name}/check': async ({ member, params, request }, { db, sealer, fetch }) => {
    const row = await findEndpoint(db, 'mcpServers', member.workspaceId, params.name);
    const server = await connectRemoteServer(sealer, fetch, row, request.signal);
    await server.close();
    return { tools: server.tools.map(({ name }) => name) };
  },

  'DELETE /api/v1/mcp-servers/{name}': atomic(({ member, params }, { db }) =>
    removeEndpoint(db, 'mcpServers', member, params.name),
  ),
};
