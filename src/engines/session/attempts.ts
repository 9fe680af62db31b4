import type { KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { SiteChanged } from '../../core/sites/change.ts';
import { findLogin, type Login, updateLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { flag, type LoginRow } from '../../core/store/tables.ts';
import type { SignInResult } from '../sign-in/task.ts';
import { signInPaused } from './problems.ts';
import { signInProblem } from './sign-in-problem.ts';

/** A login as it stood before an attempt. */
type Tried = Omit<LoginRow, 'sealed'>;

/** A password that has worked may meet an outage this often in a row. One that never has gets a single try. */
const TRIES_OF_A_PROVEN_PASSWORD = 3;

/** Refuses an attempt that could lock the account (promise 6). */
export function judgeAttempt(site: SiteRecord, login: Tried): KeyporterError | undefined {
  if (login.rejected) return signInProblem(site, { outcome: 'wrong_password' });
  return login.openAttempts >= (login.pinnedOrigin ? TRIES_OF_A_PROVEN_PASSWORD : 1) ? signInPaused(site) : undefined;
}

/** Records what an attempt has shown about the password. */
export async function countOutcome(db: Database, login: Tried, result: SignInResult): Promise<void> {
  const facts = factsOf(login, result);
  if (facts) await updateLogin(db, login, facts);
}

function factsOf(login: Tried, result: SignInResult): Partial<LoginRow> | undefined {
  switch (result.outcome) {
    case 'signed_in':
      return { openAttempts: 0, pinnedOrigin: result.passwordOrigin ?? login.pinnedOrigin, basic: flag(result.basic) };
    case 'wrong_password':
      return { rejected: 1 };
    // A site that goes on to ask for a second factor has taken the password, which pins it even if a person finishes.
    case 'code_needed':
    case 'passkey':
      return { openAttempts: 0, pinnedOrigin: result.passwordOrigin ?? login.pinnedOrigin };
    // An attempt is counted before the password is typed, and a CAPTCHA may keep it from being sent.
    case 'captcha':
      return result.submitted ? undefined : { openAttempts: login.openAttempts };
    default:
      return undefined;
  }
}

/** The lease's login, with what attempts have shown about it since. */
export async function currentLogin(db: Database, { site, login }: Lease): Promise<Login> {
  const { sealed: _, ...facts } = (await findLogin(db, site.id)) ?? {};
  if (login && 'enteredAt' in facts && facts.enteredAt === login.enteredAt) return { ...login, ...facts };
  throw new SiteChanged(site);
}
