import * as words from './words.ts';

/** A text or password field, as either engine sees it. */
export interface Field {
  type: string;
  /** Its name, or else its id. */
  name: string;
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
}

type Surroundings = Record<
  'isAboutSignIn' | 'hasHiddenPassword' | 'hasNothingElse' | 'inFooter' | 'hasTextArea',
  boolean
>;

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

/** Tells a form that asks for an existing password from sign-up, change-password and settings forms. */
export function ratePasswordStep(step: Step, hasUsername: boolean, signedIn: boolean): Rating {
  const saysSignIn = words.SIGN_IN.test(step.button);
  const changes = !saysSignIn && (words.SAVE.test(step.button) || words.RECOVER.test(step.button));
  const score = 3 + rateIntent(step) + rateShape(step) + (hasUsername ? 1 : 0) - (changes ? 7 : 0);
  return { score, doubtful: signedIn && !saysSignIn };
}

/** Rates the first step of a sign-in that asks for the password afterwards. */
export function rateUsernameStep(step: Step, around: Surroundings): Rating {
  const { field, others, button } = step;
  let score = Math.min(rateUsername(field), 3) + rateIntent(step) - 2 * others.length;
  score += (around.isAboutSignIn ? 3 : 0) + (around.hasHiddenPassword ? 1 : 0) - (around.inFooter ? 4 : 0);
  if (/username|webauthn/.test(field.autocomplete)) score += 3;
  // A checkout goes on from an e-mail address too, but not on a page that holds nothing else.
  if (words.NEXT.test(button) && around.hasNothingElse) score += 3;
  const isForMore = [words.SIGN_UP, words.RECOVER, words.SAVE, words.SEARCH].some((not) => button.search(not) === 0);
  if (isForMore || around.hasTextArea || others.some(({ type }) => type === 'password')) score -= 10;
  return { score, doubtful: score < CONVINCING };
}

/** How much a field looks like the place for a username. Zero says nothing either way. */
export function rateUsername({ type, words: said, autocomplete, trap }: Field): number {
  if (type === 'password') return -Infinity;
  let score = (/username|email/.test(autocomplete) ? 3 : 0) + (type === 'email' ? 1 : 0) - trap;
  if (words.USERNAME.test(said)) score += 3;
  else if (type === 'search' || words.SEARCH.test(said) || words.PASSWORD.test(said)) score -= 8;
  else if (/company|tenant|domain|server|host|database|organi[sz]ation|language/.test(said)) score -= 2;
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

/** What a form's button and names say that it is for: above zero signing in, below zero something else. */
function rateIntent({ button, names }: Step): number {
  const said = words.SIGN_IN.test(button) ? 4 : words.SIGN_UP.test(button) ? -6 : 0;
  return said + (words.SIGN_IN_NAME.test(names) ? 2 : 0) - (OTHER_NAME.test(names) ? 3 : 0);
}

/** What a form's fields say in any language: signing in takes one password and little else. */
function rateShape({ field, others }: Step): number {
  const morePasswords = others.filter((other) => other.type === 'password' && !isCodeField(other));
  let score = -field.trap - Math.min(Math.max(others.length - 1, 0), 4);
  if (field.autocomplete.includes('current-password')) score += 2;
  // Sign-in forms say this too, to keep autofill away.
  if (field.autocomplete.includes('new-password')) score -= others.length > 0 ? 5 : 2;
  if (words.NEW_PASSWORD.test(field.words)) score -= 3;
  if (words.CODE.test(field.words)) score -= 1;
  if (!field.name) score -= 0.5;
  if (morePasswords.length > 0) score -= 5;
  if (morePasswords.some((other) => other.autocomplete === 'new-password' || words.NEW_PASSWORD.test(other.words)))
    score -= 5;
  return score;
}
