import type { Command } from 'commander';
import { parseHeaderLines } from '../../client/header-lines.ts';
import type { McpServer } from '../../contract/api/definitions.ts';
import { action, type Context, showing } from '../action.ts';
import { removing } from '../destroy.ts';
import { offerReplace } from '../failure.ts';
import { readInput } from '../files.ts';
import { shellWord, table } from '../output.ts';
import { askSecret, hasTerminal, withConfirm } from '../prompts.ts';

export function addMcpServerCommands(program: Command): void {
  const server = program.command('mcp-server').description('connect remote MCP servers for built-in agents');
  server
    .command('add <name> <url>')
    .description('connect a Streamable HTTP server')
    .option('--headers-stdin', 'read `Name: value` lines from standard input')
    .option('--replace', 'replace the server that has this name, together with its headers')
    .action(action(add));
  server.command('ls').description('list remote MCP servers').action(showing('GET /api/v1/mcp-servers', describe));
  server.command('check <name>').description('list its tools').action(action(check));
  withConfirm(server.command('rm <name>'))
    .description('delete a server')
    .action(removing('DELETE /api/v1/mcp-servers/{name}', (id) => `Delete ${id}? Agents lose its tools at once.`));
}

async function add(
  { client, options, show }: Context<{ headersStdin?: boolean; replace?: boolean }>,
  name: string,
  url: string,
): Promise<void> {
  const headers = options.headersStdin ? parseHeaderLines(await readHeaders()) : {};
  const server = options.replace
    ? await client.call('PUT /api/v1/mcp-servers/{name}', { name, body: { url, headers } })
    : await client.call('POST /api/v1/mcp-servers', { body: { name, url, headers } }).catch(offerReplace);
  show(server, `${describe([server])}\n\nTry it with \`keyporter mcp-server check ${shellWord(server.name)}\`.`);
}

async function readHeaders(): Promise<string> {
  return hasTerminal() ? askSecret('Header, as Name: value') : (await readInput('-')).toString();
}

async function check({ client, show }: Context, name: string): Promise<void> {
  const report = await client.call('POST /api/v1/mcp-servers/{name}/check', { name });
  show(report, report.tools.join('\n') || `${name} answers, and has no tools.`);
}

function describe(servers: McpServer[]): string {
  const rows = servers.map(({ name, origin, headerNames }) => ({ name, origin, headers: headerNames.join(',') }));
  return table(rows, 'No MCP servers. Connect one with `keyporter mcp-server add NAME URL`.');
}
