import type { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { RETRY_MS } from '../../core/policy/lease.ts';
import type { SessionContent } from '../../core/session/open-session.ts';
import { changeSite } from '../../core/sites/change.ts';
import type { Login } from '../../core/sites/logins.ts';
import { putRow } from '../../core/store/database.ts';
import type { Engines, Takeover } from '../engines.ts';
import type { NotSignedIn } from '../sign-in/task.ts';
import { countOutcome, heldUntil, judgeAttempt } from './attempts.ts';
import { expireSite } from './expire.ts';
import { takeoverAdvice, triesAgain, UNCONFIRMED } from './problems.ts';
import { howToConfirm, signInProblem } from './sign-in-problem.ts';

/** A site that was down before it could be sent the password is tried again this soon, which costs the account nothing. */
const SOON_MS = 10_000;
const MAY_PASS = new Set<NotSignedIn['outcome']>(['site_error', 'sign_in_unverified', 'no_form_found']);

/**
 * Records a failed sign-in, and decides who goes on from here: the gateway by itself, or a person.
 *
 * @returns The problem, for the caller to throw.
 */
export async function failSignIn(
  engines: Engines,
  lease: Lease,
  login: Login,
  failure: NotSignedIn,
  askPerson?: () => Promise<Takeover>,
): Promise<KeyporterError> {
  const { site } = lease;
  const { outcome, screenshot } = failure;
  const tried = await countOutcome(engines.db, login, failure);
  const takeover = await askPerson?.();
  const expire = (next: string | undefined, retry = {}): Promise<KeyporterError> =>
    expireSite(engines, lease, signInProblem(site, failure, next), { screenshot, takeover, ...retry });
  if (!MAY_PASS.has(outcome)) return expire(takeover && takeoverAdvice(takeover.link));
  if (judgeAttempt(site, tried))
    return expire(`The password is held back, to keep the account from being locked. ${howToConfirm(site)}`);
  if (outcome === 'no_form_found') return expire(undefined, { retryInMs: RETRY_MS });
  const until = heldUntil(tried);
  // While the password waits, the session is still tried: the outage may only have hidden it.
  const retryInMs = until ? 0 : outcome === 'site_error' ? SOON_MS : RETRY_MS;
  const signsInAt = until ?? timestamp(retryInMs);
  return expire(triesAgain(signsInAt), { retryInMs, signsInAt });
}

/** Keeps the session of a sign-in that no page could confirm. Nothing is read with it but a page that does. */
export async function keepUnconfirmed(
  engines: Engines,
  lease: Lease,
  login: Login,
  failure: NotSignedIn,
  content: SessionContent,
): Promise<KeyporterError> {
  const { site, session } = lease;
  const row = await session.newRow(content, login.storedBy);
  await changeSite(engines.db, site, async (tx) => {
    await putRow(tx, 'sessions', row);
    await countOutcome(tx, login, failure);
    return undefined;
  });
  const problem = signInProblem(site, { outcome: failure.outcome }, UNCONFIRMED);
  return expireSite(engines, lease, problem, { screenshot: failure.screenshot, retryInMs: 0 });
}
