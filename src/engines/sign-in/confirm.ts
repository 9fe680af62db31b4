import type { SiteBrowser } from '../chromium/site-browser.ts';
import { sendCode, wantsSentCode } from './code.ts';
import { FormFiller } from './form-filler.ts';
import { inEachFrame, signInScript } from './frames.ts';
import { speaksForPage } from './inspect.ts';
import { detailOf, judgeAnswer } from './reasons.ts';
import { passwordGuard } from './secrets.ts';
import { sendPassword } from './send-password.ts';
import type { SeenForm, Sight } from './sight.ts';
import type { Failure, SignInResult, SignInTask } from './task.ts';
import { Visit } from './visit.ts';

const LONGEST_DETAIL = 200;

type ConfirmationForm = SeenForm & { hasUsername: boolean };

/** The form in which the tab's page, or a frame that stands for it, asks for the password or a code again. */
export async function confirmationFormIn(
  { tab }: SiteBrowser,
  task: SignInTask,
): Promise<ConfirmationForm | undefined> {
  const { top, embedded } = await inEachFrame(tab, async (frame) => {
    const form = await frame.call(signInScript, 'confirmationForm');
    return form && (await speaksForPage(frame, tab, task.signInOrigins)) ? { ...form, frame } : undefined;
  });
  return top ?? embedded[0];
}

/** Whether the login has what a form asks for, and that may go there (promise 4). */
export function mayFill(form: ConfirmationForm, task: SignInTask, sight?: Sight): boolean {
  const { kind, hasCode, hasUsername, expected } = form;
  if (hasUsername && !task.login.username) return false;
  if (hasCode && (!task.nextCode || (sight && wantsSentCode(sight)))) return false;
  if (kind === 'code') return isInside(expected.origin, task) && isInside(expected.action, task);
  return !!task.login.password && task.mayReceivePassword(expected.origin) && task.maySendPassword(expected.action);
}

export function isInside(origin: string, task: SignInTask): boolean {
  return URL.canParse(origin) && task.inside(new URL(origin));
}

/**
 * Answers the confirmation that the tab shows: the password at most once, and then a code at most once. It presses
 * nothing but their forms' buttons and opens no page. `signed_in` says that the site has stopped asking.
 *
 * @param beforeEach Called before either is typed.
 */
export async function confirm(browser: SiteBrowser, task: SignInTask, beforeEach: () => void): Promise<SignInResult> {
  const { password } = task.login;
  const { checkpoint } = browser.guard;
  const visit = new Visit(browser, task);
  const endGuard = password && browser.guardSecret(passwordGuard(password, task.maySendPassword));
  let passwordOrigin: string | undefined;
  const failed = (failure: Failure): SignInResult => {
    const detail = failure.detail && task.redactor.text(failure.detail).slice(0, LONGEST_DETAIL);
    return { ...failure, detail, passwordOrigin, submitted: visit.submitted && visit.submission !== undefined };
  };
  try {
    let form = await confirmationFormIn(browser, task);
    for (const kind of ['password', 'code'] as const) {
      if (form?.kind !== kind) continue;
      const before = { ...(await visit.look()), form };
      if (!mayFill(form, task, before)) return failed({ outcome: kind === 'code' ? 'code_needed' : 'no_form_found' });
      if (form.hasUsername) await new FormFiller(visit).fillUsername(form);
      beforeEach();
      if (kind === 'password') passwordOrigin = form.expected.origin;
      const answer = await (kind === 'password' && password
        ? sendPassword(visit, before, form, password)
        : sendCountedCode(visit, before, form));
      if ('outcome' in answer) return failed(answer);
      const isAnswered = async (): Promise<boolean> =>
        checkpoint.hasWithheld || (await confirmationFormIn(browser, task))?.kind !== kind;
      const after = await visit.lookUntil(answer, isAnswered);
      // A whole sign-in form may belong to another application at the same address, which knows no such login.
      const doubt = form.hasUsername && { isGuess: true };
      form = await confirmationFormIn(browser, task);
      const failure = judge(visit, before, after, form);
      // A dialog may stay for as long as the write that it went on to is kept from the site.
      if (failure?.isSilent && visit.submission && checkpoint.hasWithheld) form = undefined;
      else if (failure) return failed({ ...failure, ...doubt });
    }
    return form ? failed({ outcome: 'sign_in_unverified' }) : { outcome: 'signed_in', basic: false, passwordOrigin };
  } finally {
    await visit.clear('clearTyped');
    endGuard?.();
    visit.close();
  }
}

/** A site counts wrong codes against the account as well (promise 6). */
async function sendCountedCode(visit: Visit, sight: Sight, form: SeenForm): Promise<Sight | Failure> {
  await visit.task.beforeSubmit(form.expected.origin);
  const answer = await sendCode(visit, sight, form);
  visit.submitted ||= answer !== undefined;
  return answer ?? { outcome: 'code_needed' };
}

/** Why what was sent did not get through, unless it did. The page behind a dialog is not taken for the site's answer. */
function judge(visit: Visit, before: Sight, after: Sight, asked: SeenForm | undefined): Failure | undefined {
  const status = visit.submission?.status ?? 0;
  const isAskedAgain = asked?.kind === before.form?.kind;
  const isSignedOut = !asked && after.loginForm && !after.signOutLink;
  if (!isAskedAgain && !isSignedOut && status < 400) return undefined;
  const failure = judgeAnswer(visit, before, { ...after, form: asked ?? after.form });
  const detail = detailOf(before, after);
  // A refused code says nothing against the password.
  if (failure && (before.form?.kind === 'password' || failure.outcome === 'site_error')) return failure;
  return { outcome: 'sign_in_unverified', detail, isSilent: !failure && status < 400 };
}
