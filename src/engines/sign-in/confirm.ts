import type { SiteBrowser } from '../chromium/site-browser.ts';
import { sendCode, wantsSentCode } from './code.ts';
import { signInScript, unlessGone } from './frames.ts';
import { detailOf, judgeAnswer } from './reasons.ts';
import { passwordGuard } from './secrets.ts';
import { sendPassword } from './send-password.ts';
import type { SeenForm, Sight } from './sight.ts';
import type { Failure, SignInResult, SignInTask } from './task.ts';
import { Visit } from './visit.ts';

const LONGEST_DETAIL = 200;

/** The form in which the tab's page asks for the password or a code again. */
export async function confirmationFormIn({ tab: { mainFrame: frame } }: SiteBrowser): Promise<SeenForm | undefined> {
  const form = await unlessGone(frame.call(signInScript, 'confirmationForm'));
  return form && { ...form, frame };
}

/** Whether the login has what a form asks for, and that may go there (promise 4). */
export function mayFill({ kind, hasCode, expected }: SeenForm, task: SignInTask, sight?: Sight): boolean {
  if (hasCode && (!task.nextCode || (sight && wantsSentCode(sight)))) return false;
  if (kind === 'code') return [expected.origin, expected.action].every((origin) => task.inside(new URL(origin)));
  return !!task.login.password && task.mayReceivePassword(expected.origin) && task.maySendPassword(expected.action);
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
    let form = await confirmationFormIn(browser);
    for (const kind of ['password', 'code'] as const) {
      if (form?.kind !== kind) continue;
      const before = { ...(await visit.look()), form };
      if (!mayFill(form, task, before)) return failed({ outcome: kind === 'code' ? 'code_needed' : 'no_form_found' });
      beforeEach();
      if (kind === 'password') passwordOrigin = form.expected.origin;
      const answer = await (kind === 'password' && password
        ? sendPassword(visit, before, form, password)
        : sendCountedCode(visit, before, form));
      if ('outcome' in answer) return failed(answer);
      const isAnswered = async (): Promise<boolean> =>
        checkpoint.hasWithheld || (await confirmationFormIn(browser))?.kind !== kind;
      const after = await visit.lookUntil(answer, isAnswered);
      form = await confirmationFormIn(browser);
      const failure = judge(visit, before, after, form);
      // A dialog may stay for as long as the write that it went on to is kept from the site.
      if (failure?.isSilent && visit.submission && checkpoint.hasWithheld) form = undefined;
      else if (failure) return failed(failure);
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
