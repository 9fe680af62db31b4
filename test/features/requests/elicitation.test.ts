import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, environment } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { answer, idIn, show } from '../live-view/support.ts';

const gateway = useGateway();

const CURRENT = { versionNegotiation: { mode: { pin: '2026-07-28' } } } as const;
const OPENS_URLS = { capabilities: { elicitation: { url: {} } } };
type Options = ConstructorParameters<typeof Client>[1];

async function overBridge(token: string, options: Options) {
  const client = new Client({ name: 'test', version: '0' }, options);
  const args = [BIN, 'mcp', '--gateway', gateway.url];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: environment({ KEYPORTER_TOKEN: token }) }),
  );
  return client;
}

async function connect(options: Options, over: 'HTTP' | 'the bridge' = 'HTTP') {
  const { token } = await gateway.addAgent();
  const client = await (over === 'HTTP' ? gateway.mcp(token, options) : overBridge(token, options));
  onTestFinished(() => client.close());
  const ask = async () =>
    JSON.stringify(
      await client.callTool({ name: 'request_access', arguments: { url: 'shop.test', reason: 'Trust me' } }),
    );
  return { client, ask };
}

test.each(['HTTP', 'the bridge'] as const)('over %s a client opens the link, and hears the answer', async (over) => {
  const { client, ask } = await connect({ ...CURRENT, ...OPENS_URLS }, over);
  const shown: { url: string; message: string }[] = [];
  client.setRequestHandler('elicitation/create', async ({ params }) => {
    if (params.mode !== 'url') throw new Error('A form was asked for');
    shown.push(params);
    setTimeout(() => answer(gateway.owner, idIn(params.url)), 200);
    return { action: 'accept' };
  });
  const result = await ask();
  expect(result).toContain('Done.');
  expect(shown.map(({ url }) => url)).toEqual([`${gateway.url}/requests/${idIn(result)}`]);
  expect(shown[0]?.message).not.toContain('Trust me');
});

test('a user who does not open the link is not shown it again, and the request stays open', async () => {
  const { client, ask } = await connect({ ...CURRENT, ...OPENS_URLS });
  let shown = 0;
  client.setRequestHandler('elicitation/create', async () => {
    shown++;
    return { action: 'decline' };
  });
  const id = idIn(await ask());
  expect(idIn(await ask())).toBe(id);
  expect([shown, (await show(gateway.owner, id)).status]).toEqual([1, 'open']);
});

test.each([
  ['of 2025', OPENS_URLS],
  ['without elicitation', CURRENT],
  ['with forms only', { ...CURRENT, capabilities: { elicitation: { form: {} } } }],
])('a client %s gets the link as text', async (_name, options) => {
  const { client, ask } = await connect(options);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('request_access');
  expect(await ask()).toContain(`${gateway.url}/requests/req_`);
});
