import { deepElements } from '../../view/page/deep.ts';
import { empty } from '../../view/page/paste.ts';
import { isMasked } from './masking.ts';

const filled = new Set<HTMLInputElement>();
/** A page that collects key by key keeps the text elsewhere than in the field. */
const texts = new Set<string>();

/** Remembers a secret that is about to be typed, in order to take it out again. */
export function noteTyped(field: HTMLInputElement, text: string): void {
  filled.add(field);
  texts.add(text);
  // The browser may keep the page as it is, for "back".
  addEventListener('pagehide', clearTyped);
}

/** Takes what was typed out of the page, with any copy that the page has put in another field. */
export function clearTyped(): void {
  if (filled.size === 0) return;
  const secrets = new Set([...texts, ...[...filled].map((field) => field.value)]);
  for (const field of allInputs())
    if (secrets.has(field.value) && !field.matches('[type=checkbox],[type=radio]')) empty(field);
  filled.clear();
  texts.clear();
}

/** Also empties the password fields that a site has filled again itself. */
export function clearPasswords(): void {
  clearTyped();
  allInputs().filter(isMasked).forEach(empty);
}

function allInputs(): HTMLInputElement[] {
  return deepElements().filter((element) => element instanceof HTMLInputElement);
}
