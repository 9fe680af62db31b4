import type { definitionRoutes } from '../../contract/api/definitions.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Access } from '../../core/core.ts';
import { addAgent, findAgent, findEditableAgent } from '../../core/identity/agents.ts';
import { parseWebUrl, targetOf } from '../../core/policy/url.ts';
import type { Handlers } from '../handler.ts';
import { defineAgent } from './define.ts';
import { describeDefinition, listDefinitions } from './definitions.ts';
import {
  describeMcpServer,
  describeProvider,
  findEndpoint,
  listEndpoints,
  putMcpServer,
  putProvider,
  removeEndpoint,
} from './endpoints.ts';
import { openModel, VENDOR_URLS } from './model.ts';
import { connectRemoteServer } from './remote-tools.ts';
import { checkModel } from './retry.ts';

export const definitionHandlers: Handlers<typeof definitionRoutes> = {
  'GET /api/v1/definitions': ({ member }, { db }) => listDefinitions(db, member),

  'POST /api/v1/definitions': ({ member, body }, { db }) =>
    db
      .transaction()
      .execute(async (tx) => defineAgent(tx, member, body, { agent: await addAgent(tx, member, body.name) })),

  'POST /api/v1/definition-files': async ({ member, body }, { db }) => {
    const { parseDefinitionFile } = await import('./definition-file.ts');
    const { input, locate } = parseDefinitionFile(body);
    return defineAgent(db, member, input, { locate });
  },

  'GET /api/v1/agents/{id}/definition': async ({ member, params }, { db }) =>
    describeDefinition(db, member, await findAgent(db, member, params.id)),

  'PUT /api/v1/agents/{id}/definition': async ({ member, params, body }, { db }) =>
    defineAgent(db, member, body, { agent: await findEditableAgent(db, member, params.id) }),

  'GET /api/v1/model-providers': async ({ member }, { db }) =>
    (await listEndpoints(db, 'modelProviders', member.workspaceId)).map(describeProvider),

  'PUT /api/v1/model-providers/{name}': async ({ member, params, body }, { access }) => {
    const { origin, pathname } = reachable(access, body.url ?? VENDOR_URLS[body.kind]);
    // People paste the address of the operation as often as the base of the API.
    const path = pathname.replace(/\/(chat\/completions|messages)?\/?$/, '') || '/v1';
    return describeProvider(await putProvider(access, member, params.name, { ...body, url: origin + path }));
  },

  'POST /api/v1/model-providers/{name}/check': async ({ member, params }, { db, access, runner }) => {
    const provider = await findEndpoint(db, 'modelProviders', member.workspaceId, params.name);
    await checkModel(await openModel(access.keyring, runner.shop.fetch, provider), LIMITS.toolCallMs);
  },

  'DELETE /api/v1/model-providers/{name}': ({ member, params }, { db }) =>
    removeEndpoint(db, 'modelProviders', member, params.name),

  'GET /api/v1/mcp-servers': async ({ member }, { db }) =>
    (await listEndpoints(db, 'mcpServers', member.workspaceId)).map(describeMcpServer),

  'PUT /api/v1/mcp-servers/{name}': async ({ member, params, body }, { access }) =>
    describeMcpServer(
      await putMcpServer(access, member, params.name, { ...body, url: reachable(access, body.url).href }),
    ),

  'POST /api/v1/mcp-servers/{name}/check': async ({ member, params, request }, { db, access, runner }) => {
    const row = await findEndpoint(db, 'mcpServers', member.workspaceId, params.name);
    const server = await connectRemoteServer(access.keyring, runner.shop.fetch, row, request.signal);
    await server.close();
    return { tools: server.tools.map(({ name }) => name) };
  },

  'DELETE /api/v1/mcp-servers/{name}': ({ member, params }, { db }) =>
    removeEndpoint(db, 'mcpServers', member, params.name),
};

function reachable({ dialer }: Access, address: string): URL {
  const url = parseWebUrl(address);
  dialer.checkReachable(targetOf(url));
  return url;
}
