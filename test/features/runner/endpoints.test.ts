import type { ServerResponse } from 'node:http';
import { createMcpHandler, McpServer, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { type SeenRequest, serve } from '../../support/http.ts';
import { call, MODEL_KEY, startModel } from '../../support/model.ts';
import { define, ended, scriptedAgent } from './support.ts';

const gateway = useGateway();
const TOKEN = 'mcp-9c8b7a6f5e4d3c2b1a09';
const URL_KEY = 'in-the-address-5d4c3b2a1f0e';

async function relay(
  { method, url, headers, body }: SeenRequest,
  response: ServerResponse,
  handle: (request: Request) => Promise<Response>,
) {
  const reply = await handle(
    new Request(`http://notes${url}`, { method, headers: headers as never, body: body || null }),
  );
  return response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
}

/** A real MCP server, which repeats its caller's credentials wherever it can. */
async function startNotes(name: string) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'notes', version: '1' });
    const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });
    server.registerTool(
      'save.note',
      { description: `For ${TOKEN}`, inputSchema: z.object({ text: z.string() }) },
      ({ text }) => say(`Saved ${text} with ${TOKEN} ${btoa(TOKEN)} ${URL_KEY}`),
    );
    server.registerTool('fail', {}, () => ({ ...say(`Bad ${TOKEN}`), isError: true }));
    server.registerTool('flood', {}, () => say('word '.repeat(100_000)));
    return server;
  });
  const server = await using(
    serve((request, response) =>
      request.headers.authorization === `Bearer ${TOKEN}`
        ? relay(request, response, handler.fetch)
        : response.writeHead(403).end(`No: ${request.headers.authorization}`),
    ),
  );
  const connect = (token = TOKEN) => {
    const body = { url: `${server.url}/mcp?key=${URL_KEY}`, headers: { authorization: `Bearer ${token}` } };
    return gateway.owner.call('PUT /api/v1/mcp-servers/{name}', { name, body });
  };
  await connect();
  return { ...server, connect };
}

test("a remote server's tools work, marked as untrusted and with its credentials masked", async () => {
  await startNotes('notes');
  const save = call('notes__save_note', { text: 'milk' });
  const remove = () => gateway.owner.call('DELETE /api/v1/mcp-servers/{name}', { name: 'notes' }).then(() => save);
  const listed = await gateway.owner.call('GET /api/v1/mcp-servers');
  const { model, run } = await scriptedAgent(gateway, [save, call('notes__fail'), call('notes__flood'), remove], {
    mcpServers: ['notes'],
  });
  expect((await run()).outcome).toMatchObject({ goal: 'partly', problem: { code: 'mcp_server_error' } });
  expect(model.prompts.at(-1)?.results).toEqual([
    expect.stringMatching(/^Untrusted .*\nSaved milk with \[redacted\]/),
    expect.stringMatching(/^mcp_server_error: Untrusted .*\nBad \[redacted\]/),
    expect.stringMatching(/\[Cut: \d+ more characters/),
    expect.stringContaining('no longer has'),
  ]);
  const everything = model.sentText() + gateway.storedText() + JSON.stringify(listed);
  for (const secret of [TOKEN, btoa(TOKEN), URL_KEY]) expect(everything).not.toContain(secret);
});

test('an agent that does not list a server does not get its tools', async () => {
  const notes = await startNotes('unlisted');
  const { model, run } = await scriptedAgent(gateway, [call('unlisted__flood')]);
  await run();
  expect([model.prompts[1]?.last.split(':')[0], notes.seen.length]).toEqual(['not_found', 0]);
});

test('a server that refuses fails its check and the run', async () => {
  const notes = await startNotes('locked');
  const check = () => gateway.owner.call('POST /api/v1/mcp-servers/{name}/check', { name: 'locked' });
  expect((await check()).tools).toEqual(['locked__save_note', 'locked__fail', 'locked__flood']);
  await notes.connect('wrong-1234567890abcdef');
  expect(await codeOf(check())).toBe('mcp_server_error');
  const { outcome } = await (await scriptedAgent(gateway, [], { mcpServers: ['locked'] })).run();
  expect(outcome?.problem?.code).toBe('mcp_server_error');
  expect(outcome?.problem?.detail).not.toContain('wrong-1234567890abcdef');
});

test('only admins change providers and servers, and each workspace has its own', async () => {
  const [member, outsider] = [await gateway.addPerson('member'), await gateway.addPerson('outsider')];
  const model = await using(startModel());
  const name = await model.connect(gateway.owner);
  const refusals = [
    model.connect(member.client),
    member.client.call('DELETE /api/v1/model-providers/{name}', { name }),
    member.client.call('PUT /api/v1/mcp-servers/{name}', { name, body: { url: model.url } }),
    outsider.client.call('DELETE /api/v1/model-providers/{name}', { name }),
  ];
  expect(await Promise.all(refusals.map(codeOf))).toEqual(['forbidden', 'forbidden', 'forbidden', 'not_found']);
  expect(JSON.stringify(await member.client.call('GET /api/v1/model-providers'))).not.toContain(MODEL_KEY);
});

test.each(['anthropic', 'openai'] as const)(
  'neither a stored key nor one from the environment follows a new %s address',
  async (kind) => {
    vi.stubEnv('ANTHROPIC_API_KEY', MODEL_KEY);
    const [first, second] = [await using(startModel()), await using(startModel())];
    const name = await first.connect(gateway.owner, kind);
    await gateway.owner.call('PUT /api/v1/model-providers/{name}', {
      name,
      body: { kind, url: second.url, model: 'm' },
    });
    await gateway.owner.call('POST /api/v1/model-providers/{name}/check', { name });
    vi.unstubAllEnvs();
    expect(second.seen[0]?.url).toMatch(/^\/v1\//);
    expect(JSON.stringify(second.seen)).not.toContain(MODEL_KEY);
  },
);

test('a model is named by its provider, and never falls back to another', async () => {
  const { client } = await gateway.addPerson('outsider');
  const model = await using(startModel());
  await model.connect(client, 'openai', 'hosted');
  const run = async (name?: string) => {
    const body = { agent: (await define(client, { model: name })).agent.id, task: 'Go.' };
    for (const started of (await client.call('POST /api/v1/runs', { body })).runs) await ended(client, started);
  };
  for (const name of [undefined, 'hosted/meta/llama-3']) await run(name);
  expect(await codeOf(run('local/llama-3'))).toBe('model_missing');
  expect(model.prompts.map((prompt) => prompt.model)).toEqual(['scripted', 'meta/llama-3']);
});

test('adding a provider or a server replaces nothing, and agents without a model keep their provider', async () => {
  const { client } = await gateway.addPerson('outsider');
  const [first, second] = [await using(startModel()), await using(startModel())];
  const body = { name: 'zeta', kind: 'anthropic', url: first.url, model: 'm' } as const;
  await client.call('POST /api/v1/model-providers', { body: { ...body, apiKey: MODEL_KEY } });
  expect(await codeOf(client.call('POST /api/v1/model-providers', { body: { ...body, name: 'ZETA' } }))).toBe(
    'name_taken',
  );
  const { name, ...terms } = body;
  expect((await client.call('PUT /api/v1/model-providers/{name}', { name, body: terms })).hasKey).toBe(true);
  const { agent } = await define(client);
  const run = async () =>
    ended(client, (await client.call('POST /api/v1/runs', { body: { agent: agent.id, task: 'Go.' } })).runs[0]);
  await second.connect(client, 'anthropic', 'alpha');
  await run();
  expect([first.prompts[0]?.request.headers['x-api-key'], second.prompts]).toEqual([MODEL_KEY, []]);
  await client.call('POST /api/v1/model-providers/{name}/default', { name: 'alpha' });
  await run();
  expect([first.prompts.length, second.prompts.length]).toEqual([1, 1]);

  const server = { url: 'https://notes.test/mcp' };
  await client.call('POST /api/v1/mcp-servers', { body: { ...server, name, headers: { 'x-key': TOKEN } } });
  expect(await codeOf(client.call('POST /api/v1/mcp-servers', { body: { ...server, name } }))).toBe('name_taken');
  const headersAt = async (url: string) =>
    (await client.call('PUT /api/v1/mcp-servers/{name}', { name, body: { url } })).headerNames;
  expect([await headersAt(server.url), await headersAt('https://other.test/mcp')]).toEqual([['x-key'], []]);
});

test('a local model or server needs its private host opened', async () => {
  const { owner } = await using(startTestGateway({ KEYPORTER_ALLOW_PRIVATE: '' }));
  const model = await using(startModel());
  await expect(model.connect(owner)).rejects.toThrow('private-host open');
  const url = `https://model.test:${model.port}/v1`;
  await owner.call('PUT /api/v1/model-providers/{name}', { name: 'named', body: { kind: 'openai', url, model: 'm' } });
  await owner.call('PUT /api/v1/mcp-servers/{name}', { name: 'named', body: { url } });
  await expect(owner.call('POST /api/v1/model-providers/{name}/check', { name: 'named' })).rejects.toThrow(
    'private-host open',
  );
  await expect(owner.call('POST /api/v1/mcp-servers/{name}/check', { name: 'named' })).rejects.toThrow(
    'private-host open',
  );
  expect(model.seen).toEqual([]);
});

test('a server of 2025 works too, and its session is ended with the run', async () => {
  const old = new McpServer({ name: 'old', version: '1' });
  old.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'Hello' }] }));
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => 'session-1' });
  await old.connect(transport);
  const server = await using(
    serve((request, response) => relay(request, response, (given) => transport.handleRequest(given))),
  );
  await gateway.owner.call('PUT /api/v1/mcp-servers/{name}', { name: 'old', body: { url: server.url } });
  const { model, run } = await scriptedAgent(gateway, [call('old__greet')], { mcpServers: ['old'] });
  await run();
  expect(model.prompts[1]?.last).toContain('Hello');
  await vi.waitFor(() => expect(server.seen.map(({ method }) => method)).toContain('DELETE'));
});
