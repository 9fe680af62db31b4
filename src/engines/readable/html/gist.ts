import type { Redactor } from '../../../core/redact/redactor.ts';
import { type Child, closest, type Element } from './element.ts';
import { writeField } from './fields.ts';
import { ASIDE, FIELD } from './tags.ts';

const ISO_DATE = /^\d{4}-\d\d-\d\d[T \d:.+Z-]*$/;
const LONGEST_DATE = 60;
const LONGEST_COMMAND = 60;

/**
 * What some parts of a page say, without the white space, in which a GET and a browser may differ and still agree.
 *
 * @param isArticle What an article embeds is no part of its text.
 */
export function gistOf(parts: Element[], isArticle: boolean, redactor: Redactor): string {
  let gist = '';
  const add = (child: Child, at: number, siblings: Child[]): void => {
    const moment = momentOf(child);
    if (isFormButton(child) || (typeof child === 'object' && child.traits & ASIDE && isFormButton(siblings[at - 1])))
      return;
    if (typeof child === 'string') gist += child;
    else if (moment) gist += moment;
    else if (child.traits & ASIDE) gist += momentOf(siblings[at - 1]) ? '' : redactor.text(child.spoken);
    else if (child.traits & FIELD) gist += writeField(child, redactor);
    else if (!(isArticle && child.has('data-frame'))) {
      if (child.emphasis) gist += `<${child.emphasis}>`;
      child.children.forEach(add);
    }
  };
  parts.forEach(add);
  return gist.replace(/\s+/g, '');
}

/** The date that an element is there to show. A script may put it into other words, and it stays the same date. */
function momentOf(child: Child | undefined): string | undefined {
  if (typeof child !== 'object' || child.text > LONGEST_DATE) return undefined;
  const isForDates = child.has('datetime') || child.tag.includes('-');
  return isForDates ? child.attributes?.map((value) => ISO_DATE.exec(value)?.[0]).find(Boolean) : undefined;
}

/** Scripts add these to a form and switch them on and off. A fetch cannot press them, and outside a table they are no data. */
function isFormButton(child: Child | undefined): boolean {
  return (
    typeof child === 'object' &&
    child.name === 'button' &&
    child.text < LONGEST_COMMAND &&
    !!closest(child, 'form') &&
    !closest(child, 'td')
  );
}
