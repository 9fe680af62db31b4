import type { Database } from '../../core/store/database.ts';
import type { WriteNotice } from '../requests/tables.ts';
import type { ChannelIdentityRow } from './tables.ts';

export interface Telling extends Pick<ChannelIdentityRow, 'channelId' | 'place'> {
  text: string;
}

/**
 * Where to tell a member that a write waits: in their private chats with its agent, or else in those with any other.
 * The messaging service is given none of the write's values, and another agent's chat not even the site.
 */
export async function tellingsOf(db: Database, { memberId, agent, site, link }: WriteNotice): Promise<Telling[]> {
  const linked = await db
    .selectFrom('channelIdentities')
    .innerJoin('channels', 'channels.id', 'channelId')
    .select(['channelId', 'place', 'channels.agentId'])
    .where('channelIdentities.memberId', '=', memberId)
    .where('channels.enabled', '=', 1)
    .execute();
  const own = linked.filter(({ agentId }) => agentId === agent?.id);
  const where = own.length > 0 ? asCode(site.name) : 'a site';
  const text = `${agent ? asCode(agent.name) : 'An agent'} wants to change something on ${where}. See what would be sent, and allow or decline it: ${link}`;
  return (own.length > 0 ? own : linked).map(({ channelId, place }) => ({ channelId, place, text }));
}

/** So that a name cannot be a link. */
function asCode(name: string): string {
  return `\`${name.replaceAll('`', "'")}\``;
}
