import type { ChannelKind } from '../../contract/api/channels.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import type { GrantRow } from '../../core/store/tables.ts';
import { listNamings } from '../procedures/granted.ts';

type Subject = Partial<Record<'agentId' | 'siteId' | 'channelId', string>>;

/** Something that whoever talks to an agent can have it do. */
interface Power {
  agentId: string;
  agent: string;
  siteId?: string;
  can: string;
}

const AUDIENCES: Record<ChannelKind, string> = {
  slack: 'anyone in Slack who can write to',
  whatsapp: 'anyone with the WhatsApp number of',
  widget: 'anyone on the internet who opens the widget',
};

const CHANGES: Record<GrantRow['access'], string> = {
  read: '',
  ask: ", and can ask the site's owner for changes there as that account",
  act: ', and can type, submit forms and change things there as that account',
};

/**
 * Says what visitors get from each channel that is switched on.
 *
 * @returns A look-up of the sentences about a site, a grant, an agent or a channel.
 */
export async function visitorWarnings(db: Database, { workspaceId }: Member): Promise<(subject: Subject) => string[]> {
  const channels = await db
    .selectFrom('channels')
    .select(['id', 'name', 'kind', 'agentId'])
    .where((eb) => eb.and({ workspaceId, enabled: 1 }))
    .orderBy('nameKey')
    .execute();
  const powers = await powersOf(db, [...new Set(channels.map(({ agentId }) => agentId))]);
  const bySite = new Map<string | undefined, Power[]>();
  for (const power of powers) bySite.set(power.siteId, [...(bySite.get(power.siteId) ?? []), power]);
  return ({ siteId, agentId, channelId }) =>
    (siteId ? (bySite.get(siteId) ?? []) : powers)
      .filter((power) => !agentId || power.agentId === agentId)
      .flatMap((power) =>
        channels
          .filter((channel) => channel.agentId === power.agentId && (!channelId || channel.id === channelId))
          .map(({ kind, name }) => inWords(power, `${AUDIENCES[kind]} "${name}"`)),
      );
}

/** The same for a channel that is yet to be added. */
export async function plannedWarnings(db: Database, agentId: string): Promise<string[]> {
  return (await powersOf(db, [agentId])).map((power) => inWords(power, 'anyone who can write to the channel'));
}

function inWords({ agent, can }: Power, audience: string): string {
  return `Through ${agent}, ${audience} can ${can}.`;
}

async function powersOf(db: Database, agentIds: string[]): Promise<Power[]> {
  return agentIds.length === 0 ? [] : [...(await sharedSitesOf(db, agentIds)), ...(await serversOf(db, agentIds))];
}

/**
 * Those that the definition lists, under a grant in force. One without a working login counts too, as a login that is
 * stored later reaches visitors with no further step.
 */
async function sharedSitesOf(db: Database, agentIds: string[]): Promise<Power[]> {
  const rows = await db
    .selectFrom('grants')
    .innerJoin('agents', 'agents.id', 'grants.agentId')
    .innerJoin('sites', 'sites.id', 'grants.siteId')
    .innerJoin('connections', (join) =>
      join.onRef('connections.agentId', '=', 'grants.agentId').onRef('connections.siteId', '=', 'grants.siteId'),
    )
    .select(['grants.agentId', 'grants.siteId', 'access', 'paths', 'showCredentials'])
    .select(['agents.name as agent', 'sites.name as site', 'sites.workspaceId'])
    .where('grants.agentId', 'in', agentIds)
    .where((eb) => eb.and({ 'grants.enabled': 1, 'grants.confirmed': 1, shared: 1 }))
    .where((eb) => eb('grants.expiresAt', 'is', null).or('grants.expiresAt', '>', timestamp()))
    .where('sites.status', '!=', 'revoked')
    .orderBy('sites.nameKey')
    .execute();
  const namings = rows[0] ? (await listNamings(db, rows[0].workspaceId)).filter(({ holds }) => holds) : [];
  return rows.map(({ site, access, paths, showCredentials, workspaceId: _, ...whose }) => {
    const own = namings.filter(({ agent, siteId }) => agent.id === whose.agentId && siteId === whose.siteId);
    const runs =
      own.length > 0 && access !== 'act' ? `, and run ${own.map(({ name }) => name).join(', ')} unasked` : '';
    const limits: string[] = JSON.parse(paths);
    const part = limits.length > 0 ? `${site} under ${limits.join(', ')}` : site;
    const keys = showCredentials ? ', its API keys and other credentials included' : '';
    return { ...whose, can: `read everything that the shared login sees on ${part}${keys}${CHANGES[access]}${runs}` };
  });
}

async function serversOf(db: Database, agentIds: string[]): Promise<Power[]> {
  const rows = await db
    .selectFrom('agentMcpServers')
    .innerJoin('agents', 'agents.id', 'agentId')
    .innerJoin('mcpServers', 'mcpServers.id', 'serverId')
    .select(['agentId', 'agents.name as agent', 'mcpServers.name as server'])
    .where('agentId', 'in', agentIds)
    .orderBy('mcpServers.name')
    .execute();
  return rows.map(({ server, ...whose }) => ({ ...whose, can: `use every tool of the MCP server ${server}` }));
}
