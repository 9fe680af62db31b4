import { timestamp } from '../../contract/time.ts';
import type { Database } from '../store/database.ts';

/**
 * Takes an account's sign-in lock, unless someone on any node holds it (promise 6). The lock lapses by itself, so a
 * killed gateway does not block the account for good.
 */
export async function lockAccount(db: Database, id: string, holder: string, forMs: number): Promise<boolean> {
  const lock = { lockHolder: holder, lockedUntil: timestamp(forMs) };
  const taken = await db
    .insertInto('accounts')
    .values({ id, ...lock })
    .onConflict((conflict) =>
      conflict
        .column('id')
        .doUpdateSet(lock)
        .where((eb) =>
          eb.or([
            eb('accounts.lockHolder', 'is', null),
            eb('accounts.lockHolder', '=', holder),
            eb('accounts.lockedUntil', '<', timestamp()),
          ]),
        ),
    )
    .returning('id')
    .executeTakeFirst();
  return taken !== undefined;
}

export async function unlockAccount(db: Database, id: string, holder: string): Promise<void> {
  await db
    .updateTable('accounts')
    .set({ lockHolder: null })
    .where('id', '=', id)
    .where('lockHolder', '=', holder)
    .execute();
}

/** The time step of the last TOTP code that was handed out. Sites refuse a code that comes twice. */
export async function lastTotpStep(db: Database, id: string): Promise<number | undefined> {
  const row = await db.selectFrom('accounts').select('totpStep').where('id', '=', id).executeTakeFirst();
  return row?.totpStep ?? undefined;
}

export async function recordTotpStep(db: Database, id: string, totpStep: number): Promise<void> {
  await db.updateTable('accounts').set({ totpStep }).where('id', '=', id).execute();
}
