import { linesOf, readEvents } from '../../client/events.ts';

const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
const CLIENT_KEY = 'io.modelcontextprotocol/clientInfo';

export type RequestId = string | number;

/** What the bridge looks at in a JSON-RPC message. The gateway checks the rest. */
export interface RpcMessage {
  id?: RequestId | null;
  method?: string;
  params?: {
    name?: unknown;
    uri?: unknown;
    requestId?: RequestId;
    clientInfo?: unknown;
    _meta?: Record<string, unknown>;
  };
  result?: { protocolVersion?: string };
  error?: unknown;
}

/** The JSON texts of a reply, each on one line: the data of each server-sent event, or else the whole body. */
export async function* jsonTextsOf(contentType: string, body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  if (contentType.startsWith('text/event-stream')) {
    for await (const { data } of readEvents({ body })) if (data) yield data.replaceAll('\n', '');
    return;
  }
  let text = '';
  for await (const line of linesOf(body)) text += line;
  if (text) yield text;
}

/** The message in a JSON text, or those of a batch. Empty if it holds none. */
export function parseMessages(text: string): RpcMessage[] {
  try {
    return [JSON.parse(text)].flat().filter((value) => typeof value === 'object' && value !== null);
  } catch {
    return [];
  }
}

/**
 * The headers that Streamable HTTP wants beside a message. Since the 2026-07-28 revision each request names its own
 * version, and the headers repeat the body; before it, `initialize` agrees on a version for all that follows.
 */
export function protocolHeaders(
  { method, params }: RpcMessage,
  agreedVersion: string | undefined,
): Record<string, string> {
  const version = params?._meta?.[VERSION_KEY];
  if (typeof version !== 'string') return agreedVersion ? { 'mcp-protocol-version': agreedVersion } : {};
  const name = params?.name ?? params?.uri;
  return {
    'mcp-protocol-version': headerValue(version),
    'mcp-method': headerValue(String(method)),
    ...(typeof name === 'string' && { 'mcp-name': headerValue(name) }),
  };
}

/** The name that a client gives itself in this message, fit for a header. */
export function clientNameIn({ params }: RpcMessage): string | undefined {
  const name = ((params?.clientInfo ?? params?._meta?.[CLIENT_KEY]) as { name?: unknown } | undefined)?.name;
  return typeof name === 'string' ? headerValue(name.slice(0, 100)) : undefined;
}

/** Anything but plain ASCII travels in the revision's base64 wrapper. */
function headerValue(text: string): string {
  return /^[!-~]+$/.test(text) && !text.startsWith('=?') ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
