import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Login } from '../../core/sites/logins.ts';
import type { Database } from '../../core/store/database.ts';
import { passkeySigner } from '../sign-in/secrets.ts';
import { signIn } from '../sign-in/sign-in.ts';
import type { NotSignedIn, SignInResult, SignInTask } from '../sign-in/task.ts';
import type { SitePage } from './site-page.ts';
import { notePasskey, type PasskeyFacts, passkeyOf, takeCount } from './stored-passkey.ts';

/** After these a person goes on in the page, or the site is not to be asked again now. */
const FINAL = new Set<NotSignedIn['outcome']>(['site_error', 'code_needed']);

/**
 * Signs in with whatever the login has. A passkey goes first, and the password follows if that did not get in. The
 * password is still sent at most once.
 */
export async function signInWithLogin(
  db: Database,
  page: SitePage,
  login: Login,
  task: SignInTask,
): Promise<SignInResult> {
  const { browser, lease } = page;
  const [facts, key] = [passkeyOf(login), login.passkey];
  if (!facts || !key) return signIn(browser, task);
  const password = login.rejected ? undefined : task.login.password;
  if (facts.refused) {
    if (!password && !task.mail) return { outcome: 'passkey', passkey: 'unknown', submitted: false };
    const result = await signIn(browser, task);
    return result.outcome === 'passkey' ? { ...result, passkey: 'unknown' } : result;
  }

  const run = async (leads: boolean): Promise<SignInResult> => {
    const passkey = {
      origin: facts.origin,
      key: passkeySigner(browser, key),
      leads,
      nextCount: () => takeCount(db, lease, facts),
    };
    return blamePasskey(await signIn(browser, { ...task, login: { ...task.login, password }, passkey }));
  };
  // An entered password shows nothing unless it is sent.
  const isTrial = lease.entered !== undefined;
  const leads = !password || !(isTrial || passwordGoesFirst(login, facts));
  const first = await run(leads);
  const hasOtherWay = password !== undefined || (!login.hasPassword && task.mail !== undefined);
  const triesOther = hasOtherWay && !isTrial && first.outcome !== 'signed_in' && leavesAnotherWay(first, leads);
  if (triesOther) await page.goto(task.url);
  const second = triesOther ? await run(!leads) : undefined;
  // If the other way is not there, the first failure says more.
  const last = second && second.outcome !== 'no_form_found' ? second : first;

  if (last.outcome === 'signed_in' && wasSigned(last))
    await notePasskey(db, lease.site, facts, () => ({ workedAt: timestamp() }));
  else if (isRefused(first, last)) await markRefused(db, page, facts);

  if (last.outcome === 'signed_in') return login.hasPassword ? last : { ...last, passwordOrigin: facts.origin };
  const lackedPassword = login.rejected && last.outcome !== 'site_error' && !wasSigned(last);
  return lackedPassword ? { ...last, outcome: 'wrong_password', isGuess: false } : last;
}

function wasSigned({ passkey }: SignInResult): boolean {
  return passkey === 'signed';
}

/** A site that takes the password right after it has not taken the passkey is in order, and means it. */
function isRefused(first: SignInResult, last: SignInResult): boolean {
  if ([first, last].some(({ passkey }) => passkey === 'unknown' || passkey === 'unlisted')) return true;
  return wasSigned(first) && !wasSigned(last) && (last.outcome === 'signed_in' || last.outcome === 'code_needed');
}

/** A password that is newer than the passkey has yet to be tried. After a doubtful answer, one try at a time is enough. */
function passwordGoesFirst(
  { pinnedOrigin, enteredAt, openAttempts }: Login,
  { enrolledAt, workedAt }: PasskeyFacts,
): boolean {
  if (pinnedOrigin === null && enteredAt > (workedAt ?? enrolledAt)) return true;
  return openAttempts > 0 && workedAt !== null;
}

function leavesAnotherWay({ outcome, sentPassword, passkey }: NotSignedIn, passkeyLed: boolean): boolean {
  return !sentPassword && !FINAL.has(outcome) && (!passkeyLed || passkey !== 'unasked' || outcome === 'passkey');
}

/** What a site says against a signature is not said against the password. Only its own words make a refusal certain. */
function blamePasskey(result: SignInResult): SignInResult {
  if (result.outcome === 'signed_in' || FINAL.has(result.outcome)) return result;
  if (result.passkey === 'unknown' || (result.passkey === 'unlisted' && !result.sentPassword))
    return { ...result, outcome: 'passkey' };
  if (result.passkey !== 'signed') return result;
  if (result.outcome === 'wrong_password' && !result.isGuess)
    return { ...result, outcome: 'passkey', passkey: 'unknown' };
  // As a second factor it leaves a page on which a person can go on.
  const isDoubtful = result.outcome === 'wrong_password' || (result.outcome === 'passkey' && !result.sentPassword);
  return isDoubtful ? { ...result, outcome: 'sign_in_unverified' } : result;
}

async function markRefused(db: Database, { lease: { site, caller } }: SitePage, facts: PasskeyFacts): Promise<void> {
  if (!(await notePasskey(db, site, facts, () => ({ refused: true })))) return;
  const refusal = new KeyporterError('passkey', `${site.name} refused the stored passkey.`);
  await audit(db, caller, { action: 'site.use-passkey', site, detail: facts.origin, refusal });
}
