import { decodeHTML } from 'entities/decode';
import { type Spacing, spaced, withoutInvisible } from '../../meaning/white-space.ts';
import type { Child, Element } from './element.ts';
import { SOURCE, UNSEEN } from './tags.ts';

const UNTIDY = /[^ -%'-~\u00a1-\u00ac\u00ae-\u1fff\u2010-\u2027\u3001-\ud7ff]| {2}/;
const SAYS_SOMETHING = /[^\s\p{Co}]/u;

export function isBlank(source: string): boolean {
  for (let at = 0; at < source.length; at++) if (source.charCodeAt(at) > 32) return false;
  return true;
}

/** Text of the source as a person sees it. */
export function shownText(source: string, spacing: Spacing, startsLine: boolean): string {
  if (spacing === 'collapsed' && isBlank(source)) return ' ';
  if (spacing === 'collapsed' && !UNTIDY.test(source)) return source;
  return spaced(withoutInvisible(decodeHTML(source)), spacing, startsLine);
}

/** Whether an element that `show` has not been over yet has any text. A character of an icon font is none. */
export function hasText({ children }: Element): boolean {
  return children.some((child) =>
    typeof child === 'string'
      ? !isBlank(child) && SAYS_SOMETHING.test(child.includes('&') ? decodeHTML(child) : child)
      : !(child.traits & UNSEEN) && hasText(child),
  );
}

/** Decodes the text of an element that is not shown, and adds it up: a hidden link to sign out still says something. */
export function keepUnshown(element: Element): void {
  if (element.traits & SOURCE) return;
  element.children = element.children.filter((child) => typeof child === 'string' || child.hidden);
  for (const [at, child] of element.children.entries()) {
    if (typeof child !== 'string') keepUnshown(child);
    else element.children[at] = shownText(child, 'collapsed', false);
    const kept = element.children[at] as Child;
    element.text += typeof kept === 'string' ? kept.trim().length : kept.text;
  }
}

/** About how much text an element has, shown or not. */
export function lengthOf({ children }: Element): number {
  let length = 0;
  for (const child of children)
    length += typeof child === 'string' ? child.trim().length : child.traits & UNSEEN ? 0 : lengthOf(child);
  return length;
}
