import type { Secret } from '../../contract/secret.ts';
import { enterCode } from './code.ts';
import { fillFields, guardingFields, storedIn } from './fields.ts';
import { interrupted, whileHeld } from './hold.ts';
import { notePasswordForm } from './questions.ts';
import { answerChallenge, typePassword } from './secrets.ts';
import type { SeenForm, Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

/**
 * Types the password into a form that was approved, and sends it (promise 4). Gives the page that answers.
 *
 * The caller has put the password under guard, and clears it afterwards.
 */
export async function sendPassword(
  visit: Visit,
  sight: Sight,
  form: SeenForm,
  password: Secret,
): Promise<Sight | Failure> {
  const { frame, expected } = form;
  // The page reports its origin from a world that its scripts cannot reach. The browser has to agree all the same.
  if (frame.origin !== expected.origin) return interrupted(visit);
  await visit.task.beforeSubmit(expected.origin);
  visit.task.signal.throwIfAborted();
  visit.beginStep();
  notePasswordForm(visit, sight, form);
  return guardingFields(visit, form, async () => {
    const stopped = await whileHeld(visit, form, async () => {
      const refused = await fillFields(visit, form, storedIn(visit.task, form, 'secret'));
      return refused?.length === 0 && typePassword(visit, form, password);
    });
    if (stopped) return stopped;
    // Some widgets start their own check only once the form is in use.
    if (!(await visit.outwait(sight))) return { outcome: 'captcha' };
    if (form.hasCode) await enterCode(visit, form);
    return (await visit.submit(form)) ?? interrupted(visit);
  });
}

/** Answers the HTTP Basic or Digest challenge of the page that is shown, once. */
export async function sendBasic(visit: Visit, { url }: Sight, password: Secret): Promise<Sight | Failure> {
  const { browser, task } = visit;
  await task.beforeSubmit(url.origin);
  answerChallenge(visit, url.origin, password);
  try {
    return (await visit.open(url)) ?? (await visit.look());
  } finally {
    browser.onChallenge = undefined;
  }
}
