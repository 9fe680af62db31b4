import type { Child, Element } from './element.ts';
import { BLOCK } from './tags.ts';

/** `drop` takes an element out, `keep` leaves all of it, and `enter` goes on to judge its children. */
export type PruneAction = 'drop' | 'keep' | 'enter';

/** Takes elements out of the tree and out of its totals. */
export function prune(element: Element, judge: (inner: Element) => PruneAction): void {
  const { children } = element;
  for (let at = 0; at < children.length; at++) {
    const child = children[at] as Child;
    if (typeof child === 'string') continue;
    const action = judge(child);
    if (action === 'keep') continue;
    element.text -= child.text;
    element.linkText -= child.linkText;
    element.prose -= child.prose;
    if (action === 'drop') {
      children[at] = child.traits & BLOCK ? '\n\n' : ' ';
      continue;
    }
    prune(child, judge);
    element.text += child.text;
    element.linkText += child.linkText;
    element.prose += child.prose;
  }
}

/** Takes these elements out, without looking at the rest of the tree. */
export function dropAll(root: Element, dropped: Set<Element>): void {
  const around = new Set<Element>();
  for (const element of dropped) {
    for (let outer = element.parent; outer && !around.has(outer); outer = outer.parent) around.add(outer);
  }
  prune(root, (element) => (dropped.has(element) ? 'drop' : around.has(element) ? 'enter' : 'keep'));
}
