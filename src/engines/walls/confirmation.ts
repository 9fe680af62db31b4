// "Confirm your password": a page or dialog that wants one secret and offers nothing else. It is known by its shape, in any language.
import type { Confirmation } from '../../contract/session.ts';
import { FOREIGN_SECRET } from './field-words.ts';
import { changesPassword, type Field, isCodeField, mayTakePassword, rateUsername, type Step } from './forms.ts';
import { anyOf, OFFER, PASSWORD, plain, SAVE, SEARCH, SIGN_IN } from './words.ts';

/** The dialog that a field is in, or else its page without the menus around it. */
export interface Region {
  /** What it says outside its links and buttons. An engine may stop collecting past `LONGEST_PROMPT`. */
  text: string;
  headings: number;
  /** It has a table or a list of facts, or something else to fill in or choose. */
  holdsMore: boolean;
  /** As the page has on which a second factor is set up. */
  hasQrCode: boolean;
}

interface Surroundings {
  /** The step's field is the last of a row of boxes for one code. */
  hasBoxes: boolean;
  /** The page offers to sign out. */
  signOutLink: boolean;
}

export const LONGEST_PROMPT = 600;
const MOST_HEADINGS = 3;
/** A password for one post, share or room, which the account's is not. */
const OF_A_THING = /\b(?:post|share[d]?|link|meeting|room|encryption|passphrase|vault)\b/;
const ONCE_MORE = anyOf(
  "re-?(?:enter|authenticat)|(?:confirm|verify) (?:your (?:identity|password|credentials)|access|(?:that )?it'?s you)|(?:sign|log)[ -]?in again",
  'erneut (?:an|ein)|identitat bestatigen|reconnecte|confirme[rz]? (?:votre|tu|su|sua) identi|vuelv[ae] a iniciar|повторн|再認証|重新登录',
);
const SET_UP_KEY = /\b(?:[A-Z2-7]{4} ?){4,}/;

/** Whether a field has to be counted. A search box is on every page, and a username that is given is only a reminder. */
export function isAsked(field: Field, isGiven: boolean): boolean {
  if (field.trap > 0 || field.type === 'search') return false;
  return field.type === 'password' || !(SEARCH.test(field.words) || (isGiven && rateUsername(field) >= 0));
}

/** Whether a region has room for a question and for nothing else. */
export function isPrompt({ holdsMore, headings, text }: Region): boolean {
  return !holdsMore && headings <= MOST_HEADINGS && text.length <= LONGEST_PROMPT;
}

/** Whether a further field of a confirmation is for the username. */
export function isForUsername(field: Field): boolean {
  return rateUsername(field) > 0 && !isCodeField(field);
}

/**
 * What a form asks to be confirmed with, if that is all that it and its region are for.
 *
 * @param step Its `others` are all further fields that the region asks for.
 */
export function confirmationIn(step: Step, region: Region, around: Surroundings): Confirmation | undefined {
  const { field, others, button, heading } = step;
  if (!isPrompt(region)) return undefined;
  // A form that says what it does is a deed with a password among its fields.
  if ((SAVE.test(button) && !SIGN_IN.test(button)) || (SAVE.test(heading) && !PASSWORD.test(heading))) return undefined;
  if (around.hasBoxes || isCodeField(field)) {
    const setsUp = region.hasQrCode || SET_UP_KEY.test(region.text) || OFFER.test(plain(region.text));
    return others.length === 0 && !setsUp ? 'code' : undefined;
  }
  // A username and a password may as well make a user, connect another service, or be the way in for strangers.
  const signsInAgain =
    ONCE_MORE.test(plain(region.text)) ||
    (around.signOutLink && (SIGN_IN.test(button) || field.autocomplete.includes('current-password')));
  const username = signsInAgain ? others.find(isForUsername) : undefined;
  const rest = others.filter((other) => other !== username);
  const isAlone = rest.length <= 1 && rest.every(isCodeField);
  const isAnother = changesPassword(step) || FOREIGN_SECRET.test(field.words) || OF_A_THING.test(field.words);
  return field.type === 'password' && mayTakePassword(field) && isAlone && !isAnother ? 'password' : undefined;
}
