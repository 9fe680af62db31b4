import { KeyporterError } from '../../contract/errors.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import { framesAround, inPage } from './page-calls.ts';
import type { StepTarget } from './refs.ts';
import type { BlindPassword, StepContext } from './step-context.ts';

/** What a model gives as the text of a `type` step, to have the password typed for it. */
export const PASSWORD_PLACEHOLDER = '{{password}}';

const guarded = new WeakSet<SiteBrowser>();

export function wantsPassword(text: string): boolean {
  return /\{\{\s*password\s*\}\}/i.test(text);
}

/** Types the password into a password field, with the page held (promise 4). */
export async function typePassword(
  context: StepContext,
  target: StepTarget,
  text: string,
  password: BlindPassword,
): Promise<void> {
  const { browser } = context.options;
  const { frame, address } = target;
  const { origin } = frame;
  if (!/^\s*\{\{[^{}]+\}\}\s*$/.test(text)) throw new KeyporterError('invalid_request', REASONS.not_alone);
  const refusal = password.judge(origin);
  if (refusal) throw refusal;
  // The agent sends the form in a later step, and the page may keep a copy, so the guard lasts as long as the browser.
  if (!guarded.has(browser)) browser.guardSecret(password.guard);
  guarded.add(browser);
  const hold = browser.hold();
  try {
    const outcome = await context.ask(() =>
      frame.call(inPage, 'typePassword', address, origin, password.secret.reveal()),
    );
    if (outcome !== 'typed') throw actionFailed(REASONS[outcome]);
    await context.tab.settle();
    if (!hold.attempts.some(({ frameId }) => framesAround(frame).some(({ id }) => id === frameId))) return;
    await frame.call(inPage, 'emptyField', address);
    throw actionFailed(REASONS.changed);
  } finally {
    hold.release();
  }
}

const REASONS = {
  not_alone: `Give ${PASSWORD_PLACEHOLDER} as the whole text, with nothing around it.`,
  no_password_field: `${PASSWORD_PLACEHOLDER} goes only into a password field that hides its text. Choose that field.`,
  too_short: 'The field is too short for the password, so it was not typed. Report that as an obstacle.',
  changed: 'The page changed, or tried to leave, while the password was typed, so typing stopped. Read it again.',
};
