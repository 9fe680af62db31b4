import { randomBytes } from 'node:crypto';
import type { ChannelLink } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Database, deleteRows, findRow, insertRow } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { ChannelIdentityRow, ChannelRow } from './tables.ts';

/**
 * Linking takes two codes. The member carries the first from the gateway to the chat, and the second, which only that
 * chat is told, back. So a stranger gains nothing by seeing the first, or by getting a member to open or enter something.
 */
const LIFE_MS = 10 * 60_000;
const FIRST_CODE = /kplink-[0-9a-f]{20}/i;

type Speaker = Pick<ChannelIdentityRow, 'sender' | 'place'>;

const hashOf = (code: string): string => hashToken(new Secret(code.trim().toLowerCase()));

/** Replaces the member's earlier code for this channel. */
export async function startLink(
  db: Database,
  member: Member,
  channel: ChannelRow,
): Promise<{ code: Secret; expiresAt: string }> {
  if (channel.kind === 'widget') {
    throw new KeyporterError('invalid_request', "A widget's visitors are always anonymous. Use the console's chat.");
  }
  const code = `kplink-${randomBytes(10).toString('hex')}`;
  const fresh = { codeHash: hashOf(code), sender: null, place: null, answerHash: null, expiresAt: timestamp(LIFE_MS) };
  await db
    .insertInto('channelLinkCodes')
    .values({ channelId: channel.id, memberId: member.id, ...fresh })
    .onConflict((conflict) => conflict.columns(['memberId', 'channelId']).doUpdateSet(fresh))
    .execute();
  return { code: new Secret(code), expiresAt: fresh.expiresAt };
}

export function linkCodeIn(text: string): string | undefined {
  return FIRST_CODE.exec(text)?.[0];
}

/** Gives the second code to the first speaker who brings a good first one. */
export async function answerLinkCode(
  db: Database,
  channelId: string,
  code: string,
  { sender, place }: Speaker,
): Promise<Secret | undefined> {
  const answer = randomBytes(4).toString('hex');
  const taken = await db
    .updateTable('channelLinkCodes')
    .set({ sender, place, answerHash: hashOf(answer) })
    .where((eb) => eb.and({ channelId, codeHash: hashOf(code) }))
    .where('sender', 'is', null)
    .where('expiresAt', '>', timestamp())
    .returning('memberId')
    .executeTakeFirst();
  return taken && new Secret(answer);
}

export async function voidLinkCode(db: Database, code: string): Promise<void> {
  await deleteRows(db, 'channelLinkCodes', { codeHash: hashOf(code) });
}

/** The identity replaces the member's earlier one, and is no longer anyone else's. */
export async function finishLink(db: Database, member: Member, channel: ChannelRow, answer: string): Promise<void> {
  const ours = { channelId: channel.id, memberId: member.id };
  const { sender, place } =
    (await db
      .deleteFrom('channelLinkCodes')
      .where((eb) => eb.and({ ...ours, answerHash: hashOf(answer) }))
      .where('expiresAt', '>', timestamp())
      .returning(['sender', 'place'])
      .executeTakeFirst()) ?? {};
  if (!sender || !place) {
    throw new KeyporterError('link_expired', 'That code is wrong or has expired. Check it, or start linking again.');
  }
  await db
    .deleteFrom('channelIdentities')
    .where('channelId', '=', channel.id)
    .where((eb) => eb.or({ memberId: member.id, sender }))
    .execute();
  await insertRow(db, 'channelIdentities', { id: newId('identity'), ...ours, sender, place, createdAt: timestamp() });
  await audit(db, callerOf(member), { action: 'channel.link', detail: channel.name });
}

export async function unlink(db: Database, member: Member, channel: ChannelRow): Promise<void> {
  const ours = { channelId: channel.id, memberId: member.id };
  if (!(await deleteRows(db, 'channelIdentities', ours))) {
    throw new KeyporterError('not_found', `You have no identity on ${channel.name}. See \`keyporter channel links\`.`);
  }
  await audit(db, callerOf(member), { action: 'channel.unlink', detail: channel.name });
}

export async function describeChannelLink(
  db: Database,
  member: Member,
  { id, name, kind }: ChannelRow,
): Promise<ChannelLink> {
  const row = await findRow(db, 'channelIdentities', { channelId: id, memberId: member.id });
  return { channel: { id, name, kind }, identity: row ? { sender: row.sender, linkedAt: row.createdAt } : null };
}
