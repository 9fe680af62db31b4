import type { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { SiteChanged } from '../../core/sites/change.ts';
import { findLogin, type Login, updateLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { flag, type LoginRow } from '../../core/store/tables.ts';
import type { SignInResult } from '../sign-in/task.ts';
import { signInPaused } from './problems.ts';
import { signInProblem } from './sign-in-problem.ts';
import { hasUsablePasskey } from './stored-passkey.ts';

/** A login as it stood before an attempt. */
type Tried = Omit<LoginRow, 'sealed'>;

const MINUTE = 60_000;
/** The waits after answers that the site may have counted against the account. Most sites lock it at the fifth. */
const WAITS_AFTER_DOUBT = [1, 30, 360];
/** The waits while the site says that it is out of order. The last one repeats. */
const WAITS_IN_OUTAGE = [1, 1, 1, 2, 5, 15, 30, 60];
const MOST_ATTEMPTS = WAITS_AFTER_DOUBT.length + 1;

/** Refuses an attempt that only a person may ask for, since it could lock the account (promise 6). */
export function judgeAttempt(site: SiteRecord, login: Tried): KeyporterError | undefined {
  if (login.rejected && !hasUsablePasskey(login)) return signInProblem(site, { outcome: 'wrong_password' });
  return login.openAttempts >= MOST_ATTEMPTS ? signInPaused(site) : undefined;
}

/** Until when the password is not sent again unattended, if that lies ahead. */
export function heldUntil({ triedAt, outages, openAttempts }: Tried): string | undefined {
  const minutes = outages
    ? WAITS_IN_OUTAGE[Math.min(outages, WAITS_IN_OUTAGE.length) - 1]
    : WAITS_AFTER_DOUBT[openAttempts - 1];
  if (!triedAt || !minutes) return undefined;
  const sinceMs = Date.now() - Date.parse(triedAt);
  // An attempt in the future means that the clock was set back.
  return Math.abs(sinceMs) < minutes * MINUTE ? timestamp(minutes * MINUTE - sinceMs) : undefined;
}

/** A password that has worked is not called wrong on a guess. One that never has gets no benefit of the doubt. */
export function weighed(login: Tried, result: SignInResult): SignInResult {
  const isDoubtful = result.outcome === 'wrong_password' && result.isGuess && login.proven;
  return isDoubtful ? { ...result, outcome: 'sign_in_unverified' } : result;
}

/** Records what an attempt has shown about the password, and gives the login as it then stands. */
export async function countOutcome(db: Database, login: Tried, result: SignInResult): Promise<Tried> {
  const facts = factsOf(login, weighed(login, result));
  if (facts) await updateLogin(db, login, facts);
  return { ...login, ...facts };
}

function factsOf(login: Tried, result: SignInResult): Partial<LoginRow> | undefined {
  const pinnedOrigin = result.passwordOrigin ?? login.pinnedOrigin;
  const taken = {
    openAttempts: 0,
    outages: 0,
    triedAt: null,
    pinnedOrigin,
    proven: flag(!!login.proven || !!pinnedOrigin),
  };
  if (result.outcome === 'signed_in') return { ...taken, basic: flag(result.basic) };
  if (result.outcome === 'wrong_password') return { rejected: 1 };
  // A site that goes on to ask for a second factor has taken the password, which pins it even if a person finishes.
  if (result.outcome === 'code_needed' || result.outcome === 'passkey') return taken;
  // An attempt is counted before the password is typed, and much may keep it from being sent.
  if (!result.submitted || result.outcome === 'field_needed')
    return result.outcome === 'sign_in_unverified'
      ? undefined
      : { openAttempts: login.openAttempts, triedAt: login.triedAt ?? null };
  const triedAt = timestamp();
  if (result.outcome === 'site_error')
    return { triedAt, outages: (login.outages ?? 0) + 1, openAttempts: login.openAttempts + (login.proven ? 0 : 1) };
  return { triedAt, outages: 0, openAttempts: login.proven ? login.openAttempts + 1 : MOST_ATTEMPTS };
}

/** The lease's login, with what attempts have shown about it since. */
export async function currentLogin(db: Database, { site, login }: Lease): Promise<Login> {
  const { sealed: _, ...facts } = (await findLogin(db, site.id)) ?? {};
  if (login && 'enteredAt' in facts && facts.enteredAt === login.enteredAt) return { ...login, ...facts };
  throw new SiteChanged(site);
}
