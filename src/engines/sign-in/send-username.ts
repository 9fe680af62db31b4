import { saysMailWasSent } from './by-mail.ts';
import { signInScript, unlessGone } from './frames.ts';
import { judgeAnswer } from './reasons.ts';
import type { SeenForm, Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

/** Types the username and ticks "remember me". Gives the kind of step that the page shows then. */
export function fillUsername({ task }: Visit, { frame, expected }: SeenForm): Promise<SeenForm['kind'] | undefined> {
  return unlessGone(frame.call(signInScript, 'fillUsername', expected, task.login.username ?? ''));
}

/** Sends the first step of a sign-in that asks for the password afterwards. Gives the page that answers. */
export async function sendUsername(visit: Visit, sight: Sight, form: SeenForm): Promise<Sight | Failure> {
  visit.beginStep();
  if ((await fillUsername(visit, form)) !== 'username') return visit.look();
  if (!(await visit.outwait(sight))) return { outcome: 'captcha' };
  // With no password to follow, this is the attempt.
  if (!visit.task.login.password) await visit.task.beforeSubmit(form.expected.origin);
  const refusals = visit.refusals.length;
  const sent = (await visit.submit(form)) ?? (await visit.look());
  const asksAgain = (now: Sight): boolean =>
    now.form?.kind === 'username' &&
    now.form.doubtful === form.doubtful &&
    !visit.passkeyAsked &&
    !saysMailWasSent(visit.task, sight, now);
  const answered = (now: Sight): boolean => visit.refusals.length > refusals || !!judgeAnswer(visit, sight, now);
  const after = await visit.lookUntil(
    sent,
    (now) => !asksAgain(now) || now.url.href !== sight.url.href || answered(now),
  );
  return (asksAgain(after) && judgeAnswer(visit, sight, after)) || after;
}
