import type { Hold } from '../chromium/guard.ts';
import { framesAround } from '../view/page-calls.ts';
import { isTrusted, type SeenForm } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

/** Keeps the page from leaving while `type` puts secrets into a form. If it tries, or the typing fails, they are taken out. */
export async function whileHeld(
  visit: Visit,
  form: Pick<SeenForm, 'frame'>,
  type: () => Promise<boolean | undefined>,
): Promise<Failure | undefined> {
  const hold = visit.browser.hold();
  try {
    const typed = await type();
    await visit.settle();
    if (typed && !attemptToLeave(hold, form)) return undefined;
    await visit.clear('clearPasswords');
    return await interrupted(visit, attemptToLeave(hold, form));
  } finally {
    hold.release();
  }
}

/** Where the form's frame, or one around it, tried to go. Other frames may come and go. */
function attemptToLeave(hold: Hold, form: Pick<SeenForm, 'frame'>): string | undefined {
  const frameIds = framesAround(form.frame).map((frame) => frame.id);
  return hold.attempts.find(({ frameId }) => frameIds.includes(frameId))?.origin;
}

export async function interrupted(visit: Visit, leftFor?: string): Promise<Failure> {
  const { form } = await visit.look();
  const places = [leftFor, form?.expected.origin, form?.action, visit.refusals.at(-1)?.origin];
  const origin = places.find((place) => place?.startsWith('http') && !isTrusted(place, visit.task));
  if (origin) return { outcome: 'unapproved_origin', origin };
  return { outcome: 'sign_in_unverified', detail: 'The page changed while the password was typed.' };
}
