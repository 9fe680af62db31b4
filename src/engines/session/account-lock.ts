import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { LIMITS } from '../../contract/limits.ts';
import { lockAccount, unlockAccount } from '../../core/sites/accounts.ts';
import type { Database } from '../../core/store/database.ts';

/** Short, and renewed while the sign-in runs, so that a killed gateway frees the account soon. */
const LOCK_MS = 15_000;
const POLL_MS = 50;

/** Runs a sign-in while no other, on any node, runs for the same account (promise 6). */
export async function withAccountLock<T>(db: Database, account: string, signIn: () => Promise<T>): Promise<T> {
  const holder = newId('lock');
  const giveUpAt = Date.now() + LIMITS.signInMs + LOCK_MS;
  while (!(await lockAccount(db, account, holder, LOCK_MS))) {
    if (Date.now() > giveUpAt) {
      throw new KeyporterError(
        'sign_in_paused',
        'Another sign-in to this account is under way. Try again in a minute.',
      );
    }
    await sleep(POLL_MS);
  }
  const renewal = setInterval(() => lockAccount(db, account, holder, LOCK_MS).catch(() => undefined), LOCK_MS / 3);
  try {
    return await signIn();
  } finally {
    clearInterval(renewal);
    await unlockAccount(db, account, holder);
  }
}
