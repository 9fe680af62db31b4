import { Layout } from '../readable/credentials/layout.ts';
import { type Item, Mark } from './outline.ts';

function writeMark(mark: number, layout: Layout): void {
  if (mark === Mark.gap || mark === Mark.nameEnd) layout.gap();
  else if (mark === Mark.table) layout.table();
  else if (mark === Mark.row) layout.row();
  else if (mark === Mark.cell || mark === Mark.headerCell) layout.cell(mark === Mark.headerCell);
  else if (mark === Mark.tableEnd) layout.tableEnd();
  else if (mark > Mark.heading) layout.heading();
  else layout.line();
}

/** An outline, for finding its credentials. */
export function layoutOf(items: Item[]): string {
  const layout = new Layout();
  let isPreformatted = false;
  for (const item of items) {
    if (typeof item === 'string') layout.text(item, isPreformatted);
    else if (typeof item === 'number') {
      if (item === Mark.preformatted || item === Mark.preformattedEnd) isPreformatted = item === Mark.preformatted;
      writeMark(item, layout);
    } else if ('aside' in item) layout.aside(item.aside);
    else if ('role' in item && !item.options)
      layout.field([item.label, item.field], item.value ?? item.credential ?? '');
  }
  return layout.toString();
}
