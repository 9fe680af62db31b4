import type { FormView } from '../view.ts';
import { PASSWORD, plain, SEARCH, SIGN_IN, SIGN_UP, USERNAME } from '../words.ts';
import { classesOf, formOf, identifierWords, labelOf, lineage, namesOf, wordsOf } from './describe.ts';
import { isPassword, type Scan } from './scan.ts';

/** The fields and button of one step of a sign-in. They need not share a `<form>`. */
export interface Form extends Pick<FormView, 'kind' | 'score' | 'doubtful'> {
  /** The field that the step is about: its password, its username or the last box of its code. */
  anchor: HTMLInputElement;
  username?: HTMLInputElement;
  code: HTMLInputElement[];
  submit?: Element;
  /** The smallest element that holds all of it. */
  box: Element;
}

export const SIGN_IN_NAME = /log ?(?:in|on)|sign ?(?:in|on)|auth(?!or\b)|\bsessions?\b|\bsso\b/;
const OTHER_NAME = /regist|sign ?up|\bjoin|create|subscri|newsletter|forgot|reset|recover|change|contact|comment/;

export function boxAround(first: Element, ...others: (Element | undefined)[]): Element {
  const lines = others.flatMap((other) => (other ? [lineage(other)] : []));
  return lineage(first).find((above) => above !== first && lines.every((line) => line.includes(above))) ?? first;
}

export function fieldsIn(box: Element, scan: Scan): HTMLInputElement[] {
  return scan.fields.filter((field) => lineage(field).includes(box));
}

/** How much a field looks like the place for a username. Zero says nothing either way. */
export function rateUsername(field: HTMLInputElement): number {
  const words = wordsOf(field);
  let score = -rateTrap(field);
  if (/username|email/.test(field.getAttribute('autocomplete') ?? '')) score += 3;
  if (field.type === 'email') score += 1;
  if (USERNAME.test(words)) score += 3;
  else if (
    SEARCH.test(words) ||
    PASSWORD.test(words) ||
    field.matches('[type=search],[role=searchbox],[role=search] *')
  )
    score -= 8;
  if (/captcha|\botp|one.time|(?:last|first|sur|family) ?name|confirm/.test(words)) score -= 4;
  if (!USERNAME.test(words) && /company|tenant|domain|server|host|database|organi[sz]ation|language/.test(words))
    score -= 2;
  return isPassword(field) ? -Infinity : score;
}

/** How much a visible field looks like one that only robots and autofill are meant to find. */
export function rateTrap(field: HTMLInputElement): number {
  const named = /fake|dummy|decoy|honey|\bhp\b|\btrap|leave .{0,12}(?:blank|empty)/.test(wordsOf(field));
  const hidden = /\b(?:hidden|hide|d none|sr only)\b/.test(classesOf(field)) || field.ariaHidden === 'true';
  return (named ? 6 : 0) + (hidden ? 3 : 0) + (field.tabIndex < 0 ? 3 : 0);
}

/** What a form's button and names say that it is for: above zero signing in, below zero something else. */
export function rateIntent(anchor: HTMLInputElement, submit: Element | undefined, box: Element): number {
  const label = submit ? labelOf(submit) : '';
  const form = formOf(anchor);
  const path = URL.parse(form?.getAttribute('action') || 'about:', document.baseURI)?.pathname ?? '';
  const named = [anchor, box, form, submit].map((part) => (part ? namesOf(part) : ''));
  const names = `${named.join(' ')} ${classesOf(form ?? box)} ${identifierWords(path)}`;
  const said = SIGN_IN.test(label) ? 4 : SIGN_UP.test(label) ? -6 : 0;
  return said + (SIGN_IN_NAME.test(names) ? 2 : 0) - (OTHER_NAME.test(names) ? 3 : 0);
}

/** Whether the page as a whole is about signing in, by its address, title or headings. */
export function isSignInPage(): boolean {
  if (SIGN_IN_NAME.test(identifierWords(location.pathname + location.hash))) return true;
  const headings = [...document.querySelectorAll('title,h1,h2,legend,[role=heading]')].slice(0, 6);
  return headings.some((heading) => SIGN_IN.test(plain(heading.textContent?.slice(0, 80) ?? '')));
}
