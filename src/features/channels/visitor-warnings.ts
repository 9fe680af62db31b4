import type { ChannelKind } from '../../contract/api/channels.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import type { GrantRow } from '../../core/store/tables.ts';

type Subject = Partial<Record<'agentId' | 'siteId' | 'channelId', string>>;
type Exposure = Pick<GrantRow, 'access' | 'paths' | 'showCredentials'> &
  Record<'agent' | 'site' | 'channel', string> & { kind: ChannelKind };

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
 * Says what visitors get, for each grant in force of a shared site to an agent that is on a channel. A site without a
 * login counts too, as one that is stored later reaches visitors with no further step.
 *
 * @returns A look-up of the sentences about a site, a grant or a channel.
 */
export async function visitorWarnings(db: Database, { workspaceId }: Member): Promise<(subject: Subject) => string[]> {
  const rows = await db
    .selectFrom('channels')
    .innerJoin('agents', 'agents.id', 'channels.agentId')
    .innerJoin('grants', 'grants.agentId', 'channels.agentId')
    .innerJoin('sites', 'sites.id', 'grants.siteId')
    .select([
      'grants.agentId',
      'siteId',
      'channels.id as channelId',
      'access',
      'paths',
      'showCredentials',
      'channels.kind',
    ])
    .select(['agents.name as agent', 'sites.name as site', 'channels.name as channel'])
    .where((eb) =>
      eb.and({ 'channels.workspaceId': workspaceId, 'channels.enabled': 1, 'grants.enabled': 1, shared: 1 }),
    )
    .where((eb) => eb('grants.expiresAt', 'is', null).or('grants.expiresAt', '>', timestamp()))
    .orderBy('sites.nameKey')
    .orderBy('channels.nameKey')
    .execute();
  const bySite = new Map<string, typeof rows>();
  for (const row of rows) bySite.set(row.siteId, [...(bySite.get(row.siteId) ?? []), row]);
  return ({ siteId, agentId, channelId }) =>
    (siteId ? (bySite.get(siteId) ?? []) : rows)
      .filter((row) => (!agentId || row.agentId === agentId) && (!channelId || row.channelId === channelId))
      .map(inWords);
}

function inWords({ agent, site, channel, kind, access, paths, showCredentials }: Exposure): string {
  const limits: string[] = JSON.parse(paths);
  const part = limits.length > 0 ? `${site} under ${limits.join(', ')}` : site;
  const keys = showCredentials ? ', its API keys and other credentials included' : '';
  return `Through ${agent}, ${AUDIENCES[kind]} "${channel}" can read everything that the shared login sees on ${part}${keys}${CHANGES[access]}.`;
}

/** Says which MCP servers' tools the visitors of a channel can have its agent call. */
export async function serverWarnings(db: Database, channelId: string): Promise<string[]> {
  const rows = await db
    .selectFrom('channels')
    .innerJoin('agents', 'agents.id', 'channels.agentId')
    .innerJoin('agentMcpServers', 'agentMcpServers.agentId', 'channels.agentId')
    .innerJoin('mcpServers', 'mcpServers.id', 'serverId')
    .select(['agents.name as agent', 'mcpServers.name as server', 'channels.name as channel', 'channels.kind'])
    .where((eb) => eb.and({ 'channels.id': channelId, 'channels.enabled': 1 }))
    .orderBy('mcpServers.name')
    .execute();
  return rows.map(
    ({ agent, server, channel, kind }) =>
      `Through ${agent}, ${AUDIENCES[kind]} "${channel}" can use every tool of the MCP server ${server}.`,
  );
}
