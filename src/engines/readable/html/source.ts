import { emphasise } from '../../meaning/emphasis.ts';
import type { Child, Element } from './element.ts';
import { ASIDE, BLOCK } from './tags.ts';

const LINE_NUMBER = /(?:^|[\s-])(?:linenos?|line-?number|ln)(?:\s|$)/i;

/** The text of some code, whose lines highlighters often mark with elements instead of line breaks. */
export function sourceOf(element: Element, mask: (words: string) => string = String): string {
  let source = '';
  let atLineStart = true;
  const add = (text: string): void => {
    source += text;
    if (text !== '') atLineStart = text.endsWith('\n');
  };
  const visit = (child: Child): void => {
    if (typeof child === 'string') add(child);
    else if (child.traits & ASIDE) add(mask(child.spoken));
    else if (child.emphasis) add(emphasise(sourceOf(child, mask), child.emphasis));
    else if (child.name !== 'button' && !LINE_NUMBER.test(child.className)) {
      if (child.traits & BLOCK && !atLineStart) add('\n');
      const before = source.length;
      child.children.forEach(visit);
      const isEmptyLine = source.length === before && child.previous?.className === child.className;
      if (child.name === 'br' || (child.traits & BLOCK && (!atLineStart || isEmptyLine))) add('\n');
    }
  };
  element.children.forEach(visit);
  return source;
}
