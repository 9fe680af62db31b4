import type { Database } from '../../core/store/database.ts';
import { type Dependent, inWorkspace, partsOf, type Rule, rowsLike, rule } from '../dependents.ts';
import type { ChannelRow } from './tables.ts';

declare module '../dependents.ts' {
  interface Subjects {
    channels: ChannelRow;
  }
}

export const channelDependents: Rule[] = [
  rule('agents', ['channels'], async ({ db }, agent) =>
    (await rowsLike(db, 'channels', { agentId: agent.id })).map((channel) => ({
      kind: 'channel',
      id: channel.id,
      name: channel.name,
      holderId: null,
      next: [['channels', channel]],
    })),
  ),

  rule('agent-cut-off', [], async ({ db }, agent) =>
    (await rowsLike(db, 'channels', { agentId: agent.id })).map(({ id, name }) => ({
      kind: 'channel',
      id,
      name,
      fate: 'cut-off',
    })),
  ),

  rule('channels', ['channelIdentities'], ({ db }, { id }) => identities(db, 'channelId', id)),
  rule('members', ['channelIdentities'], ({ db }, { member }) => identities(db, 'memberId', member.id)),
  inWorkspace('channels', 'channel'),
  partsOf('channels', ['channelFaults', 'channelReceipts', 'channelMessages', 'channelLinkCodes', 'widgetVisitors']),
  partsOf('members', ['channelLinkCodes']),
  partsOf('conversations', ['widgetVisitors']),
];

async function identities(db: Database, column: 'channelId' | 'memberId', value: string): Promise<Dependent[]> {
  const rows = await db
    .selectFrom('channelIdentities')
    .innerJoin('channels', 'channels.id', 'channelId')
    .select(['channelIdentities.id', 'memberId', 'channels.name as channel'])
    .where(column, '=', value)
    .execute();
  return rows.map(({ id, memberId, channel }) => ({
    kind: 'identity',
    id,
    // Who has linked is not for other members to know.
    name: column === 'memberId' ? channel : undefined,
    holderId: memberId,
  }));
}
