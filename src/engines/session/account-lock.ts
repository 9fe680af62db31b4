import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Secret } from '../../contract/secret.ts';
import { nextTotp } from '../../core/sites/totp.ts';
import { type Claims, SILENT_MS } from '../../core/store/claims.ts';
import { type Database, putRow } from '../../core/store/database.ts';

const POLL_MS = 50;

/**
 * Runs a sign-in while no other, on any node, runs for the same account (promise 6).
 *
 * @param signIn Must stop when its signal aborts: from then on another node could start one.
 */
export async function withAccountLock<T>(
  claims: Claims,
  account: string,
  signIn: (lost: AbortSignal) => Promise<T>,
): Promise<T> {
  for (
    const giveUpAt = performance.now() + LIMITS.signInMs + SILENT_MS;
    performance.now() < giveUpAt;
    await sleep(POLL_MS)
  ) {
    const done = await claims.during(`sign-in ${account}`, signIn);
    if (done) return done.value;
  }
  throw new KeyporterError('sign_in_paused', 'Another sign-in to this account is under way. Try again in a minute.');
}

/** A one-time code that the account has not been sent yet: sites refuse one that comes twice. Hold its lock. */
export async function freshCode(db: Database, id: string, seed: Secret, signal: AbortSignal): Promise<Secret> {
  const last = await db.selectFrom('accounts').select('totpStep').where('id', '=', id).executeTakeFirst();
  const { code, step: totpStep } = await nextTotp(seed, last?.totpStep ?? undefined, signal);
  await putRow(db, 'accounts', { id, totpStep });
  return code;
}
