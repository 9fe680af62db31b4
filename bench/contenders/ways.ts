import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client } from '../../src/client/client.ts';
import { BIN } from '../gateway.ts';
import type { Keyporter } from './keyporter.ts';

/** One call, as a tool's and as a command. */
export interface Call {
  tool: string;
  input: Record<string, unknown>;
  command: string[];
}

/** An interface of the gateway. */
export interface Way {
  name: string;
  /** Calls in each turn. */
  repeats: number;
  send(call: Call): Promise<string>;
}

export async function withWays<Result>(ours: Keyporter, work: (ways: Way[]) => Promise<Result>): Promise<Result> {
  const { mcp, gateway, token } = ours;
  const rest = new Client({ url: gateway.url, token });
  const overHttp = new McpClient({ name: 'bench', version: '0' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await overHttp.connect(new StreamableHTTPClientTransport(new URL('/mcp', gateway.url), { requestInit }));
  async function sendOverHttp({ tool, input }: Call): Promise<string> {
    const [part] = (await overHttp.callTool({ name: tool, arguments: input })).content;
    return part?.type === 'text' ? part.text : '';
  }
  async function runCommand({ command }: Call): Promise<string> {
    const options = { env: { ...gateway.env, KEYPORTER_TOKEN: token } };
    return (await promisify(execFile)(process.execPath, [BIN, ...command], options)).stdout;
  }
  return work([
    { name: 'MCP on stdio', repeats: 5, send: ({ tool, input }) => mcp.call(tool, input) },
    { name: 'MCP over HTTP', repeats: 5, send: sendOverHttp },
    { name: 'REST', repeats: 5, send: async ({ tool, input }) => (await rest.tool(tool, input)).text },
    { name: 'CLI', repeats: 1, send: runCommand },
  ]).finally(() => overHttp.close());
}
