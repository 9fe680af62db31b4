import type { Database } from '../../core/store/database.ts';
import type { ConfirmationNotice, PushNotice, WriteNotice } from '../requests/tables.ts';
import type { ChannelIdentityRow } from './tables.ts';

export interface Telling extends Pick<ChannelIdentityRow, 'channelId' | 'place'> {
  text: string;
}

/** What a member is told, in a chat that may or may not learn the site's name. */
export interface Notice extends Pick<WriteNotice, 'memberId' | 'agent' | 'site'> {
  say(where: string, isNamed: boolean): string;
}

/** The messaging service is given none of the write's values. */
export function ofWrite({ memberId, agent, site, link }: WriteNotice): Notice {
  const who = agent ? asCode(agent.name) : 'An agent';
  const say = (where: string): string =>
    `${who} wants to change something on ${where}. See what would be sent, and allow or decline it: ${link}`;
  return { memberId, agent, site, say };
}

export function ofConfirmation({ memberId, agent, site, path, link }: ConfirmationNotice): Notice {
  const say = (where: string, isNamed: boolean): string =>
    `${asCode(`${agent?.name}`)} wants ${isNamed ? asCode(path) : 'a page'} on ${where}, which asks you to confirm that it is you. Allow or decline it: ${link}`;
  return { memberId, agent, site, say };
}

export function ofPush({ memberId, agent, site, number, link }: PushNotice): Notice {
  const match = number ? `, with the number ${number}` : '';
  const say = (where: string): string =>
    `Keyporter is signing in to ${where}${agent ? ` for ${asCode(agent.name)}` : ''}. Approve that on your phone${match}: ${link}`;
  return { memberId, agent, site, say };
}

/** Where to tell a member: in their private chats with the agent, or else in those with any other, which are not told the site. */
export async function tellingsOf(db: Database, { memberId, agent, site, say }: Notice): Promise<Telling[]> {
  const linked = await db
    .selectFrom('channelIdentities')
    .innerJoin('channels', 'channels.id', 'channelId')
    .select(['channelId', 'place', 'channels.agentId'])
    .where('channelIdentities.memberId', '=', memberId)
    .where('channels.enabled', '=', 1)
    .execute();
  const own = linked.filter(({ agentId }) => agentId === agent?.id);
  const text = say(own.length > 0 ? asCode(site.name) : 'a site', own.length > 0);
  return (own.length > 0 ? own : linked).map(({ channelId, place }) => ({ channelId, place, text }));
}

/** So that a name cannot be a link. */
function asCode(name: string): string {
  return `\`${name.replaceAll('`', "'")}\``;
}
