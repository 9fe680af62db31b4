import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { estimateTokens } from '../../src/engines/readable/tokens.ts';
import { TOOLS } from '../../src/tools/list.ts';
import { BIN, environment } from '../cli/command.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { REVISIONS } from '../support/gateway.ts';
import { orderSite, WAIT_AND_ORDER } from '../support/order-site.ts';

const gateway = useGateway();
const ORDER = { steps: [{ action: 'click', ref: 'Order' }] };

async function overStdio(token: string, options) {
  const client = new Client({ name: 'codex-mcp-client', version: '0' }, options);
  const [args, env] = [[BIN, 'mcp', '--gateway', gateway.url], environment({ KEYPORTER_TOKEN: token })];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  return client;
}

async function atShop(connect = gateway.mcp, options = undefined) {
  const shop = await using(orderSite());
  const { agent, tool } = await gateway.connect({ url: shop.url }, { access: 'act' });
  const client = await using(connect(agent.token, options));
  const faults: Error[] = [];
  client.onerror = (error) => faults.push(error);
  const call = async (name: string, input = {}, more = {}) =>
    (await client.callTool({ name, arguments: input }, more)).content[0].text;
  await call('browser_open', { url: shop.url });
  return { shop, agent, tool, call, faults };
}

describe.each(REVISIONS)('a %s client', (_, options) => {
  test('is given every tool before its agent has a grant', async () => {
    const client = await using(gateway.mcp((await gateway.addAgent()).token, options));
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
  });

  test.each([
    ['HTTP', (token) => gateway.mcp(token, options)],
    ['the bridge', (token) => overStdio(token, options)],
  ])('hears of progress over %s, and cancels before the form is sent', async (_, connect) => {
    const { shop, call, faults } = await atShop(connect);
    const cancel = new AbortController();
    const onprogress = vi.fn(() => cancel.abort());
    await expect(call('browser_act', WAIT_AND_ORDER, { signal: cancel.signal, onprogress })).rejects.toThrow();
    expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ message: expect.stringContaining('Working') }));
    // It takes its turn after the steps, which would otherwise wait until they fail.
    expect(await call('browser_read')).toMatch(/^An earlier browser_act .* Steps carried out: 1\. It sent no write\./);
    shop.ready();
    await call('browser_act', { steps: [{ action: 'wait', text: 'Ready' }] });
    expect(shop.orders).toEqual([]);
    expect(faults).toEqual([]);
  });

  test('that cuts long results gets them in pages, and any other gets all that it asks for', async () => {
    const shop = await using(orderSite());
    const { agent } = await gateway.connect({ url: shop.url, engine: 'basic' });
    const [codex, other] = [
      await using(overStdio(agent.token, options)),
      await using(gateway.mcp(agent.token, options)),
    ];
    const read = async (client, cursor = '') => {
      const input = { url: `${shop.url}/catalogue.txt`, max_tokens: 50_000, cursor };
      return (await client.callTool({ name: 'authenticated_fetch', arguments: input })).content[0].text;
    };
    const first = await read(codex);
    expect(estimateTokens(first)).toBeLessThanOrEqual(9000);
    expect(await read(codex, /cursor "(.+)"]$/.exec(first)[1])).toContain('Article 2999');
    expect(await read(other)).toContain('Article 2999');
  });

  test('that gave up after the form was sent is told so, and its retry is refused once', async () => {
    const { shop, call } = await atShop(undefined, options);
    const cancel = new AbortController();
    shop.onOrder = () => cancel.abort();
    await expect(call('browser_act', ORDER, { signal: cancel.signal })).rejects.toThrow();
    shop.onOrder = undefined;
    const retry = await call('browser_act', ORDER);
    expect(retry).toMatch(/^already_sent: An earlier browser_act .* This reached the site: POST \/order → 200\./);
    expect(shop.orders).toHaveLength(1);
    expect(await call('browser_act', ORDER)).toMatch(/^Sent POST \/order → 200/);
    expect(await call('browser_act', ORDER)).toMatch(/^Sent POST \/order → 200/);
  });
});

test("a 2025 client cancels only its own call, though another window's has the same token and id", async () => {
  const { shop, agent, call } = await atShop();
  const other = await using(gateway.mcp(agent.token));
  await other.callTool({ name: 'list_sites', arguments: {} });
  const ordering = call('browser_act', WAIT_AND_ORDER);
  await shop.untilTyped;
  await other.notification({ method: 'notifications/cancelled', params: { requestId: 2 } });
  shop.ready();
  expect(await ordering).toContain('POST /order → 200');
});

test('a cancellation that overtakes its call stops it, and one that crosses its reply guards the retry', async () => {
  const { shop, agent, call } = await atShop();
  const other = await using(gateway.mcp(agent.token));
  const cancel = (requestId: number) =>
    other.notification({ method: 'notifications/cancelled', params: { requestId } });
  await cancel(1);
  await expect(other.callTool({ name: 'browser_act', arguments: ORDER }, { timeout: 300 })).rejects.toThrow();
  await other.callTool({ name: 'browser_act', arguments: ORDER });
  await cancel(2);
  expect(await call('browser_act', { steps: [{ action: 'press', text: 'Enter' }] })).toMatch(/^already_sent: /);
  expect(shop.orders).toHaveLength(1);
});

describe('a client that gives up without a word', () => {
  test('cannot order twice by sending its call again while the first is under way', async () => {
    const { shop, call } = await atShop();
    const [first, second] = await Promise.all([call('browser_act', ORDER), call('browser_act', ORDER)]);
    expect([first, second].sort()).toEqual([expect.stringMatching(/^Sent /), expect.stringMatching(/^already_sent: /)]);
    expect(shop.orders).toHaveLength(1);
  });

  test('is told what a slow call sent, and cannot repeat it right after a read either', async () => {
    const { shop, call } = await atShop();
    const now = performance.now.bind(performance);
    shop.onOrder = () => void vi.spyOn(performance, 'now').mockImplementation(() => now() + 26_000);
    onTestFinished(() => void vi.restoreAllMocks());
    await call('browser_act', ORDER);
    shop.onOrder = undefined;
    expect(await call('browser_read')).toMatch(/^An earlier browser_act took so long .* POST \/order → 200/);
    expect(await call('browser_read')).not.toContain('earlier');
    expect(await call('browser_act', ORDER)).toMatch(/^already_sent: .* POST \/order → 200/);
    expect(shop.orders).toHaveLength(1);
  });
});

test('blank arguments are left out, but an empty text clears a field and makes an empty file', async () => {
  const { shop, call, tool } = await atShop();
  for (const blank of ['', null]) {
    const paging = { site: blank, run: blank, mode: blank, find: blank, cursor: blank, max_tokens: blank ?? 0 };
    expect(await call('authenticated_fetch', { url: shop.url, ...paging })).toContain('Order');
    expect((await tool('browser_open', { url: shop.url, ...paging })).text).toContain('Order');
    expect(await call('browser_screenshot', { labels: blank, ref: blank })).toContain('1280 by 800');
    const rest = { old: blank, at: [], to: blank, modifiers: blank, gone: blank };
    const steps = [
      { action: 'type', ref: 'Note', text: '', ...rest },
      { action: 'click', ref: 'Order', text: blank, ...rest },
    ];
    expect(await call('browser_act', { steps, run: blank })).toContain('POST /order → 200');
  }
  expect(shop.orders).toEqual(['note=', 'note=']);
  expect(await call('put_file', { name: 'empty.txt', text: '', base64: null })).toContain('Kept as file1');
  expect(await call('browser_act', { steps: [{ action: 'type', ref: 'Note', text: null }] })).toContain('needs text');
  expect(await call('browser_open', { url: null })).toMatch(/^invalid_request: .*url/);
});
