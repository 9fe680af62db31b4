import { fieldNeeded, fillFields, lackedBy, originRefused, storedIn } from './fields.ts';
import { signInScript, unlessGone } from './frames.ts';
import { listensForKeys, pressKeys } from './keys.ts';
import type { SeenForm, Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { AskedField, FormView } from './view.ts';
import type { Visit } from './visit.ts';

/** A list that loads its page again when something is chosen takes a second round, and no form needs a fourth. */
const MOST_ROUNDS = 3;

/** Fills in all of a username or password form that is no secret, and finds what the login lacks for it. */
export class FormFiller {
  readonly #visit: Visit;
  /** The fields that have their value, by document and label. */
  readonly #filled = new Set<string>();
  readonly #rounds = new Map<string, number>();
  /** The field of an earlier step that took the username, if it might as well have been for an account's number. */
  #guess: AskedField | undefined;
  #usernameSent = false;

  constructor(visit: Visit) {
    this.#visit = visit;
  }

  /** Gives the form once only its secrets are left to type, or else the page as it has become. */
  async fill(form: SeenForm): Promise<{ ready: SeenForm } | Sight | Failure> {
    const visit = this.#visit;
    const { task } = visit;
    const origin = form.fields.some(({ stored }) => stored) && originRefused(task, form);
    if (origin) return { outcome: 'unapproved_origin', origin };
    const either = form.fields.find(({ orUsername }) => orUsername);
    // The site asks for the person only now, so the earlier step wanted something else.
    if (this.#guess && form.kind === 'username' && !either) return fieldNeeded([this.#guess]);
    const takesUsername =
      !either || (!!task.login.username && (!this.#usernameSent || either.label === this.#guess?.label));
    const lacked = (fields: AskedField[]): AskedField[] =>
      lackedBy(task, fields).filter(({ orUsername }) => !orUsername || !takesUsername);

    const open = storedIn(task, form, 'plain').filter((field) => this.#isOpen(form, field));
    if (open.length > 0) {
      const refused = await fillFields(visit, form, open);
      if (refused?.length) return fieldNeeded([...refused, ...lacked(form.fields)]);
      if (refused) for (const { label } of open) this.#filled.add(`${form.expected.documentId} ${label}`);
      // A choice may show further fields, or take some away.
      return visit.look();
    }
    const shown = await this.fillUsername(form, takesUsername);
    const hasGrown = shown?.fields.some(({ label }) => !form.fields.some((old) => old.label === label));
    if (shown?.kind !== form.kind || hasGrown) return visit.look();
    const missing = lacked(shown.fields);
    if (missing.length > 0) return fieldNeeded(missing);
    if (form.kind === 'username' && !this.#usernameSent) [this.#usernameSent, this.#guess] = [true, either];
    return { ready: { ...form, fields: shown.fields } };
  }

  /** Types the username and ticks "remember me". Gives the form that the page shows then. */
  async fillUsername(form: SeenForm, takesUsername = true): Promise<FormView | undefined> {
    const username = (takesUsername && this.#visit.task.login.username) || '';
    const once = `${form.expected.documentId} keys`;
    if (username && !this.#filled.has(once) && (await listensForKeys(form, 'username'))) {
      this.#filled.add(once);
      await pressKeys(this.#visit, form, 'username', username);
    }
    return unlessGone(form.frame.call(signInScript, 'fillUsername', form.expected, username));
  }

  #isOpen({ expected }: SeenForm, { label }: AskedField): boolean {
    if (this.#filled.has(`${expected.documentId} ${label}`)) return false;
    const key = `${expected.kind} ${label}`;
    this.#rounds.set(key, (this.#rounds.get(key) ?? 0) + 1);
    return (this.#rounds.get(key) ?? 0) <= MOST_ROUNDS;
  }
}
