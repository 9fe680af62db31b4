import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { REVISIONS, startTestGateway } from '../support/gateway.ts';
import { serve } from '../support/http.ts';
import { BIN, environment, keyporter, start, temporaryFolder } from './command.ts';

const gateway = await startTestGateway();
const site = await serve(({ url }, response) => response.end(`<h1>Page ${url}</h1><p>${'Some text. '.repeat(30)}`));
const { agent } = await gateway.connect({ url: site.url, engine: 'basic' });
const local = { KEYPORTER_HOME: gateway.home };
afterAll(() => Promise.all([gateway.close(), site.close()]));

async function connect(args: string[], env, options?) {
  const client = new Client({ name: 'test', version: '0' }, options);
  const server = { command: process.execPath, args: [BIN, 'mcp', ...args], env: environment(env) };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  return client;
}

const countTokens = async () => (await gateway.parts.db.selectFrom('tokens').select('id').execute()).length;

test.each(REVISIONS)('a client of the %s revision lists and calls tools', async (revision, options) => {
  const client = await connect(['--gateway', gateway.url], { KEYPORTER_TOKEN: agent.token }, options);
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('authenticated_fetch');
  const read = (page) => client.callTool({ name: 'authenticated_fetch', arguments: { url: `${site.url}/${page}` } });
  const results = await Promise.all([0, 1, 2].map(read));
  for (const [page, { content }] of results.entries()) expect(content[0].text).toContain(`Page /${page}`);
  expect(await client.callTool({ name: 'größe', arguments: {} })).toMatchObject({ isError: true });
});

test("it refuses the local owner's token, a member's and an unknown one", async () => {
  for (const [token, message] of [
    ['', '--agent'],
    [gateway.ownerToken.reveal(), "member's token"],
    ['kp_wrong', 'unknown'],
  ]) {
    const result = await keyporter(['mcp'], { ...local, KEYPORTER_TOKEN: token });
    expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(message) });
  }
});

test.each([
  ['its input ends', (child) => child.stdin.end()],
  ['it is terminated', (child) => child.kill()],
])('the token that --agent obtained is ended when %s', async (_, stop) => {
  const before = await countTokens();
  const child = start(['mcp', '--agent', agent.name], local);
  child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n');
  expect(String(await once(child.stdout, 'data'))).toContain('authenticated_fetch');
  expect(await countTokens()).toBe(before + 1);
  stop(child);
  await once(child, 'exit');
  expect(await countTokens()).toBe(before);
});

test.each(REVISIONS)('a %s client connects before the gateway, and follows it over a restart', async (_, options) => {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const client = await connect(['--agent', 'early'], env, options);
  const listSites = async () => (await client.callTool({ name: 'list_sites', arguments: {} })).content[0].text;
  const early = await client.listTools();
  expect(await listSites()).toMatch(/^gateway_unreachable: .*keyporter(\.js)? serve/);

  const first = await startTestGateway(env);
  const { token } = await first.owner.call('POST /api/v1/agents', { body: { name: 'early' } });
  expect(early.tools).toEqual(await first.clientFor(token).call('GET /api/v1/tools'));
  expect(await listSites()).toContain('No site is granted');
  await first.close();

  const second = await startTestGateway(env);
  expect(await listSites()).toContain('No site is granted');
  await second.close();
  expect(await listSites()).toMatch(/^gateway_unreachable: /);
});
