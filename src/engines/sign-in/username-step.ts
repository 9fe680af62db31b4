import { saysMailWasSent } from './by-mail.ts';
import { complaintAbout, storedIn } from './fields.ts';
import { typeSecretFields } from './questions.ts';
import { judgeAnswer } from './reasons.ts';
import type { SeenForm, Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

/** Sends the first step of a sign-in that asks for the password afterwards, once it is filled. Gives the page that answers. */
export async function sendUsername(visit: Visit, sight: Sight, form: SeenForm): Promise<Sight | Failure> {
  const secrets = storedIn(visit.task, form, 'secret');
  const stopped = secrets.length > 0 && (await typeSecretFields(visit, form, secrets));
  if (stopped) return stopped;
  if (!(await visit.outwait(sight))) return { outcome: 'captcha' };
  // With no password to follow, this is the attempt.
  if (!visit.task.login.password) await visit.task.beforeSubmit(form.expected.origin);
  const refusals = visit.refusals.length;
  const sent = (await visit.submit(form)) ?? (await visit.look());
  const asksAgain = (now: Sight): boolean =>
    now.form?.kind === 'username' &&
    now.form.doubtful === form.doubtful &&
    now.form.fields.some(({ orUsername }) => orUsername) === form.fields.some(({ orUsername }) => orUsername) &&
    !visit.passkeyAsked &&
    !visit.passkey?.ledOn &&
    !saysMailWasSent(visit.task, sight, now);
  const judge = (now: Sight): Failure | undefined =>
    complaintAbout(visit.task, form, sight, now) ?? judgeAnswer(visit, sight, now);
  const movedOn = (now: Sight): boolean => !asksAgain(now) || now.url.href !== sight.url.href;
  const after = await visit.lookUntil(sent, (now) => movedOn(now) || visit.refusals.length > refusals || !!judge(now));
  return (asksAgain(after) && judge(after)) || after;
}
