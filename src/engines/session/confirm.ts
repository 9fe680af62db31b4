import { KeyporterError } from '../../contract/errors.ts';
import { PROVIDER_ORIGINS } from '../../contract/providers.ts';
import type { Confirmation, PageSigns } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import { ensureStillValid, type Lease } from '../../core/lease/lease.ts';
import { providerAt } from '../../core/policy/password.ts';
import { accountOf, type Login } from '../../core/sites/logins.ts';
import type { Engines } from '../engines.ts';
import { confirm, confirmationFormIn, isInside, mayFill } from '../sign-in/confirm.ts';
import { passwordGuard } from '../sign-in/secrets.ts';
import { lookAt } from '../sign-in/sight.ts';
import type { NotSignedIn, SignInResult } from '../sign-in/task.ts';
import { samePage } from '../sign-in/verify.ts';
import { isWall } from '../walls/judge.ts';
import { isSignInRequest } from '../walls/links.ts';
import { isConfirmationAddress } from '../writes/confirmation.ts';
import { isActionLink } from '../writes/links.ts';
import { withAccountLock } from './account-lock.ts';
import { countOutcome, currentLogin, judgeAttempt } from './attempts.ts';
import type { Occasion, Permit } from './confirmation-help.ts';
import type { SitePage } from './site-page.ts';
import { taskFor } from './submit-login.ts';

const NEVER = new AbortController().signal;

/**
 * What a page wants confirmed, once the session is known to hold.
 *
 * @param stoppedAt Where a redirect led that the grant's paths, or the boundary, do not cover. Only its address can tell.
 */
export function confirmationAsked(lease: Lease, signs: PageSigns, stoppedAt?: URL): Confirmation | undefined {
  if (!lease.signedIn) return undefined;
  return signs.blocked && stoppedAt && asksByAddress(lease, stoppedAt) ? 'password' : signs.confirmation;
}

function asksByAddress({ site, login, reach, url }: Lease, stoppedAt: URL): boolean {
  const { origin } = stoppedAt;
  if (origin === url.origin) return reach.paths.length > 0 && isConfirmationAddress(stoppedAt);
  const signsInThere =
    site.signInOrigins.includes(origin) || providerAt(PROVIDER_ORIGINS, origin) === (login?.provider ?? null);
  return signsInThere && (isSignInRequest(stoppedAt) || isConfirmationAddress(stoppedAt));
}

/**
 * Gets the page past a confirmation, if the login's owner has said yes to this one. The session stays the same, and
 * whatever the site goes on to do is held to the grant.
 *
 * @throws `approval_needed` once they have been asked, or why it did not work.
 */
export async function passConfirmation(engines: Engines, page: SitePage, occasion: Occasion): Promise<void> {
  const { lease } = page;
  const { confirmations, db } = engines;
  const ask = async (login: Login | null): Promise<KeyporterError> =>
    confirmations.ask(lease, occasion, await whyByHand(engines, page, login, occasion));
  const permit = lease.login && (await confirmations.permitFor(lease, occasion));
  if (!lease.login || !permit) throw await ask(lease.login && (await currentLogin(db, lease)));
  await withAccountLock(engines.claims, accountOf(lease.site, lease.login), async (lost) => {
    await ensureStillValid(engines, lease);
    const login = await currentLogin(db, lease);
    await engines.help.ensureNobodySignsIn(lease.site, login);
    if (judgeAttempt(lease.site, login) || !(await permit.use())) throw await ask(login);
    const result = await page
      .inTurn(() => answer(engines, page, login, occasion, lost))
      .catch((error: unknown) => permit.finish('It was cut short.').then(() => Promise.reject(error)));
    await record(engines, page, login, result, permit);
  });
}

/** Why only a person can answer it, in words for that person. */
async function whyByHand(
  engines: Engines,
  page: SitePage,
  login: Login | null,
  { formAt }: Occasion,
): Promise<string | undefined> {
  if (!login) return 'No login is stored.';
  if (judgeAttempt(page.lease.site, login)) return 'The stored password is held back, since the site did not take it.';
  const task = taskFor(engines, page, login, page.lease.url, NEVER);
  const form = await confirmationFormIn(page.browser, task);
  const origin = formAt?.origin ?? form?.expected.origin;
  // To answer there would leave an agent's page with the provider's cookies (promise 4).
  if (origin && !isInside(origin, task)) return `It is asked for at ${origin}, where agents' pages do not go.`;
  if (!form) return login.hasPassword ? undefined : 'No password is stored.';
  if (form.captcha) return 'The page has a CAPTCHA.';
  if (mayFill(form, task, await lookAt(page.browser.tab, task))) return undefined;
  return form.hasCode ? 'The stored login cannot make this code.' : 'No password is stored that may be typed there.';
}

async function answer(
  engines: Engines,
  page: SitePage,
  login: Login,
  { url, isLoad, formAt }: Occasion,
  lost: AbortSignal,
): Promise<SignInResult> {
  const { browser, gate, reach } = page;
  const task = taskFor(engines, page, login, url, lost);
  const { carries } = passwordGuard(login.password, task.maySendPassword);
  let result: SignInResult;
  reach.isConfirming = true;
  try {
    if (formAt) await page.goto(formAt);
    result = await confirm(browser, task, () => {
      gate.hasWithheld = false;
      gate.confirming = { carries };
    });
  } finally {
    reach.isConfirming = false;
    gate.confirming = undefined;
    await page.capture();
  }
  page.beginStep();
  const isThere = result.outcome === 'signed_in' && samePage(new URL(browser.tab.url), url) && !gate.hasWithheld;
  const mayHaveWorked = result.outcome === 'signed_in' || (result.isSilent && result.submitted);
  if (!isLoad || isThere || !mayHaveWorked || isActionLink(url)) return result;
  // A site may go on to its front page. And where the answer is a file, the form stays.
  await browser.tab.blank();
  await page.goto(url);
  const signs = await page.signs(url);
  const { passwordOrigin } = result;
  return confirmationAsked(page.lease, signs, page.blocked?.url) || isWall(signs)
    ? { outcome: 'sign_in_unverified', submitted: true, passwordOrigin }
    : { outcome: 'signed_in', basic: false, passwordOrigin };
}

async function record(
  { db }: Engines,
  page: SitePage,
  login: Login,
  result: SignInResult,
  permit: Permit,
): Promise<void> {
  const { caller, site } = page.lease;
  const event = { action: 'site.confirm', site, detail: result.passwordOrigin };
  if (result.outcome === 'signed_in') {
    await countOutcome(db, login, { ...result, basic: !!login.basic });
    await audit(db, caller, event);
    return permit.finish();
  }
  // The password went along with a write, which the grant has stopped or holds. One that is held may yet be sent.
  const unsent = result.isSilent && !result.submitted ? await page.gate.receipts.takeFailure(() => true) : undefined;
  await countOutcome(db, login, unsent?.code === 'read_only_grant' ? { ...result, outcome: 'no_form_found' } : result);
  const setback = unsent
    ? "It goes to the site with a write, which the agent's grant did not let through."
    : setbackOf(result);
  const refusal = unsent ?? notConfirmed(page.lease, result, setback);
  await audit(db, caller, { ...event, refusal });
  await permit.finish(setback);
  throw refusal;
}

function setbackOf({ outcome, origin, detail }: NotSignedIn): string {
  const words: Partial<Record<NotSignedIn['outcome'], string>> = {
    wrong_password: 'The site did not accept the stored password.',
    code_needed: 'The site wants a code that the stored login cannot make.',
    captcha: 'The site wants a CAPTCHA.',
    no_form_found: 'The stored password may not be typed there.',
    unapproved_origin: `The page tried to send it to ${origin}, which was blocked.`,
    site_error: 'The site failed to answer.',
  };
  return `${words[outcome] ?? 'The site still asks.'}${detail ? ` It said: ${JSON.stringify(detail)}` : ''}`;
}

function notConfirmed({ site }: Lease, { outcome, isGuess }: NotSignedIn, setback: string): KeyporterError {
  const isRejected = outcome === 'wrong_password' && !isGuess;
  return new KeyporterError(
    isRejected ? 'wrong_password' : outcome === 'site_error' ? outcome : 'sign_in_unverified',
    `The confirmation on ${site.name} was allowed, but did not work. ${setback} The session is kept, and other pages ` +
      'still work. Calling again asks the owner anew.',
  );
}
