import type { Secret } from '../../contract/secret.ts';
import type { Hold } from '../chromium/guard.ts';
import { framesAround } from '../view/page-calls.ts';
import { enterCode } from './code.ts';
import { answerChallenge, typeSecret } from './secrets.ts';
import { isTrusted, type SeenForm, type Sight } from './sight.ts';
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
  const stopped = await typeWhileHeld(visit, form, password);
  if (stopped) return stopped;
  // Some widgets start their own check only once the form is in use.
  if (!(await visit.outwait(sight))) return { outcome: 'captcha' };
  if (form.hasCode) await enterCode(visit, form);
  return (await visit.submit(form)) ?? interrupted(visit);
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

async function typeWhileHeld(visit: Visit, form: SeenForm, password: Secret): Promise<Failure | undefined> {
  const hold = visit.browser.hold();
  try {
    const typed = await typeSecret(form, 'fillPassword', password);
    await visit.settle();
    if (typed && !attemptToLeave(hold, form)) return undefined;
    await visit.clear('clearPasswords');
    return await interrupted(visit, attemptToLeave(hold, form));
  } finally {
    hold.release();
  }
}

/** Where the form's frame, or one around it, tried to go. Other frames may come and go. */
function attemptToLeave(hold: Hold, form: SeenForm): string | undefined {
  const frameIds = framesAround(form.frame).map((frame) => frame.id);
  return hold.attempts.find(({ frameId }) => frameIds.includes(frameId))?.origin;
}

async function interrupted(visit: Visit, leftFor?: string): Promise<Failure> {
  const { form } = await visit.look();
  const places = [leftFor, form?.expected.origin, form?.action, visit.refusals.at(-1)?.origin];
  const origin = places.find((place) => place?.startsWith('http') && !isTrusted(place, visit.task));
  if (origin) return { outcome: 'unapproved_origin', origin };
  return { outcome: 'sign_in_unverified', detail: 'The page changed while the password was typed.' };
}
