import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { pino } from 'pino';
import { Client, type Input } from '../../src/client/client.ts';
import type { GrantInput } from '../../src/contract/api/agents.ts';
import { issueToken } from '../../src/core/identity/tokens.ts';
import { addMember, addWorkspace } from '../../src/features/members/records.ts';
import { type Surroundings, startGateway } from '../../src/main/gateway.ts';
import { readSettings } from '../../src/main/settings.ts';
import { dump, installationIn } from './store.ts';

type NewSite = Input<'POST /api/v1/sites'>['body'];

/** No outside name resolves. Any name under .test or localhost is this machine. */
async function resolveLocally(host: string) {
  if (/(^|\.)(test|localhost)$/.test(host)) return ['127.0.0.1'];
  throw Object.assign(new Error('not found'), { code: 'ENOTFOUND' });
}

/** The two generations of MCP, with the options that make the client speak each. */
export const REVISIONS = [
  ['2025-11-25', undefined],
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
] as const;

/** A real gateway in this process, on a free port, with loopback opened and its own temporary home. */
export async function startTestGateway(env: Record<string, string> = {}, surroundings: Surroundings = {}) {
  const home = env.KEYPORTER_HOME ?? mkdtempSync(join(tmpdir(), 'keyporter-test-'));
  const logged: string[] = [];
  const log = pino({ level: 'debug' }, { write: (line) => void logged.push(line) });
  const defaults = {
    KEYPORTER_PORT: '0',
    KEYPORTER_SMTP_PORT: '0',
    KEYPORTER_ALLOW_PRIVATE: '127.0.0.0/8',
    ...(await installationIn(home)),
    KEYPORTER_DRAIN: '0',
  };
  const settings = readSettings({ ...defaults, ...env });
  const gateway = await startGateway(settings, {
    resolve: resolveLocally,
    log,
    ...surroundings,
  });
  const { db, keyring } = gateway.parts;
  const clientFor = (token?: string) => new Client({ url: gateway.url, token });
  const owner = clientFor(gateway.ownerToken.reveal());
  let count = 0;

  async function addAgent(by = owner) {
    const agent = await by.call('POST /api/v1/agents', { body: { name: `agent-${Date.now()}-${++count}` } });
    return { ...agent, client: clientFor(agent.token) };
  }

  return {
    ...gateway,
    home,
    owner,
    logged,
    clientFor,
    addAgent,

    /** Adds a site and a new agent that is granted it. */
    async connect(body: NewSite, grant: GrantInput = {}, by = owner) {
      const site = await by.call('POST /api/v1/sites', { body });
      const agent = await addAgent(by);
      await by.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body: grant });
      const read = async (url: string, more = {}) =>
        (await agent.client.tool('authenticated_fetch', { url, ...more })).text;
      const status = () => by.call('GET /api/v1/sites/{id}', { id: site.id });
      return { site, agent, read, status, tool: agent.client.tool.bind(agent.client) };
    },

    /** The API takes no end that has passed. */
    expireGrants: ({ id }: { id: string }) =>
      db.updateTable('grants').set({ expiresAt: '2020-01-01T00:00:00.000Z' }).where('agentId', '=', id).execute(),

    /** Another person: in the owner's workspace with a role, or the admin of a new one. */
    async addPerson(role: 'admin' | 'member' | 'outsider') {
      const name = `${role}-${++count}`;
      const member =
        role === 'outsider'
          ? await addWorkspace(db, keyring, name, { name, owner: false })
          : await addMember(db, (await owner.call('GET /api/v1/me')).workspace.id, { name, role });
      const token = (await issueToken(db, { memberId: member.id, name })).token.reveal();
      return { ...member, token, client: clientFor(token) };
    },

    async mcp(token: string, options?: ConstructorParameters<typeof McpClient>[1]) {
      const client = new McpClient({ name: 'test', version: '0' }, options);
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', gateway.url), { requestInit }));
      return client;
    },

    /** Every byte that the gateway has stored or logged. Of PostgreSQL, that is its rows. */
    storedText() {
      const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const contents = files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'));
      return [...contents, settings.databaseUrl ? dump(settings.databaseUrl.reveal()) : '', ...logged].join('\n');
    },

    async close() {
      await gateway.close();
      if (!env.KEYPORTER_HOME) rmSync(home, { recursive: true, force: true });
    },
  };
}

export type TestGateway = Awaited<ReturnType<typeof startTestGateway>>;
