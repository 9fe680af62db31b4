import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { Bridge } from '../../src/cli/mcp/bridge.ts';
import { answerInOutage } from '../../src/server/mcp-server.ts';
import { serve } from '../support/http.ts';

const call = (id, name) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name } });
const result = (id) => ({ jsonrpc: '2.0', id, result: {} });
const sendJson = (response, value, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));

/** A bridge to a scripted server, for the timing and the faults that a real gateway does not give on demand. */
async function bridgeTo(handle) {
  const server = await serve((request, response) => handle(JSON.parse(request.body), response));
  onTestFinished(() => server.close());
  const [input, replies] = [new PassThrough(), []];
  const upstream = { connection: async () => ({ url: server.url, token: 'agent' }), lost: () => undefined };
  const done = new Bridge(upstream, answerInOutage, (line) => replies.push(JSON.parse(line))).relay(input);
  return {
    server,
    input,
    replies,
    send: (...messages) => input.write(messages.map((message) => `${JSON.stringify(message)}\n`).join('')),
    finish: () => input.end() && done.then(() => replies),
  };
}

test('a slow call holds up no other, and cancelling it closes its request', async () => {
  const closed = [];
  const bridge = await bridgeTo(({ id }, response) =>
    id === 1 ? closed.push(once(response, 'close')) : sendJson(response, result(id)),
  );
  bridge.send(call(1, 'slow'), call('1', 'quick'));
  await expect.poll(() => bridge.replies.length + closed.length, { timeout: 20_000 }).toBe(2);
  bridge.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
  await Promise.all(closed);
  expect(await bridge.finish()).toEqual([result('1')]);
});

test('calls in a row share one connection and carry the agreed version', async () => {
  const bridge = await bridgeTo(({ id }, response) =>
    sendJson(response, { id, result: { protocolVersion: '2025-06-18' } }),
  );
  let connections = 0;
  bridge.server.server.on('connection', () => connections++);
  for (const [id, method] of ['initialize', 'ping', 'ping'].entries()) {
    bridge.send({ jsonrpc: '2.0', id, method });
    await expect.poll(() => bridge.replies, { timeout: 20_000 }).toHaveLength(id + 1);
  }
  expect(connections).toBe(1);
  expect(bridge.server.seen.map(({ headers }) => headers['mcp-protocol-version'])).toEqual([
    undefined,
    '2025-06-18',
    '2025-06-18',
  ]);
});

test('events are relayed in order, and an open subscription does not outlive the input', async () => {
  const progress = { jsonrpc: '2.0', method: 'notifications/progress' };
  const bridge = await bridgeTo(({ id, method }, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    if (method === 'tools/call')
      response.end([progress, result(id)].map((m) => `data: ${JSON.stringify(m)}\n\n`).join(''));
  });
  bridge.send({ jsonrpc: '2.0', id: 0, method: 'subscriptions/listen' }, call(1, 'a'));
  expect(await bridge.finish()).toEqual([progress, result(1)]);
});

const outage = (words: string) => ({
  result: { isError: true, content: [{ text: expect.stringMatching(`^gateway_unreachable: .*${words}`) }] },
});

test.each([
  ['a dropped connection', (response) => response.destroy(), outage('took effect')],
  ['a reply cut short', (response) => response.write('{"id"', () => response.destroy()), outage('took effect')],
  ['a web page', (response) => response.end('<p>Hello'), outage('')],
  ["a proxy's error", (response) => response.writeHead(502).end('<p>Bad gateway'), outage('502')],
  [
    'a problem',
    (response) => sendJson(response, { code: 'unauthenticated', detail: 'Ended.' }, 401),
    { error: { message: 'Ended.' } },
  ],
  [
    'a protocol error',
    (response) => sendJson(response, { id: null, error: { code: -32_022 } }, 400),
    { error: { code: -32_022 } },
  ],
])('%s is one error, and the call is not repeated', async (_, answer, reply) => {
  const bridge = await bridgeTo((_, response) => answer(response));
  bridge.send(call(7, 'browser_act'));
  expect(await bridge.finish()).toMatchObject([{ id: 7, ...reply }]);
  expect(bridge.server.seen).toHaveLength(1);
});

test('a gateway that has lost its database does not fail a client as it connects', async () => {
  const problem = { code: 'storage_unavailable', detail: 'The database does not answer.' };
  const bridge = await bridgeTo((_, response) => sendJson(response, problem, 503));
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '0' } };
  bridge.send({ jsonrpc: '2.0', id: 1, method: 'initialize', params }, call(2, 'list_sites'));
  expect((await bridge.finish()).sort((a, b) => a.id - b.id)).toMatchObject([
    { result: { serverInfo: { name: 'keyporter' } } },
    { result: { isError: true, content: [{ text: `${problem.code}: ${problem.detail}` }] } },
  ]);
});

test('a line that is not JSON-RPC gets an error, and the next is served', async () => {
  const bridge = await bridgeTo(({ id }, response) => sendJson(response, result(id)));
  bridge.input.write('{"oops\n\n');
  bridge.send(call(1, 'a'));
  expect(await bridge.finish()).toMatchObject([{ id: null, error: { code: -32_700 } }, result(1)]);
});
