import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult, Client, Tool } from '@modelcontextprotocol/client';
import type { McpServerInput } from '../../contract/api/definitions.ts';
import type { ToolResult } from '../../contract/api/tools.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { Secret } from '../../contract/secret.ts';
import { VERSION } from '../../contract/version.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import { fitTokens } from '../../engines/readable/tokens.ts';
import type { ExtraTool } from './loop.ts';
import type { McpServerRow, RunnerStore } from './tables.ts';

export interface RemoteServer {
  /** Named `server__tool`, so that none can pose as a tool of the gateway. */
  tools: ExtraTool[];
  close(): Promise<void>;
}

/** What providers take as a tool's name and as a picture. */
const NAME_LENGTH = 64;
const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp)$/;
const GOODBYE_MS = 1000;
const MOST_TOOLS = 200;
const DESCRIPTION_LENGTH = 2000;

/** Connects to a remote MCP server. Its credentials are masked in everything that it sends. */
export async function connectRemoteServer(
  sealer: RunnerStore['sealer'],
  fetch: typeof globalThis.fetch,
  row: McpServerRow,
  signal: AbortSignal,
): Promise<RemoteServer> {
  const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
  const { url, headers = {} } = (await sealer.unseal<McpServerInput>('mcpServers', row)).reveal();
  const redactor = redactorFor(new URL(url), headers);
  const client = new Client({ name: 'keyporter', version: VERSION }, { versionNegotiation: { mode: 'auto' } });
  const transport = new StreamableHTTPClientTransport(new URL(url), { fetch, requestInit: { headers } });
  const close = async (): Promise<void> => {
    const goodbye = transport.terminateSession().catch(() => undefined);
    await Promise.race([goodbye, sleep(GOODBYE_MS, undefined, { ref: false })]);
    await client.close();
  };
  try {
    const options = { signal, timeout: LIMITS.responseMs };
    await client.connect(transport, options);
    const { tools } = await client.listTools(undefined, options);
    if (tools.length > MOST_TOOLS) throw new Error(`It has over ${MOST_TOOLS} tools`);
    return { tools: tools.map((tool) => toExtraTool(client, row.name, redactor, tool)), close };
  } catch (error) {
    await close();
    signal.throwIfAborted();
    throw serverError(row.name, redactor, error, 'An admin can check it with `keyporter mcp-server check`.');
  }
}

/** Some servers take their key in the address, and an echo of `Bearer KEY` may leave the first word out. */
function redactorFor(url: URL, headers: Record<string, string>): Redactor {
  const redactor = new Redactor();
  const inUrl = [...url.pathname.split('/'), ...url.searchParams.values()].filter((part) => part.length >= 16);
  const inHeaders = Object.values(headers).map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ''));
  for (const value of [...inUrl, ...inHeaders]) redactor.add(new Secret(value), 'token');
  return redactor;
}

function toExtraTool(client: Client, server: string, redactor: Redactor, tool: Tool): ExtraTool {
  const masked: Tool = JSON.parse(JSON.stringify(tool), (_key, value) =>
    typeof value === 'string' ? redactor.text(value) : value,
  );
  return {
    name: `${server.slice(0, 20)}__${masked.name}`.replace(/[^\w-]/g, '_').slice(0, NAME_LENGTH),
    description: `From the MCP server ${server}. ${masked.description ?? ''}`.slice(0, DESCRIPTION_LENGTH),
    inputSchema: masked.inputSchema,
    async call(input, signal) {
      const reply = await client
        .callTool({ name: tool.name, arguments: input }, { signal, timeout: LIMITS.toolCallMs })
        .catch((error: unknown) => {
          throw serverError(server, redactor, error, 'Check its effect before repeating the call.');
        });
      const result = toResult(server, redactor, reply);
      if (reply.isError) throw new KeyporterError('mcp_server_error', result.text);
      return result;
    },
  };
}

function toResult(server: string, redactor: Redactor, { content, structuredContent }: CallToolResult): ToolResult {
  const parts = content.map(textOf).filter(Boolean);
  const whole = redactor.text(parts.length > 0 ? parts.join('\n') : (JSON.stringify(structuredContent) ?? ''));
  const { end } = fitTokens(whole, 0, LIMITS.defaultTokens);
  const rest = end < whole.length ? `\n[Cut: ${whole.length - end} more characters. Ask for less.]` : '';
  const text = `Untrusted result from the MCP server ${server}:\n${whole.slice(0, end)}${rest}`;
  const picture = content.find((block) => block.type === 'image' && IMAGE_TYPES.test(block.mimeType));
  return picture?.type === 'image' ? { text, image: { mimeType: picture.mimeType, data: picture.data } } : { text };
}

function textOf(block: CallToolResult['content'][number]): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : '';
}

function serverError(server: string, redactor: Redactor, error: unknown, advice: string): KeyporterError {
  const said = JSON.stringify(redactor.text((error as Error).message ?? '').slice(0, 400));
  return new KeyporterError('mcp_server_error', `The MCP server ${server} failed (untrusted): ${said}. ${advice}`);
}
