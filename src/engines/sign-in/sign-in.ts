import type { Secret } from '../../contract/secret.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import { maskedScreenshot } from '../view/screenshot.ts';
import { judgeOutage } from './reasons.ts';
import { passwordGuard } from './secrets.ts';
import { sendBasic, sendPassword } from './send-password.ts';
import { type Sent, ShownSteps } from './shown-steps.ts';
import { lookAt, type Sight } from './sight.ts';
import type { Failure, NotSignedIn, SignedIn, SignInResult, SignInTask } from './task.ts';
import { Visit } from './visit.ts';
import { type Question, WayIn } from './way-in.ts';
import { WayOn } from './way-on.ts';

const LONGEST_DETAIL = 200;

/**
 * Signs in, starting from whatever page the tab shows. The password is submitted at most once.
 *
 * On success the tab shows `task.url`. When a person is needed, it stays where they can go on. Either way the
 * password is no longer in the page.
 */
export async function signIn(browser: SiteBrowser, task: SignInTask): Promise<SignInResult> {
  if (task.login.password) task.redactor.add(task.login.password, 'password');
  const visit = new Visit(browser, task);
  const shown = task.shown && !task.passkey?.leads ? new ShownSteps(visit, task.shown) : undefined;
  try {
    const result = await attempt(visit, shown);
    const passkey = visit.passkey?.fate;
    if (result.outcome === 'signed_in') return { ...result, passkey };
    return { ...(await report(visit, await blameOutage(visit, result))), passkey };
  } finally {
    shown?.close();
    visit.close();
  }
}

async function attempt(visit: Visit, shown: ShownSteps | undefined): Promise<SignedIn | Failure> {
  const { browser, passkey, task } = visit;
  const asksAnew = passkey && browser.targets.passkeys.hasTurnedAway(browser.tab);
  const first = (asksAnew && (await visit.open(task.url))) || (await visit.look());
  const signedOut = passkey?.ledOn ?? first;
  const sent = first.signOutLink ? undefined : await shown?.toPassword();
  if (sent) return 'outcome' in sent ? sent : finishShown(visit, signedOut, sent, shown);
  const arrival = await new WayIn(visit, signedOut).find(shown && (await visit.look()));
  if ('outcome' in arrival) return arrival;
  if (arrival.at === 'signed_in') return { outcome: 'signed_in', basic: false };
  const { sight } = arrival;
  visit.formUrl = sight.url;
  // What went wrong on the way here is no reason for what happens from here on.
  visit.refusals.length = 0;

  const { password } = visit.task.login;
  const endGuard = password && visit.browser.guardSecret(passwordGuard(password, visit.task.maySendPassword));
  try {
    const basic = arrival.at === 'basic';
    const form = arrival.at === 'password' ? arrival.form : undefined;
    const passwordOrigin = basic ? sight.url.origin : form?.expected.origin;
    const answer = await answerWith(password, visit, arrival);
    const end = 'outcome' in answer ? answer : await new WayOn(visit, signedOut, sight, shown).finish(answer);
    // HTTP has one answer for a wrong password and for a directory that is down.
    if (end !== 'signed_in')
      return { ...end, passwordOrigin, ...(basic && end.outcome === 'wrong_password' && { isGuess: true }) };
    return {
      outcome: 'signed_in',
      basic,
      passwordOrigin,
      blockedOrigin: visit.refusals.find(({ secret }) => secret)?.origin,
    };
  } finally {
    await visit.clear('clearTyped');
    endGuard?.();
  }
}

async function finishShown(
  visit: Visit,
  signedOut: Sight,
  { asked, answer, origin: passwordOrigin }: Sent,
  shown: ShownSteps | undefined,
): Promise<SignedIn | Failure> {
  const end = await new WayOn(visit, signedOut, asked, shown)
    .finish(answer)
    .finally(() => visit.clear('clearPasswords'));
  return end === 'signed_in' ? { outcome: end, basic: false, passwordOrigin } : { ...end, passwordOrigin };
}

/** A sign-in that failed for no clear reason failed for the site's, if the site has turned out to be down. */
async function blameOutage(visit: Visit, failure: Failure): Promise<Failure> {
  const isUnclear = failure.isGuess || failure.isSilent || failure.outcome === 'no_form_found';
  const outage = isUnclear && judgeOutage(visit, await lookAt(visit.browser.tab, visit.task));
  return outage ? { ...outage, passwordOrigin: failure.passwordOrigin } : failure;
}

/** Gives the page that follows the password, or the same page if it asks for something else. */
async function answerWith(password: Secret | undefined, visit: Visit, question: Question): Promise<Sight | Failure> {
  if (question.at === 'passkey') return visit.finishPress(undefined);
  if (password && question.at === 'password') return sendPassword(visit, question.sight, question.form, password);
  return password && question.at === 'basic' ? sendBasic(visit, question.sight, password) : question.sight;
}

async function report(visit: Visit, failure: Failure): Promise<NotSignedIn> {
  const { browser, task, submitted } = visit;
  await visit.clear('clearPasswords');
  const detail = failure.detail && task.redactor.text(failure.detail).slice(0, LONGEST_DETAIL);
  // The reason matters more than the picture of it.
  const screenshot = await maskedScreenshot(browser.tab, task.redactor).catch(() => undefined);
  return { ...failure, detail, submitted, sentPassword: submitted && !visit.passkey?.ledOn, screenshot };
}
