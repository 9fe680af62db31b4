import type { Child, Element } from './element.ts';
import { BLOCK } from './tags.ts';

/** `drop` takes an element out, `keep` leaves all of it, and `enter` goes on to judge its children. */
export type Verdict = 'drop' | 'keep' | 'enter';

/** Takes elements out of the tree and out of its totals. */
export function prune(element: Element, judge: (inner: Element) => Verdict): void {
  const { children } = element;
  for (let at = 0; at < children.length; at++) {
    const child = children[at] as Child;
    if (typeof child === 'string') continue;
    const verdict = judge(child);
    if (verdict === 'keep') continue;
    element.text -= child.text;
    element.linkText -= child.linkText;
    element.prose -= child.prose;
    if (verdict === 'drop') {
      children[at] = child.traits & BLOCK ? '\n\n' : ' ';
      continue;
    }
    prune(child, judge);
    element.text += child.text;
    element.linkText += child.linkText;
    element.prose += child.prose;
  }
}
