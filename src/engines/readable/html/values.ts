import { type Element, findAll } from './element.ts';
import { holdsData } from './table.ts';
import { FIELD, TABLE } from './tags.ts';

const TYPED_INTO = new Set(['', 'text', 'email', 'tel', 'url', 'date', 'time', 'datetime-local']);

/** Whether an element is a record of something: a table of data, a list of keys and values, or a filled-in form. */
export function isValues(element: Element): boolean {
  const { name, traits, text, linkText } = element;
  if (name === 'form') return (element.holds & FIELD) !== 0 && findAll(element, isFilledIn).length > 0;
  if (text === 0 || linkText > text * 0.8) return false;
  return name === 'dl' || ((traits & TABLE) !== 0 && holdsData(element));
}

/** Whether an element is such a record or has one inside it. */
export function holdsValues(element: Element): boolean {
  return isValues(element) || findAll(element, isValues).length > 0;
}

function isFilledIn(field: Element): boolean {
  if (field.name === 'textarea') return field.text > 0;
  return field.name === 'input' && !!field.get('value') && TYPED_INTO.has(field.keyword('type'));
}
