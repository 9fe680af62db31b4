import type { Redactor } from '../../../core/redact/redactor.ts';
import type { Child, Element } from './element.ts';
import { writeField } from './fields.ts';
import { ASIDE, FIELD } from './tags.ts';

/**
 * What some parts of a page say, without the white space, in which a GET and a browser may differ and still agree.
 *
 * @param isArticle What an article embeds is no part of its text.
 */
export function gistOf(parts: Element[], isArticle: boolean, redactor: Redactor): string {
  let gist = '';
  const add = (child: Child): void => {
    if (typeof child === 'string') gist += child;
    else if (child.traits & ASIDE) gist += redactor.text(child.spoken);
    else if (child.traits & FIELD) gist += writeField(child, redactor);
    // Scripts put the same moment into other words.
    else if (child.has('datetime')) gist += redactor.text(child.get('datetime') ?? '');
    else if (!(isArticle && child.has('data-frame'))) {
      if (child.emphasis) gist += `<${child.emphasis}>`;
      child.children.forEach(add);
    }
  };
  parts.forEach(add);
  return gist.replace(/\s+/g, ' ');
}
