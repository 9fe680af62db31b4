import { type Control, type Item, Mark } from '../outline.ts';
import { describeControl, describeField, isField, roleOf } from './controls.ts';
import { eachChild } from './deep.ts';
import { noteHost, ownerIdOf } from './embedded.ts';
import { hidesOwnText, isOutOfSight, type Layout, layoutOf, presenceOf, takesRoom } from './layout.ts';
import { iconName, Labels } from './names.ts';
import { destinationOf } from './registry.ts';
import { cellMark, isDataTable, TableGrid } from './table-grid.ts';

/** Fields that sites hide, to draw their own in the label. */
const DRAWN_BY_SITE = 'select, [type=checkbox], [type=radio], [type=file]';
const HEADING = /^h[1-6]$/;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const BLANK = /^\s*$/;
const ACTIVE_CURSORS = new Set(['pointer', 'grab', 'move', 'text']);
/** A control with more text than this is a card: its first line names it and the rest is read as usual. */
const LONGEST_NAME = 120;

interface OpenName {
  element: Element;
  control: Control;
  isCard: boolean;
  hasWords: boolean;
}

function marksAround(tag: string, role: string | null, standsAlone: boolean): [number, number] | undefined {
  if (tag === 'li' && standsAlone) return [Mark.item, Mark.itemEnd];
  if (tag === 'pre') return [Mark.preformatted, Mark.preformattedEnd];
  if (tag === 'dialog' || role === 'dialog' || role === 'alertdialog') return [Mark.dialog, Mark.line];
  return HEADING.test(tag) || role === 'heading' ? [Mark.heading + (Number(tag[1]) || 2), Mark.heading] : undefined;
}

/** One pass over a document that lists what it shows. */
export class Walk {
  readonly items: Item[] = [];
  /** The node behind each piece of text, by its place in `items`. */
  readonly sources: Text[] = [];
  readonly #labels = new Labels();
  readonly #destinations = new Map<string, number>();
  #name: OpenName | undefined;
  #grid: TableGrid | undefined;
  #inCell = false;
  #inCode = false;
  #inControl = false;
  /** Inside a label, whose words are given as the name of its field. */
  #inLabel = false;

  visit(element: Element, parent?: Layout): void {
    const presence = presenceOf(element);
    if (presence === 'hidden') return;
    const layout = layoutOf(element, parent);
    if (layout.needsMeasuring && isOutOfSight(element)) return;
    const edge = layout.flow === 'inline' ? undefined : layout.flow === 'box' || parent?.isRow ? Mark.gap : Mark.line;
    if (edge !== undefined) this.#mark(edge);
    if (presence === 'invisible') this.#children(element, layout, false);
    else if (isField(element)) this.#field(element);
    else this.#structure(element, layout, parent);
    if (edge !== undefined) this.#mark(edge);
  }

  #structure(element: Element, layout: Layout, parent: Layout | undefined): void {
    const tag = element.localName;
    const role = element.getAttribute('role');
    const grid = this.#inCell ? undefined : this.#grid;
    const cell = grid && cellMark(element, role);
    if (grid && (tag === 'tr' || role === 'row')) this.#row(grid);
    if (grid && cell) this.#cell(element, layout, parent, grid, cell);
    else if (tag === 'br') this.#mark(Mark.wrap);
    else if (tag === 'iframe' || tag === 'frame') this.#frame(element);
    else if (tag === 'label') this.#label(element as HTMLLabelElement, layout, parent);
    else if (this.#grid || this.#inCode || (this.#name && !this.#name.isCard)) this.#content(element, layout, parent);
    else if ((tag === 'table' || role) && isDataTable(element, role)) this.#table(element, layout);
    else this.#section(element, layout, parent, marksAround(tag, role, layout.flow === 'block' && !parent?.isRow));
  }

  #section(element: Element, layout: Layout, parent: Layout | undefined, marks: [number, number] | undefined): void {
    if (marks) this.#mark(marks[0]);
    this.#inCode = marks?.[0] === Mark.preformatted;
    this.#content(element, layout, parent);
    this.#inCode = false;
    if (marks) this.#mark(marks[1]);
  }

  #content(element: Element, layout: Layout, parent: Layout | undefined): void {
    noteHost(element);
    const invitesClick =
      layout.cursor !== parent?.cursor && ACTIVE_CURSORS.has(layout.cursor) && !this.#inControl && !this.#inLabel;
    const role = roleOf(element) ?? (invitesClick ? 'clickable' : undefined);
    if (role === undefined) this.#children(element, layout, true);
    else this.#control(element, layout, role);
  }

  #control(element: Element, layout: Layout, role: string): void {
    const [inControl, inLabel] = [this.#inControl, this.#inLabel];
    this.#startName(element, role);
    [this.#inControl, this.#inLabel] = [true, false];
    this.#children(element, layout, true);
    [this.#inControl, this.#inLabel] = [inControl, inLabel];
    this.#endName();
  }

  #children(element: Element, layout: Layout, isShown: boolean): void {
    if (element.localName === 'img' && isShown) this.#image(element);
    const readsText = isShown && !layout.hasTinyText && !this.#inLabel && !hidesOwnText(element);
    eachChild(element, (child) => {
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE) this.visit(child as Element, layout);
      else if (type === Node.TEXT_NODE && readsText) this.#text(child as Text, layout);
    });
  }

  #text(node: Text, layout: Layout): void {
    const { data } = node;
    if (!layout.keepsLines && BLANK.test(data)) {
      if (data !== '' && typeof this.items.at(-1) === 'string') this.items.push(' ');
      else if (data !== '') this.#mark(Mark.gap);
      return;
    }
    if (this.#name && HAS_WORDS.test(data)) this.#name.hasWords = true;
    this.sources[this.items.length] = node;
    if (this.#inCode) this.items.push(data);
    else if (!layout.keepsLines) this.items.push(data.replace(/\s{2,}|[\t-\r]/g, ' '));
    else {
      for (const [place, line] of data.split('\n').entries()) {
        if (place > 0) this.#mark(Mark.wrap);
        this.items.push(line.replace(/\s+/g, ' '));
      }
    }
  }

  #mark(mark: number): void {
    const name = this.#name;
    const isBreak = mark === Mark.line || mark === Mark.wrap;
    if (name?.isCard && name.hasWords && mark !== Mark.gap) this.#endName();
    const given = isBreak && this.#name ? Mark.gap : mark;
    const last = this.items.at(-1);
    if (
      given <= Mark.line &&
      (last === given || (given === Mark.gap && typeof last === 'number' && last < Mark.tableEnd))
    )
      return;
    if (last === Mark.gap) this.items.pop();
    this.items.push(given);
  }

  /** Something that only looks clickable, and has shown nothing before the control in it, is that control's frame. */
  #makeWayForControl(): void {
    const outer = this.#name;
    if (outer?.control.role === 'clickable' && !outer.hasWords && !outer.isCard) {
      this.items[this.items.lastIndexOf(outer.control)] = Mark.gap;
      this.#name = undefined;
    }
    this.#endName();
  }

  #startName(element: Element, role: string): void {
    this.#makeWayForControl();
    const control = describeControl(element, role);
    const destination = destinationOf(element);
    if (destination !== undefined) {
      if (!this.#destinations.has(destination)) this.#destinations.set(destination, this.#destinations.size);
      control.destination = this.#destinations.get(destination);
    }
    const isCard =
      element.firstElementChild !== null &&
      (cellMark(element.firstElementChild, element.firstElementChild.role) !== undefined ||
        element.textContent.replace(/\s+/g, ' ').length > LONGEST_NAME);
    this.#name = { element, control, isCard, hasWords: false };
    this.items.push(control);
  }

  #endName(): void {
    if (!this.#name) return;
    const { element, control, isCard, hasWords } = this.#name;
    if (!hasWords && !isCard) control.label = iconName(element);
    this.#name = undefined;
    this.items.push(Mark.nameEnd);
  }

  #field(field: Element): void {
    this.#makeWayForControl();
    this.items.push(describeField(field, this.#labels), Mark.nameEnd);
  }

  #label(label: HTMLLabelElement, layout: Layout, parent: Layout | undefined): void {
    const field = label.control;
    const isNamed = field !== null && isField(field) && this.#labels.of(field) === label;
    const isShown = isNamed && presenceOf(field) === 'shown' && takesRoom(field);
    const standsIn = isNamed && !isShown && field.matches(DRAWN_BY_SITE);
    if (standsIn) this.#field(field);
    const inLabel = this.#inLabel;
    this.#inLabel ||= isShown || standsIn;
    this.#content(label, layout, parent);
    this.#inLabel = inLabel;
  }

  #image(image: Element): void {
    const alt = image.getAttribute('alt')?.trim();
    if (alt && !this.#name && !this.#inLabel) this.items.push(Mark.gap, `(image: ${alt})`, Mark.gap);
  }

  #frame(owner: Element): void {
    this.#endName();
    this.items.push({ frame: ownerIdOf(owner) });
  }

  #table(table: Element, layout: Layout): void {
    this.#endName();
    this.items.push(Mark.table);
    this.#grid = new TableGrid();
    this.#children(table, layout, true);
    this.#grid = undefined;
    this.items.push(Mark.tableEnd);
  }

  #row(grid: TableGrid): void {
    grid.startRow();
    this.#mark(Mark.row);
  }

  #cell(cell: Element, layout: Layout, parent: Layout | undefined, grid: TableGrid, mark: number): void {
    for (let padding = grid.place(cell); padding > 0; padding--) this.#mark(mark);
    this.#mark(mark);
    this.#inCell = true;
    this.#content(cell, layout, parent);
    this.#inCell = false;
  }
}
