import type { Client } from '../../../src/client/client.ts';
import { REFUND } from '../../features/requests/held.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { startModel } from '../../support/model.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';

/** In the name or text of everything that is private to the holder. No other caller may ever get it back. */
export const MARK = 'holders-eyes-only';

/** One member's private things, in the owner's workspace. */
export async function setScene(gateway: TestGateway) {
  const [portal, model] = [await startPortal(), await startModel([`An answer for ${MARK}`])];
  const holder = await gateway.addPerson('member');
  const body = { url: `${portal.url}/${MARK}`, name: `Site ${MARK}`, login: { ...LOGIN, username: MARK } };
  const { id: siteId } = await holder.client.call('POST /api/v1/sites', { body });
  await holder.client.call('PUT /api/v1/sites/{id}/session', { id: siteId, body: portal.stateFile() });
  await holder.client.call('PUT /api/v1/sites/{id}/address', { id: siteId, body: {} });
  const provider = await model.connect(gateway.owner);
  return { gateway, portal, model, provider, holder, siteId, client: holder.client as Client };
}
export type Scene = Awaited<ReturnType<typeof setScene>>;

interface Resource {
  /** For whom it exists: its holder alone, admins too, or the whole workspace, in which admins may change it. */
  reach: 'private' | 'admins' | 'workspace';
  /** Makes one, and gives its id. */
  make(scene: Scene): Promise<string>;
}

let count = 0;
const fresh = (kind: string) => `${kind}-${++count}`;
const idOf = async (made: Promise<{ id: string }>) => (await made).id;

async function addAgent({ gateway, client, siteId, provider }: Scene) {
  const agent = await gateway.addAgent(client);
  const body = { name: agent.name, instructions: 'Read the orders.', model: provider, connections: [siteId] };
  await client.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  await client.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId, body: {} });
  return agent;
}

/** What each path parameter stands for, by the segment before it. */
export const RESOURCES: Record<string, Resource> = {
  sites: { reach: 'private', make: async ({ siteId }) => siteId },
  grants: { reach: 'private', make: async ({ siteId }) => siteId },
  tokens: {
    reach: 'private',
    make: ({ client }) => idOf(client.call('POST /api/v1/tokens', { body: { name: 'Key' } })),
  },
  runs: {
    reach: 'private',
    async make(scene) {
      const body = { agent: (await addAgent(scene)).id, task: `A task of ${MARK}` };
      const id = (await scene.client.call('POST /api/v1/runs', { body })).runs[0]?.id ?? '';
      return idOf(scene.client.call('GET /api/v1/runs/{id}', { id, query: { wait: 30 } }));
    },
  },
  files: {
    reach: 'private',
    make: ({ client }) => idOf(client.call('PUT /api/v1/files', { query: { name: MARK }, body: Buffer.from(MARK) })),
  },
  conversations: {
    reach: 'private',
    async make(scene) {
      const body = { agent: (await addAgent(scene)).id };
      const { id } = await scene.client.call('POST /api/v1/conversations', { body });
      await scene.client.call('POST /api/v1/conversations/{id}/messages', { id, body: { text: MARK, wait: 30 } });
      return id;
    },
  },
  requests: {
    reach: 'private',
    async make({ gateway, client }) {
      const agent = await gateway.addAgent(client);
      await agent.client.tool('request_access', { url: `https://wanted.example.com`, reason: MARK });
      return (await client.call('GET /api/v1/requests'))[0]?.id ?? '';
    },
  },
  'write-kinds': {
    reach: 'private',
    async make({ gateway, holder, siteId }) {
      const caller = { workspaceId: holder.workspaceId, memberId: holder.id, agent: null, runId: null };
      const lease = await gateway.parts.lease(caller, { action: 'browser_act', site: siteId });
      const link = await gateway.parts.writes.offerAsRead(lease, { ...REFUND, kind: `POST /${fresh(MARK)}` });
      return `${link.split('/').at(-1)}`;
    },
  },
  'live-views': {
    reach: 'private',
    make: ({ client, siteId }) => idOf(client.call('POST /api/v1/sites/{id}/live-view', { id: siteId })),
  },
  procedures: {
    reach: 'private',
    make({ client, siteId: site }) {
      const steps = [{ action: 'open' as const, text: `/${MARK}` }];
      return idOf(client.call('PUT /api/v1/procedures', { body: { name: fresh(MARK), site, steps } }));
    },
  },
  schedules: {
    reach: 'admins',
    async make(scene) {
      const run = { agent: (await addAgent(scene)).id, task: `A task of ${MARK}` };
      const body = { name: fresh('schedule'), cron: '@yearly', run, webhookUrl: `${scene.model.url}/${MARK}` };
      return idOf(scene.client.call('POST /api/v1/schedules', { body }));
    },
  },
  agents: { reach: 'workspace', make: (scene) => idOf(addAgent(scene)) },
  personas: {
    reach: 'workspace',
    make: ({ client }) => idOf(client.call('POST /api/v1/personas', { body: { name: fresh('persona'), goal: 'Buy' } })),
  },
  channels: {
    reach: 'workspace',
    async make(scene) {
      const credentials = { botToken: MARK, signingSecret: MARK, apiUrl: `${scene.model.url}/${MARK}` };
      const body = { kind: 'slack', name: fresh('channel'), agent: (await addAgent(scene)).id, credentials } as const;
      return idOf(scene.gateway.owner.call('POST /api/v1/channels', { body }));
    },
  },
  members: { reach: 'workspace', make: ({ gateway }) => idOf(gateway.addPerson('member')) },
  invitations: {
    reach: 'workspace',
    make: ({ gateway }) => idOf(gateway.owner.call('POST /api/v1/invitations', { body: {} })),
  },
  workspaces: { reach: 'workspace', make: async ({ holder }) => holder.workspaceId },
  'website-switches': { reach: 'workspace', make: async ({ holder }) => holder.workspaceId },
  'model-providers': {
    reach: 'workspace',
    make: ({ gateway, model }) => model.connect(gateway.owner, 'anthropic', fresh('provider')),
  },
  'mcp-servers': {
    reach: 'workspace',
    async make({ gateway, model }) {
      const body = { url: `${model.url}/mcp/${MARK}`, headers: { authorization: MARK } };
      return (await gateway.owner.call('PUT /api/v1/mcp-servers/{name}', { name: fresh('server'), body })).name;
    },
  },
};

/** Path parameters that name no resource, by their own name. */
export const PLAIN_PARAMETERS: Record<string, string> = { tool: 'browser_close', position: '1', host: 'wiki.corp' };

/** The fields of a query or body that name a resource, with its entry above. */
export const REFERENCES: Record<string, string> = {
  site: 'sites',
  run: 'runs',
  schedule: 'schedules',
  agent: 'agents',
  workspace: 'workspaces',
};

/** Changes that any member may make with a resource of the workspace. They act only for that member. */
export const OPEN_TO_MEMBERS = [
  'POST /api/v1/channels/{id}/link',
  'PUT /api/v1/channels/{id}/link',
  'DELETE /api/v1/channels/{id}/link',
  'POST /api/v1/agents/{id}/tokens',
  'POST /api/v1/agents/{id}/tools/{tool}',
];

/** Routes that browse as any agent of the workspace. */
export const AS_AN_AGENT = ['POST /api/v1/files'];

/** Routes that make the named thing in the caller's own workspace if it is not there. */
export const MADE_BY_NAME = ['PUT /api/v1/model-providers/{name}', 'PUT /api/v1/mcp-servers/{name}'];

/** Every route that takes no token. A new one must be listed here on purpose. */
export const WITHOUT_TOKEN = [
  'GET /healthz',
  'GET /readyz',
  'GET /metrics',
  'GET /openapi.json',
  'GET /extension.zip',
  'GET /api/v1/command',
  'POST /api/v1/sign-in',
  'POST /api/v1/links/read',
  'POST /api/v1/links/use',
  'GET /.well-known/oauth-protected-resource',
  'GET /.well-known/oauth-protected-resource/mcp',
  'GET /.well-known/oauth-authorization-server',
  'POST /oauth/register',
  'POST /oauth/token',
  'POST /oauth/revoke',
  'GET /widget.js',
  'GET /channels/{id}/webhook',
  'POST /channels/{id}/webhook',
  'GET /channels/{id}/widget',
  'POST /channels/{id}/widget/messages',
  'POST /channels/{id}/widget/events',
];

/** Values that are always sent, for fields whose schema does not say what a good one is, or whose default is unfit. */
export function fieldValues({ model }: Scene): Record<string, unknown> {
  return {
    url: model.url,
    origin: model.url,
    email: 'someone@example.com',
    name: fresh('name'),
    ref: 'e1',
    seconds: 1,
    cron: '@yearly',
  };
}
