import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { cors } from 'hono/cors';
import { routePath } from 'hono/route';
import type { Route } from '../contract/api/route.ts';
import { routes } from '../contract/api/routes.ts';
import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { parseInput } from '../contract/parse.ts';
import { auditWriterOf } from '../core/audit/writer.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import { forgetDeleted, makeDurable } from '../core/store/durable.ts';
import { cancelledIn, type Placer, placeMcp, placerOf } from '../features/cluster/place.ts';
import { parseJson, readBytes, tooLarge } from '../features/http/body.ts';
import { putFile } from '../tools/put-file.ts';
import { authenticate } from './authenticate.ts';
import { serveConsole } from './console.ts';
import type { GatewayParts } from './gateway-parts.ts';
import { auditRows, timed } from './metrics.ts';
import { explainFailure, problemResponse } from './problem.ts';
import { ensureOwnHost, ensureOwnOrigin, remoteAddressOf } from './same-origin.ts';

export type App = Hono<{ Bindings: HttpBindings }>;
type RequestContext = Context<{ Bindings: HttpBindings }>;
/** A route's code, bound to what it works with. */
export type Handler = (call: object) => Promise<unknown>;
type Operation = Route & { handler: Handler; place: Placer | undefined };

const JSON_HEADERS = { 'content-type': 'application/json', 'cache-control': 'no-store' };

/** The gateway's HTTP face: every route of the contract, and MCP. */
export function createApp(parts: GatewayParts, handlers: Map<string, Handler>): App {
  auditWriterOf(parts.db).onWritten = ({ action, decision }) => auditRows.inc({ action, decision });
  const app: App = new Hono();
  app.onError((error, c) => problemResponse(explainFailure(error, parts.log, routePath(c)), parts.publicUrl()));
  app.notFound(() => {
    throw new KeyporterError('not_found', 'There is no such route. See /openapi.json.');
  });
  app.use((c, next) => {
    ensureOwnHost(c.env.incoming.headers.host, parts.publicUrl());
    return next();
  });
  for (const [key, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = key.split(' ');
    const handler = handlers.get(key);
    if (!handler) throw new Error(`Nothing serves ${key}.`);
    const pattern = path.replace(/\{(\w+)\}/g, ':$1');
    if (route.crossOrigin) app.on([method, 'OPTIONS'], pattern, cors());
    const operation = { ...route, handler, place: placerOf(key) };
    app.on(method, pattern, (c) => timed(key, () => answer(c, operation, parts)));
  }
  serveMcp(app, parts);
  app.get('/callback', refuseCallback);
  serveConsole(app);
  return app;
}

async function answer(c: RequestContext, route: Operation, parts: GatewayParts): Promise<Response> {
  const { incoming } = c.env;
  if (!route.crossOrigin) ensureOwnOrigin(incoming.headers, parts.publicUrl());
  const remoteAddress = remoteAddressOf(incoming, parts.publicUrl());
  const bearer =
    route.who === 'anyone'
      ? undefined
      : await authenticate(parts.db, incoming.headers.authorization, route.who, remoteAddress);
  const query = route.query && parseInput(route.query, c.req.query(), 'query');
  const limit = bearer ? bodyLimit(route, c.req.param('tool')) : LIMITS.requestBytes;
  const bytes = route.body && (await readBytes(incoming, limit));
  const body = route.body === 'bytes' ? bytes : route.body && bytes && parseInput(route.body, parseJson(bytes), 'body');
  const call = { ...bearer, params: c.req.param(), query, body, request: c.req.raw, remoteAddress };
  if (route.place && parts.forwarder) {
    const sent = { incoming, bytes, signal: c.req.raw.signal };
    const relayed = await parts.forwarder.relay(route.place, call as typeof call & Bearer, sent);
    if (relayed) return relayed;
  }
  const reply = await route.handler(call);
  // Whatever a person was told is done must outlast a loss of power. An agent's calls are spared that wait.
  if (incoming.method === 'DELETE' || route.destroys) await forgetDeleted(parts.db);
  if (incoming.method !== 'GET' && route.who !== 'agent') await makeDurable(parts.db);
  if (route.reply === 'raw') return reply as Response;
  if (!route.reply) return new Response(null, { status: 204 });
  return new Response(JSON.stringify(reply), { status: route.status ?? 200, headers: JSON_HEADERS });
}

/** Cursor waits for every OAuth answer at localhost:8787/callback. The console would only say that it has no such page. */
function refuseCallback(): never {
  throw new KeyporterError(
    'not_found',
    'This is Keyporter, and the sign-in was meant for another program that wants the same port, such as Cursor. ' +
      "Start Keyporter with another `--port`, put that port in its clients' settings, and sign in again.",
  );
}

function bodyLimit({ body, mostBytes = LIMITS.importBytes }: Route, tool: string | undefined): number {
  if (body === 'bytes') return mostBytes;
  return tool === putFile.name ? LIMITS.putFileRequestBytes : LIMITS.requestBytes;
}

/** Which tool an MCP message calls is known only once it has been read. */
async function readMcpMessage(incoming: HttpBindings['incoming']): Promise<{ bytes: Buffer; body: unknown }> {
  const bytes = await readBytes(incoming, LIMITS.putFileRequestBytes);
  if (bytes.length <= LIMITS.requestBytes) return { bytes, body: parseJson(bytes) };
  const body = bytes.includes(putFile.name) ? (parseJson(bytes) as { params?: { name?: unknown } } | null) : null;
  if (body?.params?.name !== putFile.name) throw tooLarge(LIMITS.requestBytes);
  return { bytes, body };
}

/** The MCP library is large, so it is loaded when the first MCP client comes. */
function serveMcp(app: App, parts: GatewayParts): void {
  let loading: Promise<ReturnType<typeof import('./mcp.ts').createMcpEndpoint>> | undefined;
  app.all('/mcp', async (c) => {
    const { incoming } = c.env;
    ensureOwnOrigin(incoming.headers, parts.publicUrl());
    const remoteAddress = remoteAddressOf(incoming, parts.publicUrl());
    const bearer = await authenticate(parts.db, incoming.headers.authorization, 'agent', remoteAddress);
    const { bytes, body } = c.req.method === 'POST' ? await readMcpMessage(incoming) : {};
    const call = { ...bearer, params: {}, body };
    if (parts.forwarder && !Array.isArray(body) && cancelledIn(body).length > 0)
      await parts.forwarder.tellOthers({ incoming, bytes });
    const relayed = await parts.forwarder?.relay(placeMcp, call, { incoming, bytes, signal: c.req.raw.signal });
    if (relayed) return relayed;
    loading ??= import('./mcp.ts').then(({ createMcpEndpoint }) => createMcpEndpoint(parts));
    const endpoint = await loading;
    return timed('/mcp', async () => endpoint(c.req.raw, bearer, body));
  });
}
