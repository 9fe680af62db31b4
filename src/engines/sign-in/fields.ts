// A login's further fields: which of them a form gets, and which it lacks.
import type { NeededField } from '../../contract/api/sites.ts';
import type { Secret } from '../../contract/secret.ts';
import { MUST_GIVE } from '../walls/field-words.ts';
import { PASSWORD, plain, REMEMBER } from '../walls/words.ts';
import { passwordGuard, typeField } from './secrets.ts';
import { isTrusted, newLines, type SeenForm, type Sight } from './sight.ts';
import type { Failure, SignInTask } from './task.ts';
import type { AskedField } from './view.ts';
import type { Visit } from './visit.ts';

const LONGEST_MESSAGE = 200;
/** The secrets that each sign-in has typed. A page may keep one, and send it along with a later step. */
const typedSecrets = new WeakMap<Visit, Set<Secret>>();

export function fieldNeeded(fields: NeededField[], detail?: string): Failure {
  return {
    outcome: 'field_needed',
    fields: fields.map(({ label, kind, options }) => ({ label, kind, options })),
    detail,
  };
}

/** The fields that the form cannot do without, and for which the login has no value. */
export function lackedBy(task: SignInTask, fields: AskedField[]): AskedField[] {
  return fields.filter((field) => field.need === 'yes' && valueFor(task, field) === undefined);
}

/** The fields of a form that get a value from the login: its secrets, or all the others. */
export function storedIn(task: SignInTask, { fields }: SeenForm, which: 'secret' | 'plain'): AskedField[] {
  return fields.filter((field) => (field.kind === 'secret') === (which === 'secret') && valueFor(task, field));
}

/** The origin that keeps this form from getting the login's fields. A secret goes only where the password may. */
export function originRefused(task: SignInTask, form: SeenForm): string | undefined {
  const { origin, action } = form.expected;
  if (form.frame.origin !== origin) return form.frame.origin;
  if (storedIn(task, form, 'secret').length === 0) return [origin, action].find((each) => !isTrusted(each, task));
  return !task.mayReceivePassword(origin) ? origin : task.maySendPassword(action) ? undefined : action;
}

/** Fills these fields. Gives those that refused their value, or nothing if the form has changed meanwhile. */
export async function fillFields(
  visit: Visit,
  form: SeenForm,
  fields: AskedField[],
): Promise<AskedField[] | undefined> {
  const refused: AskedField[] = [];
  for (const field of fields) {
    const value = valueFor(visit.task, field);
    const filled = value && (await typeField(visit.task, form, field, value));
    if (!filled || filled === 'gone') return undefined;
    if (filled !== 'done') refused.push({ ...field, options: filled.options?.length ? filled.options : field.options });
  }
  return refused;
}

/** Keeps the form's secret fields, and those typed before, from every origin that the password is kept from. */
export async function guardingFields<Result>(
  visit: Visit,
  form: SeenForm,
  work: () => Promise<Result>,
): Promise<Result> {
  const { task, browser } = visit;
  const secrets = typedSecrets.get(visit) ?? new Set();
  typedSecrets.set(visit, secrets);
  for (const value of storedIn(task, form, 'secret').map((field) => valueFor(task, field)))
    if (value && value !== true) secrets.add(value);
  const ends = [...secrets].map((secret) => browser.guardSecret(passwordGuard(secret, task.maySendPassword)));
  try {
    return await work();
  } finally {
    for (const end of ends) end();
  }
}

/** Finds the empty fields that the site has complained of, now that their form has been sent without them. */
export function complaintAbout(task: SignInTask, sent: SeenForm, before: Sight, after: Sight): Failure | undefined {
  const messages = newLines(before, after).filter(({ text }) => text.length <= LONGEST_MESSAGE);
  // "Wrong domain, username or password" blames no field.
  if (messages.some(({ text }) => PASSWORD.test(plain(text)) && !MUST_GIVE.test(plain(text)))) return undefined;
  const again = after.form?.kind === sent.kind ? after.form : undefined;
  if (!again && after.signOutLink) return undefined;
  const open = (again ?? sent).fields.filter((field) => !field.orUsername && valueFor(task, field) === undefined);
  const about = ({ label }: AskedField): string | undefined =>
    messages.find(
      ({ text, error }) => (again || error) && !PASSWORD.test(plain(text)) && complains(plain(text), plain(label)),
    )?.text;
  const faulted = open.filter((field) => (again && field.need === 'yes') || (field.need === 'perhaps' && about(field)));
  return faulted.length > 0 ? fieldNeeded(faulted, faulted.map(about).find(Boolean)) : undefined;
}

function complains(message: string, label: string): boolean {
  if (REMEMBER.test(label) || message === label) return false;
  const words = label.split(/[^\p{L}]+/u).filter((word) => word.length > 4);
  return (
    (label.length > 2 && message.includes(label)) ||
    (MUST_GIVE.test(message) && words.some((word) => message.includes(word)))
  );
}

function valueFor({ login }: SignInTask, { stored, kind }: AskedField): Secret | true | undefined {
  const value = stored === undefined ? undefined : login.fields?.[stored];
  return value === true && (kind === 'text' || kind === 'secret') ? undefined : value;
}
