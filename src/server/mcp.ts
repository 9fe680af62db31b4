import { randomUUID } from 'node:crypto';
import {
  type CallToolResult,
  createMcpHandler,
  isInitializeRequest,
  isInputRequiredResult,
  isLegacyRequest,
  type Server,
  type ServerContext,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { Named } from '../contract/api/route.ts';
import type { ToolResult } from '../contract/api/tools.ts';
import { callerOf } from '../core/identity/members.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import { repeat, type Timer } from '../core/timers.ts';
import { cancelledIn } from '../features/cluster/place.ts';
import { callAsBearer } from '../tools/call.ts';
import { offeredTools } from '../tools/offer.ts';
import type { ToolOutput } from '../tools/tool.ts';
import { withElicitation, withWriteElicitation } from './elicitation.ts';
import type { GatewayParts } from './gateway-parts.ts';
import { Cancellations } from './mcp-cancellations.ts';
import { createServer, toolError } from './mcp-server.ts';
import { explainFailure } from './problem.ts';

type Endpoint = (request: Request, bearer: Bearer, parsedBody: unknown) => Promise<Response>;
/** Gives the signal by which a call's client gives it up. */
type GivingUp = (context: ServerContext, ended: AbortSignal) => AbortSignal;

const SESSION = 'mcp-session-id';
/**
 * By the name in their User-Agent. Past 10,000 tokens Codex cuts the middle out of a result, and past 25,000 of its own
 * counting Claude Code shows none of it.
 */
const MOST_TOKENS = new Map([
  ['codex-mcp-client', 9000],
  ['claude-code', 15_000],
]);
const PROGRESS_MS = { first: 1000, later: 5000 };

/** MCP over stateless Streamable HTTP, so that any node can answer any request. */
export function createMcpEndpoint(parts: GatewayParts): Endpoint {
  const current = createMcpHandler(({ authInfo }) => {
    const { bearer, request } = (authInfo?.extra ?? {}) as { bearer: Bearer; request: Request };
    // The library's own signal also aborts after a reply that was delivered.
    return serverFor(parts, bearer, request, () => request.signal);
  });
  const cancellations = new Cancellations();
  return async (request, bearer, parsedBody) => {
    if (request.method === 'POST' && (await isLegacyRequest(request, parsedBody)))
      return answerLegacy(parts, cancellations, request, bearer, parsedBody);
    const authInfo = { token: '', clientId: bearer.tokenId, scopes: [], extra: { bearer, request } };
    return current.fetch(request, { authInfo, parsedBody });
  };
}

/** The revisions of 2025. A client gets a session id only so that its request ids are its own: nothing is stored. */
async function answerLegacy(
  parts: GatewayParts,
  cancellations: Cancellations,
  request: Request,
  bearer: Bearer,
  parsedBody: unknown,
): Promise<Response> {
  const session = request.headers.get(SESSION);
  for (const id of cancelledIn(parsedBody)) cancellations.cancel([bearer.tokenId, session, id]);
  // The library would stream each reply as events, which costs both ends more than the read itself.
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: isInitializeRequest(parsedBody) ? randomUUID : undefined,
    enableJsonResponse: ![parsedBody].flat().some(asksForProgress),
  });
  const server = serverFor(parts, bearer, request, ({ mcpReq }, ended) => {
    const cancelled = cancellations.signalOf([bearer.tokenId, session, mcpReq.id]);
    // Clients take a reply to a cancelled call for a fault. Where it may be another's call too, that one needs it.
    if (session && !Array.isArray(parsedBody)) whenAborted(cancelled, ended, () => transport.close());
    return AbortSignal.any([request.signal, cancelled]);
  });
  await server.connect(transport);
  return new Promise((resolve, reject) => {
    server.onclose = () => resolve(new Response('', { headers: { 'content-type': 'text/event-stream' } }));
    transport.handleRequest(request, { parsedBody }).then(resolve, reject);
  });
}

function serverFor(parts: GatewayParts, bearer: Bearer, { headers }: Request, givingUp: GivingUp): Server {
  const mostTokens = MOST_TOKENS.get(headers.get('user-agent')?.split('/', 1)[0] ?? '');
  const agent = bearer.agent as Named;
  const server = createServer(() => offeredTools(parts, callerOf(bearer.member, agent)));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const ended = new AbortController();
    const signal = givingUp(context, ended.signal);
    const call = { name: params.name, input: params.arguments, signal, mostTokens };
    const run = (): Promise<ToolOutput> => callAsBearer(parts.toolbox, bearer, agent, call);
    const progress = tellProgress(parts, context, signal);
    try {
      const result = await (call.name === 'request_access'
        ? withElicitation(parts, bearer, context, run)
        : withWriteElicitation(parts, bearer, context, call));
      return isInputRequiredResult(result) ? result : contentOf(result);
    } catch (error) {
      return toolError(explainFailure(error, parts.log));
    } finally {
      ended.abort();
      await progress?.close();
    }
  });
  return server;
}

/** A client that asks for progress starts its own deadline anew at each notification. */
function tellProgress({ log }: GatewayParts, { mcpReq }: ServerContext, givenUp: AbortSignal): Timer | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  const began = performance.now();
  const tell = async (): Promise<void> => {
    const progress = Math.round((performance.now() - began) / 1000);
    const params = { progressToken, progress, message: `Working for ${progress} s` };
    if (!givenUp.aborted) await mcpReq.notify({ method: 'notifications/progress', params });
  };
  return repeat(log, 'telling of progress', PROGRESS_MS.later, tell, PROGRESS_MS.first);
}

function asksForProgress(message: unknown): boolean {
  return (
    (message as { params?: { _meta?: { progressToken?: unknown } } } | null)?.params?._meta?.progressToken !== undefined
  );
}

function whenAborted(signal: AbortSignal, until: AbortSignal, then: () => unknown): void {
  if (signal.aborted) then();
  else signal.addEventListener('abort', then, { signal: until });
}

function contentOf({ text, image }: ToolResult): CallToolResult {
  return { content: [{ type: 'text', text }, ...(image ? [{ type: 'image' as const, ...image }] : [])] };
}
