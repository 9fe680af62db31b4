import type { Secret } from '../../contract/secret.ts';
import { AUTHENTICATOR, CODE, OTHER_CODE } from '../walls/words.ts';
import { typeCode } from './secrets.ts';
import { isTrusted, newLines, type SeenForm, type Sight } from './sight.ts';
import type { Visit } from './visit.ts';

/** The form in which a page asks for a second factor. A signed-in page may have a field for some other code. */
export function codeForm({ form, question, signOutLink, sparse, text }: Sight): SeenForm | undefined {
  if (form?.kind !== 'code') return undefined;
  // A PIN is one that the person keeps, unless the page speaks of a code.
  if (question?.topic === 'pin' && ![CODE, OTHER_CODE, AUTHENTICATOR].some((words) => words.test(text)))
    return undefined;
  if (form.doubtful)
    return (sparse && !signOutLink) || ((sparse || !signOutLink) && CODE.test(text)) ? form : undefined;
  return sparse || !signOutLink ? form : undefined;
}

/** Whether the code was sent by e-mail or SMS. A seed's code would only use up an attempt. */
export function wantsSentCode({ text, controls }: Sight): boolean {
  // "Use your authenticator app" and "Send an SMS" may be offers of another way, on a line of their own.
  const offersApp = controls.some(({ purpose, words }) => purpose === 'use_code' && AUTHENTICATOR.test(words));
  return OTHER_CODE.test(text) && (offersApp || !AUTHENTICATOR.test(text));
}

/** Types the code that was mailed, or else a fresh one. Says whether there was one. */
export async function enterCode({ task }: Visit, form: SeenForm, mailed?: Secret): Promise<boolean> {
  const { expected, digits } = form;
  if (!isTrusted(expected.origin, task) || !isTrusted(expected.action, task)) return false;
  const code = mailed ?? (await task.nextCode?.({ digits }));
  if (!code) return false;
  task.redactor.add(code, 'code');
  await typeCode(form, code);
  return true;
}

/** Types a code and sends it. Gives the page that answers, or nothing if there is no code. */
export async function sendCode(
  visit: Visit,
  sight: Sight,
  form: SeenForm,
  mailed?: Secret,
): Promise<Sight | undefined> {
  visit.beginStep();
  if (!(await enterCode(visit, form, mailed))) return undefined;
  // Many forms send themselves at the last digit, and a code that is sent twice is refused.
  const typed = await visit.finishPress(undefined);
  const sent =
    visit.exchanges.some((exchange) => exchange.method !== 'GET' || exchange.kind !== 'asset') || !typed.form?.hasCode;
  const after = sent ? typed : ((await visit.submit(form)) ?? (await visit.look()));
  const answered = (now: Sight): boolean =>
    now.form?.expected.documentId !== form.expected.documentId ||
    !now.form.hasCode ||
    newLines(sight, now).some((line) => line.error);
  return visit.lookUntil(after, answered);
}
