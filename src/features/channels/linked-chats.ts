import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Member } from '../../core/identity/members.ts';
import { type Database, findRow } from '../../core/store/database.ts';
import { findNamed } from '../../core/store/names.ts';
import type { Relay } from './relay.ts';

/** A channel on which the member has linked a private chat. */
export async function findLinkedChannel(db: Database, member: Member, nameOrId: string): Promise<Named> {
  const channel = await findNamed(db, 'channels', member.workspaceId, nameOrId);
  if (channel && (await findRow(db, 'channelIdentities', { channelId: channel.id, memberId: member.id })))
    return { id: channel.id, name: channel.name };
  throw new KeyporterError(
    'not_found',
    `You have no linked chat on a channel "${nameOrId}". Link one first. See \`keyporter channel link\`.`,
  );
}

/** Says something in that chat, and tells whether the service took it. A chat that was unlinked gets nothing. */
export async function tellMember(
  { db, relay }: { db: Database; relay: Relay },
  memberId: string,
  channelId: string,
  text: string,
): Promise<boolean> {
  const identity = await findRow(db, 'channelIdentities', { channelId, memberId });
  return identity !== undefined && relay.tell(channelId, { place: identity.place }, text);
}
