import { Layout } from '../credentials/layout.ts';
import type { Element } from './element.ts';
import { shownValue } from './fields.ts';
import { ASIDE, BLOCK, CELL, FIELD, HEADING, IMAGE, TABLE } from './tags.ts';

function write(element: Element, layout: Layout): void {
  const { name, traits } = element;
  if (traits & FIELD) {
    const names = [element.get('aria-label'), element.get('placeholder'), element.get('name'), element.id];
    if (name !== 'select') layout.field(names, shownValue(element, element.get('name') ?? element.id));
    return;
  }
  if (traits & ASIDE) layout.aside(element.spoken);
  else if (traits & IMAGE) layout.aside(element.get('alt') ?? '');
  else if (traits & TABLE) layout.table();
  else if (traits & CELL) layout.cell(name === 'th');
  else if (name === 'tr') layout.row();
  else if (traits & HEADING) layout.heading();
  else if (traits & BLOCK || name === 'br') layout.line();
  else if (element.apart) layout.gap();
  for (const child of element.children) {
    if (typeof child === 'string') layout.text(child);
    else write(child, layout);
  }
  if (traits & TABLE) layout.tableEnd();
  else if (traits & BLOCK) layout.line();
}

/** A shown page, for finding its credentials. */
export function layoutOf(root: Element): string {
  const layout = new Layout();
  write(root, layout);
  return layout.toString();
}
