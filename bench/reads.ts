import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { encode } from 'gpt-tokenizer';
import { Client } from '../src/client/client.ts';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import { startShopAccount } from './contenders/race.ts';
import { BIN } from './gateway.ts';
import { inTurns, median, printTable, ratio, timed } from './measure.ts';

/** A signed-in read of a whole table through each interface, beside agent-browser's open and read. */
export async function run(): Promise<void> {
  const [ours, peer] = [await startKeyporter(), await startAgentBrowser()];
  const { url: gatewayUrl, env } = ours.gateway;
  const rest = new Client({ url: gatewayUrl, token: ours.token });
  const overHttp = new McpClient({ name: 'bench', version: '0' });
  const requestInit = { headers: { authorization: `Bearer ${ours.token}` } };
  await overHttp.connect(new StreamableHTTPClientTransport(new URL('/mcp', gatewayUrl), { requestInit }));

  for (const rows of [200, 1000]) {
    const shop = await startShopAccount(rows);
    const { url } = shop.account;
    await Promise.all([ours.use(shop.account), peer.use(shop.account)]);
    const input = { url, max_tokens: 50_000 };
    const command = [BIN, 'read', url, '--agent', 'bench', '--max-tokens', '50000'];
    const ways: [name: string, repeats: number, read: () => Promise<string>][] = [
      [
        'agent-browser, open and read',
        1,
        () => peer.mcp.call('agent_browser_open', { url }).then(() => peer.mcp.call('agent_browser_read')),
      ],
      ['MCP on stdio', 5, () => ours.mcp.call('authenticated_fetch', input)],
      [
        'MCP over HTTP',
        5,
        () =>
          overHttp
            .callTool({ name: 'authenticated_fetch', arguments: input })
            .then(({ content: [part] }) => (part?.type === 'text' ? part.text : '')),
      ],
      ['REST', 5, () => rest.tool('authenticated_fetch', input).then(({ text }) => text)],
      ['CLI', 1, () => promisify(execFile)(process.execPath, command, { env }).then(({ stdout }) => stdout)],
    ];
    const texts: string[] = [];
    for (const [name, , read] of ways) {
      const text = await read();
      if (!text.includes('1001') || !text.includes(`${1000 + rows}`))
        throw new Error(`${name} missed rows:\n${text.slice(0, 500)}`);
      texts.push(text);
    }
    const times = await inTurns(
      ways.map(
        ([, repeats, read]) =>
          () =>
            medianOf(repeats, read),
      ),
      20,
      3,
    );
    printTable(
      [`${rows} rows`, 'ms', 'Our lead', 'Tokens'],
      ways.map(([name], index) => [
        name,
        times[index] ?? 0,
        index === 0 ? '' : ratio(times[index], times[0]),
        encode(texts[index] ?? '').length,
      ]),
    );
    await shop.close();
  }
  await Promise.all([overHttp.close(), peer.close()]);
  await ours.close();
}

async function medianOf(repeats: number, work: () => Promise<unknown>): Promise<number> {
  const times = [];
  for (let count = 0; count < repeats; count++) times.push(await timed(work));
  return median(times);
}
