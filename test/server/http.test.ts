import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { encode } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { routes } from '../../src/contract/api/routes.ts';
import { TOOLS } from '../../src/tools/list.ts';
import { codeOf, useGateway, using } from '../support/fixtures.ts';
import { startPortal } from '../support/portal.ts';

const gateway = useGateway();

/** Unlike fetch, this sends any Host and Origin. */
function send(path: string, headers: Record<string, string>, body?: string) {
  const authorization = `Bearer ${gateway.ownerToken.reveal()}`;
  return new Promise((resolve, reject) => {
    request(gateway.url + path, { method: body ? 'POST' : 'GET', headers: { authorization, ...headers } }, (response) =>
      resolve(json(response)),
    )
      .on('error', reject)
      .end(body);
  });
}

test('loopback is no authority: Host, Origin and token are all checked', async () => {
  for (const path of ['/api/v1/sites', '/mcp']) {
    expect(await send(path, { host: 'rebound.example' })).toMatchObject({ code: 'bad_host', status: 403 });
    expect(await send(path, { origin: 'http://127.0.0.1:1' })).toMatchObject({ code: 'bad_origin' });
    expect(await send(path, { origin: 'null' })).toMatchObject({ code: 'bad_origin' });
    expect(await send(path, { authorization: '' })).toMatchObject({ code: 'unauthenticated', status: 401 });
  }
  expect(await send('/api/v1/sites', { origin: gateway.url })).toBeInstanceOf(Array);
  expect(await send('/mcp', {})).toMatchObject({ code: 'forbidden' });
  expect(await codeOf((await gateway.addAgent()).client.call('GET /api/v1/sites'))).toBe('forbidden');
});

test('a bad body gets a problem that names the fault and quotes nothing', async () => {
  const broken = await send('/api/v1/sites', {}, '{"login": {"password": hunter2}}');
  expect(broken).toMatchObject({ code: 'invalid_request', detail: expect.not.stringContaining('hunter2') });
  expect(await send('/api/v1/sites', {}, '{"url": 5}')).toMatchObject({ detail: expect.stringContaining('url: ') });
  expect(await send('/api/v1/sites', {}, JSON.stringify({ url: 'x'.repeat(2 ** 21) }))).toMatchObject({
    code: 'request_too_large',
  });
});

test('the OpenAPI document has every route and every tool', async () => {
  const { paths } = (await gateway.clientFor().call('GET /openapi.json')) as { paths: Record<string, object> };
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(operations.sort()).toEqual(
    [...Object.keys(routes), ...TOOLS.map(({ name }) => `POST /api/v1/tools/${name}`)].sort(),
  );
});

test.each([
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
  ['2025', undefined],
] as const)('a %s MCP client reads a page once it is granted', async (_revision, options) => {
  const portal = await using(startPortal());
  const { site, agent } = await gateway.connect({ url: portal.url, engine: 'basic' }, { enabled: false });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const mcp = await gateway.mcp(agent.token, options);
  const read = () => mcp.callTool({ name: 'authenticated_fetch', arguments: { url: portal.url, site: null } });

  expect(await read()).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/^grant_disabled: /) }],
  });
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id: agent.id,
    siteId: site.id,
    body: { enabled: true },
  });
  expect((await read()).content).toEqual([{ type: 'text', text: expect.stringMatching(/Untrusted.*Private text/s) }]);
});

test('the whole tool list is at most 2,000 tokens, and says which tools only read', async () => {
  const { agent } = await gateway.connect({ url: 'https://shop.example.com' }, { access: 'act' });
  const { tools } = await (await gateway.mcp(agent.token)).listTools();
  expect(tools).toHaveLength(TOOLS.length);
  expect(encode(JSON.stringify(tools)).length).toBeLessThanOrEqual(2000);
  const readOnly = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint]));
  expect(readOnly).toMatchObject({
    list_sites: true,
    authenticated_fetch: true,
    browser_read: true,
    browser_act: false,
  });
});
