import * as called from './field-words.ts';
import * as words from './words.ts';

/** A text or password field, as either engine sees it. */
export interface Field {
  type: string;
  /** Its name, or else its id. */
  name: string;
  /** What a person reads as its name, in plain form. */
  label: string;
  /** Its label, placeholder and names, in plain form. */
  words: string;
  autocomplete: string;
  /** How much it looks like one that only robots and autofill are meant to find. */
  trap: number;
}

/** What may be one step of a sign-in. */
export interface Step {
  /** Its password, or in a first step its username. */
  field: Field;
  /** Its other fields, without the username and the traps. */
  others: Field[];
  /** What its button says, in plain form. */
  button: string;
  /** The names of the field, the button and the form, and the path that it posts to, in plain words. */
  names: string;
  /** The nearest heading above it, in plain form. */
  heading: string;
}

type Surroundings = Record<
  'isAboutSignIn' | 'hasHiddenPassword' | 'hasNothingElse' | 'inFooter' | 'hasTextArea',
  boolean
>;

interface PasswordSurroundings {
  signedIn: boolean;
  isAboutSignIn(): boolean;
}

/** Below zero it is no step of a sign-in. A doubtful one may be something else, such as a settings form. */
export interface Rating {
  score: number;
  doubtful: boolean;
}

/** No sign-in page has more fields to try; a table of credentials may have thousands. */
export const MOST_CANDIDATES = 12;
/** Below this a lone field may as well be a newsletter box. */
const CONVINCING = 6;
const OTHER_NAME = /regist|sign ?up|\bjoin|create|subscri|newsletter|forgot|reset|recover|change|contact|comment/;
const MASKED_CODE = /\bt?otp|one.time|2 ?fa|mfa|factor|(?:verification|authentication) code/;

/** With this many further fields, a form that does not say "Log in" sets something up. */
const CROWDED = 3;
const ID_LABEL =
  /^(?!.*@).{0,16}(?:user ?(?:name|id)|(?:log ?[io]n|account|customer|member|client|employee) ?(?:id|name|number|no)|e-?mail(?: address)?|benutzer(?:name)?|kennung|nummer|identifiant|usuario|логин)\W*$/;
const SECRET_NAME = /pass|\bpw|\bpin\b|secret|token|\bkey/;

/** Tells a form that asks for an existing password from sign-up, change-password and settings forms. */
export function ratePasswordStep(step: Step, username: Field | undefined, around: PasswordSurroundings): Rating {
  if (changesPassword(step)) return { score: -Infinity, doubtful: true };
  const saysSignIn = words.SIGN_IN.test(step.button);
  const changes = !saysSignIn && (words.SAVE.test(step.button) || words.RECOVER.test(step.button));
  const shows = step.field.type !== 'password';
  const score = 3 + rateIntent(step) + rateShape(step) + (username ? 1 : 0) - (changes ? 7 : 0);
  const mayBeOther =
    around.signedIn || (!around.isAboutSignIn() && (setsSomethingUp(step, username) || (shows && !username)));
  // In many languages "Connect" and "Log in" are one word.
  const connects =
    step.others.length > CROWDED + 1 && step.others.some(({ label }) => called.FOREIGN_SECRET.test(label));
  return { score, doubtful: (mayBeOther && !saysSignIn) || connects };
}

/** Whether a form changes or resets a password. Such a form is never filled, whatever else speaks for it. */
export function changesPassword({ field, others, button, heading, names }: Step): boolean {
  const passwords = [field, ...others].filter((each) => each.type === 'password' && !isCodeField(each));
  if (called.PASSWORD_CHANGE.test(button) || passwords.some(({ label }) => called.OTHER_PASSWORD.test(label)))
    return true;
  if (words.SIGN_IN.test(button)) return false;
  if (passwords.some((each) => called.OTHER_PASSWORD.test(each.words))) return true;
  // "Forgot your password?" may be the heading of a box beside the form.
  const isAside = field.type === 'password' && /[?？]$/.test(heading);
  if (called.PASSWORD_CHANGE.test(heading) && !isAside) return true;
  return called.PASSWORD_CHANGE.test(names) && !words.SIGN_IN.test(heading);
}

/** Whether a button says that its form is for something else than signing in. */
export function isForMore(button: string): boolean {
  return [words.SIGN_UP, words.RECOVER, words.SAVE, words.SEARCH].some((not) => button.search(not) === 0);
}

/** Whether a field is for a password: it hides its text, or is called so and may hide it once it is used. */
export function mayTakePassword(field: Field): boolean {
  const { type, label, name, autocomplete } = field;
  if (isCodeField(field) || (called.KNOWLEDGE.test(field.words) && !words.PASSWORD.test(label))) return false;
  if (type === 'password') return !isMaskedUsername(field);
  if (type === 'search' || type === 'email' || words.USERNAME.test(label)) return false;
  const isCalledSo = words.PASSWORD.test(label) && label.length < 30 && !/hint|[?？]/.test(label);
  return isCalledSo || autocomplete === 'current-password' || /(?:pass(?:word|wd)?|pwd)\W*$/i.test(name);
}

/** Whether a field asks for the person's company, and not for the person. */
export function isTenant({ label, words: said }: Field): boolean {
  const name = called.TENANT.test(label) ? label : said;
  return called.TENANT.test(name) && !called.PERSON.test(name) && !words.PASSWORD.test(name);
}

/** Whether a field asks for something that several people may share. */
export function namesAccount(field: Field): boolean {
  return isTenant(field) || (called.ACCOUNT_NUMBER.test(field.label) && !called.PERSON.test(field.label));
}

/** Whether what is asked for under this label is as secret as a password. */
export function isSecretLabel(label: string): boolean {
  const said = words.plain(label);
  return (
    /[?？]|secret|passcode|passphrase|token|\bkey\b|(?:security|access) code/.test(said) ||
    [called.PIN, called.KNOWLEDGE, words.PASSWORD].some((each) => each.test(said))
  );
}

/** Whether a page asks for nothing but the company, as the first step of a sign-in. */
export function isTenantStep(step: Step, around: Pick<Surroundings, 'isAboutSignIn' | 'hasNothingElse'>): boolean {
  return around.isAboutSignIn && around.hasNothingElse && isTenant(step.field) && !isForMore(step.button);
}

/** Rates the first step of a sign-in that asks for the password afterwards. */
export function rateUsernameStep(step: Step, around: Surroundings): Rating {
  const { field, others, button } = step;
  let score =
    Math.min(rateUsername(field), 3) + rateIntent(step) - 2 * others.filter((other) => !belongsToSignIn(other)).length;
  score += (around.isAboutSignIn ? 3 : 0) + (around.hasHiddenPassword ? 1 : 0) - (around.inFooter ? 4 : 0);
  if (/username|webauthn/.test(field.autocomplete)) score += 3;
  // A checkout goes on from an e-mail address too, but not on a page that holds nothing else.
  if (words.NEXT.test(button) && around.hasNothingElse) score += 3;
  if (isForMore(button) || around.hasTextArea || others.some(mayTakePassword)) score -= 10;
  if (changesPassword(step)) score = -Infinity;
  return { score, doubtful: score < CONVINCING };
}

/** How much a field looks like the place for a username. Zero says nothing either way. */
export function rateUsername(field: Field): number {
  const { type, label, words: said, autocomplete, trap } = field;
  if (type === 'password' ? !isMaskedUsername(field) : mayTakePassword(field)) return -Infinity;
  let score = (/username|email/.test(autocomplete) ? 3 : 0) + (type === 'email' ? 1 : 0) - trap;
  if (isTenant(field)) score = Math.min(score, 0) - 2;
  else if (words.USERNAME.test(said)) score += namesAccount(field) ? 2 : 3;
  else if (type === 'search' || [words.SEARCH, words.PASSWORD, called.KNOWLEDGE].some((not) => not.test(said)))
    score -= 8;
  else if (called.REALM.test(said) || called.PIN.test(said) || /language/.test(said) || /[?？]$/.test(label))
    score -= 2;
  return /captcha|\botp|one.time|(?:last|first|sur|family) ?name|confirm/.test(said) ? score - 4 : score;
}

/** Whether a field says that it takes a one-time code. Some are masked like passwords. */
export function isCodeField({ type, name, words: said, autocomplete }: Field): boolean {
  if (words.NOT_A_FACTOR.test(said) || (words.BACKUP_CODE.test(said) && !/otp|authenticat|\bor\b/.test(said)))
    return false;
  // "Password or OTP" is still the place for the password.
  if (type === 'password') return MASKED_CODE.test(said) && !/^pass(?:word|wd)?$/i.test(name);
  // Sites also put this attribute on usernames, to keep autofill away.
  if (autocomplete === 'one-time-code' && !words.USERNAME.test(said)) return true;
  return words.CODE.test(said) && type !== 'email';
}

/** How much a button's label sounds like the one that sends its form. */
export function rateButtonLabel(label: string): number {
  if (words.RECOVER.test(label) || words.SIGN_OUT.test(label) || words.PASSKEY.test(label)) return -8;
  if (words.SOCIAL.test(label) && (words.THROUGH.test(label) || !words.SIGN_IN.test(label))) return -8;
  if (words.THROUGH.test(label)) return -1;
  if (words.SIGN_IN.test(label)) return label.length < 30 ? 4 : 2;
  if (words.ASIDE.test(label)) return -6;
  // Still worth finding when it is the only one: it tells that the form is for signing up.
  if (words.SIGN_UP.test(label)) return -2;
  return words.NEXT.test(label) || words.SEND.test(label) ? 2.5 : 0;
}

/** Whether a page as a whole is about signing in, by its path, or its title and first headings. */
export function isAboutSignIn(path: string, headings: string[]): boolean {
  const saysSo = (heading: string): boolean => words.SIGN_IN.test(words.plain(heading.slice(0, 80)));
  return words.SIGN_IN_NAME.test(words.identifierWords(path)) || headings.some(saysSo);
}

/** The first item with the highest rating, if that reaches `least`. */
export function best<T>(items: Iterable<T>, rate: (item: T) => number, least = -Infinity): T | undefined {
  let winner: { item: T; rating: number } | undefined;
  for (const item of items) {
    const rating = rate(item);
    if (rating >= least && (!winner || rating > winner.rating)) winner = { item, rating };
  }
  return winner?.item;
}

/** Banks hide the username too. */
function isMaskedUsername({ label, name, words: said, autocomplete }: Field): boolean {
  const isSecret = (text: string): boolean => words.PASSWORD.test(text) || SECRET_NAME.test(text);
  if (ID_LABEL.test(label)) return !isSecret(label) && !isSecret(name.toLowerCase());
  return !isSecret(said) && (autocomplete === 'username' || /^(?:user_?(?:name|id)?|uid|login_?id)$/i.test(name));
}

function belongsToSignIn(field: Field): boolean {
  return namesAccount(field) || called.PIN.test(field.label) || called.KNOWLEDGE.test(field.label);
}

/** Whether a form keeps a password for something else, such as a mail server or a chat network. */
function setsSomethingUp({ field, others, heading, button }: Step, username: Field | undefined): boolean {
  if (words.SIGN_IN.test(heading)) return false;
  const isForeign = [field, username, ...others].some((each) => each && called.FOREIGN_SECRET.test(each.words));
  const isCrowded = others.filter((other) => !belongsToSignIn(other)).length >= CROWDED;
  return isForeign || isCrowded || called.SETTINGS.test(heading) || /^test\b/.test(button);
}

/** What a form's button and names say that it is for: above zero signing in, below zero something else. */
function rateIntent({ button, names }: Step): number {
  const said = words.SIGN_IN.test(button) ? 4 : words.SIGN_UP.test(button) ? -6 : 0;
  return said + (words.SIGN_IN_NAME.test(names) ? 2 : 0) - (OTHER_NAME.test(names) ? 3 : 0);
}

/** What a form's fields say in any language: signing in takes one password and little else. */
function rateShape({ field, others: all }: Step): number {
  const others = all.filter((other) => !belongsToSignIn(other));
  const morePasswords = others.filter((other) => other.type === 'password' && mayTakePassword(other));
  let score = -field.trap - Math.min(Math.max(others.length - 1, 0), 4);
  if (field.autocomplete.includes('current-password')) score += 2;
  // Sign-in forms say this too, to keep autofill away.
  if (field.autocomplete.includes('new-password')) score -= others.length > 0 ? 5 : 2;
  if (words.NEW_PASSWORD.test(field.words)) score -= 3;
  if (words.CODE.test(field.words)) score -= 1;
  // Beside a password, a PIN is the third value.
  if (called.PIN.test(field.words) && !words.PASSWORD.test(field.label)) score -= 1;
  if (!field.name) score -= 0.5;
  if (morePasswords.length > 0) score -= 5;
  if (morePasswords.some((other) => other.autocomplete === 'new-password' || words.NEW_PASSWORD.test(other.words)))
    score -= 5;
  return score;
}
