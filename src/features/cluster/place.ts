import { z } from 'zod';
import type { Named } from '../../contract/api/route.ts';
import type { routes } from '../../contract/api/routes.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf } from '../../core/identity/members.ts';
import type { Bearer } from '../../core/identity/tokens.ts';
import { sitesByName, sitesByUrl } from '../../core/lease/find.ts';
import type { Caller } from '../../core/policy/lease.ts';
import { heldStateId } from '../../core/session/open-session.ts';
import { accountOf, findLogin } from '../../core/sites/logins.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import { withAccountLock } from '../../engines/session/account-lock.ts';
import { runInput, withoutBlanks } from '../../tools/arguments.ts';
import { TOOLS } from '../../tools/list.ts';
import { nodeOfLink } from '../../tools/masked-links.ts';
import { nodeOfCursor } from '../../tools/page-copies.ts';
import { findLiveView } from '../live-view/records.ts';
import type { ClusterParts } from './tables.ts';

export type PlacedCall = Bearer & { params: Record<string, string | undefined>; body: unknown };

/** Finds the node in whose memory a call's browser, page copy or live view is. Nothing if any node will do. */
export type Placer = (call: PlacedCall, parts: ClusterParts) => Promise<string | null | undefined>;

/** The tools that leave nothing in a node's memory but page copies, which their cursors lead back to. */
const ON_ANY_NODE = new Set(['authenticated_fetch', 'list_sites', 'sign_in', 'request_access', 'put_file']);

const Arguments = z.object({
  ...runInput,
  cursor: z.string().optional(),
  url: z.string().optional(),
  urls: z.array(z.string()).optional(),
  site: z.string().optional(),
});
const McpToolCall = z.object({
  method: z.literal('tools/call'),
  params: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const McpCancellation = z.object({
  method: z.literal('notifications/cancelled'),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
});

const TOOL_PLACERS: Partial<Record<keyof typeof routes, Placer>> = {
  'POST /api/v1/tools/{tool}': (call, parts) =>
    placeTool(parts, call, call.agent as Named, `${call.params.tool}`, call.body),

  'POST /api/v1/agents/{id}/tools/{tool}': async (call, parts) =>
    placeTool(
      parts,
      call,
      await findAgent(parts.db, call.member, `${call.params.id}`),
      `${call.params.tool}`,
      call.body,
    ),
};

/** How to place a route's calls, if it matters which node answers them. */
export function placerOf(key: string): Placer | undefined {
  if (key.includes('/live-views/{id}')) return placeInLiveView;
  return key === 'POST /api/v1/sites/{id}/live-view' ? placeOpening : TOOL_PLACERS[key as keyof typeof routes];
}

/** A batch, which only the oldest revision of MCP has, goes where its first call that needs a node does. */
export const placeMcp: Placer = async (call, parts) => {
  for (const message of [call.body].flat()) {
    const params = McpToolCall.safeParse(message).data?.params;
    const node = params && (await placeTool(parts, call, call.agent as Named, params.name, params.arguments));
    if (node) return node;
  }
  return undefined;
};

/** The ids of the requests that an MCP message cancels. They do not say which node has the call. */
export function cancelledIn(body: unknown): (string | number)[] {
  return [body].flat().flatMap((message) => McpCancellation.safeParse(message).data?.params.requestId ?? []);
}

/** A call that cannot be read is left for this node to refuse. */
async function placeTool(
  parts: ClusterParts,
  bearer: Bearer,
  agent: Named,
  name: string,
  input: unknown,
): Promise<string | null> {
  const { success, data } = Arguments.safeParse(withoutBlanks(Arguments, input ?? {}));
  if (!success || !TOOLS.some((tool) => tool.name === name)) return null;
  const label = data.run ?? null;
  const settles = !ON_ANY_NODE.has(name);
  const settled = await parts.runs.locate(bearer, agent, label, null);
  const linked = nodeOfLink([data.url, data.urls].join());
  const node = nodeOfCursor(data.cursor ?? '') ?? (settles ? undefined : linked) ?? settled;
  if (node) return node;
  const home = linked ?? (await homeOf(parts, callerOf(bearer.member, agent), data, settles));
  return settles ? parts.runs.locate(bearer, agent, label, home ?? parts.claims.holder) : (home ?? null);
}

/**
 * The other node that has the browser of the session that a call names.
 *
 * @param reserves If none has, this node becomes its home now, so that calls which come at once do not part ways.
 */
async function homeOf(
  { db, homes }: ClusterParts,
  caller: Caller,
  { url, urls, site }: z.output<typeof Arguments>,
  reserves: boolean,
): Promise<string | undefined> {
  const address = URL.parse(url ?? urls?.[0] ?? '');
  const scoped = { ...caller, scope: {} };
  const [found] = site ? await sitesByName(db, scoped, site) : address ? await sitesByUrl(db, scoped, address) : [];
  if (!found) return undefined;
  const { id } = found.site;
  const ids = [id, heldStateId(id, caller.agent?.id ?? null, `${caller.memberId}`)];
  return (await homes.elsewhere(ids)) ?? (reserves && !(await homes.take(id)) ? homes.elsewhere(ids) : undefined);
}

const placeInLiveView: Placer = async ({ member, params }, { db }) =>
  (await findLiveView(db, { id: `${params.id}`, memberId: member.id }))?.nodeId;

const placeOpening: Placer = async ({ member, params }, { db, claims }) => {
  const site = await findEditableSite(db, member, `${params.id}`);
  const login = await findLogin(db, site.id);
  const look = async (): Promise<string | null | undefined> =>
    (await findLiveView(db, { siteId: site.id, memberId: member.id }))?.nodeId;
  // A sign-in that is under way ends first, as it may leave its page for this very person.
  return withAccountLock(claims, login ? accountOf(site, login) : site.id, look);
};
