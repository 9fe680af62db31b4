import { createHash } from 'node:crypto';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { atomically, type Database, insertRow } from '../../core/store/database.ts';
import { flag } from '../../core/store/tables.ts';
import { countMessage } from './records.ts';
import type { ChannelMessageRow, ChannelParts, ChannelRow } from './tables.ts';

/** Meta retries a delivery for seven days. An older message is not taken, as its receipt may be gone. */
export const OLDEST_MS = 8 * 86_400_000;

/** A person's message on Slack or WhatsApp. */
export interface Incoming {
  /** The same in every delivery of the message. */
  event: string;
  sender: string;
  /** The chat that it was written in, and the thread there if any. The reply goes to the same. */
  place: string;
  thread?: string | undefined;
  /** Nobody but the sender and the agent reads or writes there. */
  direct: boolean;
  /** Empty if it held only what an agent cannot read, such as a picture. */
  text: string;
  /** It holds words or addresses that the sender may not have chosen, so it names no site. */
  forwarded: boolean;
}

function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

/**
 * Stores a message for an answer, unless any node has had it before. Of a sender's messages over a rate limit, only the
 * first is kept.
 *
 * @returns Its thread, if it was stored.
 */
export async function receive(
  { db, sealer }: ChannelParts,
  channel: ChannelRow,
  message: Incoming,
): Promise<string | undefined> {
  const place = { id: newId('message'), workspaceId: channel.workspaceId };
  const sealed = await sealer.seal('channelMessages', place, new Secret(message));
  const thread = digest(channel.id, message.place, message.thread);
  return atomically(db, async (tx) => {
    const position = await noteReceipt(tx, channel, message.event);
    if (position === undefined) return undefined;
    const excess = await isRefused(countMessage(tx, channel, message.sender));
    if (excess && (await isRefused(countAttempt(tx, [1, 'limitNotices', channel.id, message.sender]))))
      return undefined;
    await insertRow(tx, 'channelMessages', {
      ...place,
      channelId: channel.id,
      thread,
      position,
      excess: flag(excess),
      posted: 0,
      sealed,
    });
    return thread;
  });
}

/** Gives the event's place in the order of arrival, unless any node has had it before. */
export async function noteReceipt(tx: Database, channel: ChannelRow, event: string): Promise<number | undefined> {
  const receipt = await tx
    .insertInto('channelReceipts')
    .values({ channelId: channel.id, event: digest(event), createdAt: timestamp() })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  return receipt?.id;
}

function isRefused(counting: Promise<void>): Promise<boolean> {
  return counting.then(
    () => false,
    (error) => error instanceof KeyporterError || Promise.reject(error),
  );
}

export function oldestMessage(db: Database, thread: string): Promise<ChannelMessageRow | undefined> {
  return db
    .selectFrom('channelMessages')
    .selectAll()
    .where('thread', '=', thread)
    .orderBy('position')
    .limit(1)
    .executeTakeFirst();
}

/** The threads that have messages and no other node at work on them. */
export async function unattendedThreads({ db, claims }: Core): Promise<string[]> {
  const rows = await db
    .selectFrom('channelMessages')
    .select('thread')
    .distinct()
    .where('thread', 'not in', claims.ofOthers())
    .execute();
  return rows.map(({ thread }) => thread);
}
