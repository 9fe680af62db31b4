import { createHash } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { type Database, hasPassed } from '../store/database.ts';

const WINDOW_MS = 15 * 60_000;

/** A limit on the tries in one window, with its name and whom or what it is counted for. */
export type Tally = [most: number, name: string, ...subject: string[]];

/** Counts one try for all nodes, and refuses it if it is over the limit. A refused try does not prolong the wait. */
export async function countAttempt(db: Database, tally: Tally): Promise<void> {
  await db.deleteFrom('attempts').where(hasPassed('until', WINDOW_MS)).execute();
  const counted = await db
    .insertInto('attempts')
    .values({ id: idOfTally(tally), count: 1, until: timestamp(WINDOW_MS) })
    .onConflict((conflict) =>
      conflict
        .column('id')
        .doUpdateSet((eb) => ({ count: eb('attempts.count', '+', 1) }))
        .where('attempts.count', '<', tally[0]),
    )
    .returning('id')
    .executeTakeFirst();
  if (counted) return;
  throw new KeyporterError('too_many_requests', `That was tried too often. Wait ${WINDOW_MS / 60_000} minutes.`);
}

/** Takes back a try that turned out right. */
export async function forgiveAttempt(db: Database, tally: Tally): Promise<void> {
  await db
    .updateTable('attempts')
    .set((eb) => ({ count: eb('count', '-', 1) }))
    .where('id', '=', idOfTally(tally))
    .execute();
}

/** One subscriber has a whole IPv6 /64, so that counts as one address. */
export function idOfTally([, ...tally]: Tally): string {
  const parts = tally.map((part) =>
    ipaddr.IPv6.isValid(part) ? ipaddr.process(part).toByteArray().slice(0, 8).join('.') : part,
  );
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}
