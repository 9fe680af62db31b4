import { emphasisOf } from '../../meaning/emphasis.ts';
import { signBetweenParts } from '../../meaning/notation.ts';
import { gaugeOf, LONGEST_REMARKED, statesOf, wholeValueOf } from '../../meaning/remarks.ts';
import { spaced } from '../../meaning/white-space.ts';
import { type Control, type Item, Mark } from '../outline.ts';
import { describeControl } from './controls.ts';
import { deepParent } from './deep.ts';
import { noteHost, ownerIdOf } from './embedded.ts';
import { describeField, isField } from './fields.ts';
import { iconName, placeName } from './icon-names.ts';
import { soleDestinationOf } from './identity.ts';
import { escapedFrom, hidesOwnText, isOutOfSight, type Layout, layoutOf, presenceOf, takesRoom } from './layout.ts';
import {
  fillsCell,
  generatedAt,
  hasStyledRows,
  ItemNumbers,
  iconOf,
  isDataTable,
  isWordless,
  markupOf,
  textIn,
} from './meaning.ts';
import { Labels } from './names.ts';
import { ROW, wordsOf } from './records.ts';
import { Generators } from './sheets.ts';
import type { Survey } from './survey.ts';
import { cellMark, TableGrid } from './table-grid.ts';
import { type Enclosing, Usables } from './usable.ts';

/** Fields that sites hide, to draw their own in the label. */
const DRAWN_BY_SITE = 'select, [type=checkbox], [type=radio], [type=file]';
const HEADING = /^h[1-6]$/;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const BLANK = /^[^\S\u00a0]*$/;
/** Roles that are often given to the box around a link. */
const WRAPS_A_LINK = /^(?:tab|menuitem|treeitem|option)$/;
/** A control with more text than this is a card: its first line names it and the rest is read as usual. */
const LONGEST_NAME = 120;

interface OpenName extends Enclosing {
  control: Control;
  isCard: boolean;
  hasWords: boolean;
  /** Another control came before its first words, and it will stand at those. */
  isPutOff?: boolean;
}

/** A block in the style of code is a listing, unless the whole page is in that style. */
function isListing(element: Element, { isCode, flow }: Layout): boolean {
  if (!isCode || flow !== 'block' || element.querySelector('table, a, input, textarea, button, ul, h1, h2, h3'))
    return false;
  return element.textContent.trim().includes('\n') || element.querySelector('br, div') !== null;
}

function marksAround(element: Element, layout: Layout, parent: Layout | undefined): [number, number] | undefined {
  const { localName: tag, role } = element;
  if (tag === 'li' && layout.flow === 'block' && !parent?.isRow) return [Mark.item, Mark.itemEnd];
  if (tag === 'pre' || isListing(element, layout)) return [Mark.preformatted, Mark.preformattedEnd];
  if (tag === 'dialog' || role === 'dialog' || role === 'alertdialog') return [Mark.dialog, Mark.line];
  return HEADING.test(tag) || role === 'heading' ? [Mark.heading + (Number(tag[1]) || 2), Mark.heading] : undefined;
}

/** One pass over a document that lists what it shows. */
export class Walk {
  readonly items: Item[] = [];
  /** The node behind each piece of text, by its place in `items`. */
  readonly sources: Text[] = [];
  /** Where in `items` each row starts that was read before. */
  readonly starts = new Map<Item[], number>();
  readonly #survey: Survey<Item[]>;
  readonly #labels = new Labels();
  readonly #destinations = new Map<string, number>();
  readonly #generators = new Generators();
  readonly #numbers = new ItemNumbers();
  #name: OpenName | undefined;
  /** The last character on the line so far. */
  #last = '';
  #inCodeSpan = false;
  #grid: TableGrid | undefined;
  #inCell = false;
  #inCode = false;
  #usables: Usables | undefined;
  /** The innermost control or label that the walk is in. */
  #around: OpenName | Enclosing | undefined;
  /** Inside a label, whose words are given as the name of its field. */
  #inLabel = false;

  constructor(survey: Survey<Item[]>) {
    this.#survey = survey;
  }

  /** Lists one row by itself, for a later pass to put in its place. */
  row(parts: Element[], around: Layout, isInTable: boolean): Item[] {
    this.#usables = new Usables((parts[0] && deepParent(parts[0])) ?? undefined);
    if (isInTable) this.#grid = new TableGrid();
    for (const part of parts) this.visit(part, around);
    return this.items;
  }

  visit(element: Element, parent?: Layout): void {
    const presence = presenceOf(element);
    if (presence !== 'shown') this.#survey.unseen.push(element);
    if (presence === 'hidden') return;
    const layout = layoutOf(element, parent);
    if (layout.needsMeasuring && isOutOfSight(element)) {
      for (const escaped of escapedFrom(element)) this.visit(escaped);
      return;
    }
    const edge = layout.flow === 'inline' ? undefined : layout.flow === 'box' || parent?.isRow ? Mark.gap : Mark.line;
    if (edge !== undefined) this.#mark(edge);
    if (presence === 'invisible') this.#children(element, layout, false);
    else if (isField(element)) this.#field(element);
    else this.#structure(element, layout, parent);
    if (edge !== undefined) this.#mark(edge);
  }

  #structure(element: Element, layout: Layout, parent: Layout | undefined): void {
    const tag = element.localName;
    const isStyledPart = layout.tableRole === 'table' ? hasStyledRows(element) : parent?.tableRole !== undefined;
    const role = element.getAttribute('role') ?? (isStyledPart ? (layout.tableRole ?? null) : null);
    const grid = this.#inCell ? undefined : this.#grid;
    const cell = grid && cellMark(element, role);
    if (grid && (tag === 'tr' || role === 'row')) this.#row(grid);
    if (grid && cell) this.#cell(element, layout, parent, grid, cell);
    else if (tag === 'br') this.#mark(Mark.wrap);
    else if (tag === 'iframe' || tag === 'frame') this.#frame(element);
    else if (tag === 'label') this.#label(element as HTMLLabelElement, layout, parent);
    else if (this.#grid || this.#inCode || (this.#name && !this.#name.isCard)) this.#content(element, layout, parent);
    else if ((tag === 'table' || role) && isDataTable(element, role)) this.#table(element, layout);
    else this.#section(element, layout, parent, marksAround(element, layout, parent));
  }

  #section(element: Element, layout: Layout, parent: Layout | undefined, marks: [number, number] | undefined): void {
    if (marks) this.#mark(marks[0]);
    if (marks?.[0] === Mark.item) this.#aside(this.#numbers.of(element));
    this.#inCode = marks?.[0] === Mark.preformatted;
    this.#content(element, layout, parent);
    this.#inCode = false;
    if (marks) this.#mark(marks[1]);
  }

  #content(element: Element, layout: Layout, parent: Layout | undefined): void {
    noteHost(element);
    this.#usables ??= new Usables();
    const role = this.#usables.roleOf(element, layout, parent, this.#around);
    const emphasis = layout.drawing && emphasisOf(layout.drawing, this.#last, () => element.textContent);
    const startsCode = layout.isCode && !this.#inCode && !this.#inCodeSpan;
    if (emphasis) this.items.push({ manner: emphasis });
    if (startsCode) this.items.push({ manner: 'code' });
    this.#inCodeSpan ||= startsCode;
    if (role === undefined) this.#inside(element, layout);
    else this.#control(element, layout, role);
    if (startsCode) this.#inCodeSpan = false;
    for (const started of [emphasis, startsCode]) if (started) this.items.push({ manner: null });
    if (layout.mayRemark && !this.#inLabel) this.#remarks(element, role !== undefined);
  }

  /** An element's children, with what a style sheet writes around them, or the word for an icon. */
  #inside(element: Element, layout: Layout): void {
    const mayWrite = !this.#inLabel && !layout.hidesText && this.#generators.mayWriteFor(element, layout);
    const [before, after] = mayWrite ? [generatedAt(element, '::before'), generatedAt(element, '::after')] : [];
    this.#aside(before?.text);
    const isIcon =
      !this.#name &&
      !this.#inLabel &&
      !before?.text &&
      !after?.text &&
      isWordless(element) &&
      !element.matches('td, th') &&
      !this.#usables?.holdsHandlers(element);
    const icon = isIcon && iconOf(element, (before ?? after)?.glyph);
    if (!icon) this.#children(element, layout, true);
    else this.#aside(element.getAttribute('alt') && !fillsCell(element) ? ` (image: ${icon}) ` : ` (${icon}) `);
    this.#aside(after?.text);
  }

  /** A control gives its states after its ref. */
  #remarks(element: Element, isControl: boolean): void {
    const markup = markupOf(element);
    // A divider in a menu is often marked as disabled.
    const states = isControl
      ? []
      : statesOf(markup).filter((state) => state !== 'disabled' || textIn(element).trim() !== '');
    const isChoice = states.length > 0 && element.textContent.replace(/\s+/g, ' ').length <= LONGEST_REMARKED;
    const remarks = [wholeValueOf(markup, () => textIn(element)), gaugeOf(markup), ...(isChoice ? states : [])];
    const remark = remarks.filter(Boolean).join(', ');
    if (remark === '') return;
    // It belongs on the element's last line, and in the last cell of a row.
    const after = this.items.findLastIndex((item) => item !== Mark.line && item !== Mark.gap) + 1;
    this.items.splice(after, 0, { aside: ` (${remark}) ` });
  }

  #aside(text: string | undefined): void {
    if (!text) return;
    if (this.#name && HAS_WORDS.test(text)) this.#name.hasWords = true;
    this.items.push({ aside: text });
    this.#last = text.slice(-1);
  }

  #control(element: Element, layout: Layout, role: string): void {
    const [around, inLabel] = [this.#around, this.#inLabel];
    [this.#around, this.#inLabel] = [this.#startName(element, role), false];
    this.#inside(element, layout);
    [this.#around, this.#inLabel] = [around, inLabel];
    this.#endName();
  }

  #children(element: Element, layout: Layout, isShown: boolean): void {
    const sign = signBetweenParts(element.localName);
    const readsText = isShown && !layout.hidesText && !this.#inLabel && !hidesOwnText(element);
    if (layout.needsMeasuring) this.#survey.panes.push(element);
    const visitChild = (child: Node): void => {
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE && sign && (child as Element).previousElementSibling) this.#aside(sign);
      if (type === Node.ELEMENT_NODE) this.visit(child as Element, layout);
      else if (type === Node.TEXT_NODE && readsText) this.#text(child as Text, layout);
    };
    this.#survey.eachChild(element, visitChild, this.#insert);
  }

  readonly #insert = (rows: Item[][]): void => {
    this.#endName();
    for (const row of rows) {
      this.starts.set(row, this.items.length);
      this.items.push(...row);
    }
  };

  #text(node: Text, layout: Layout): void {
    const { data } = node;
    if (layout.spacing === 'collapsed' && BLANK.test(data)) {
      if (data !== '' && typeof this.items.at(-1) === 'string') this.items.push(' ');
      else if (data !== '') this.#mark(Mark.gap);
      return;
    }
    if (this.#around && HAS_WORDS.test(data)) this.#beforeWords(this.#around);
    this.sources[this.items.length] = node;
    const text = this.#inCode ? data : spaced(data, layout.spacing, this.#last === '');
    if (this.#inCode || layout.spacing === 'collapsed') this.items.push(text);
    else {
      for (const [place, line] of text.split('\n').entries()) {
        if (place > 0) this.#mark(Mark.wrap);
        this.items.push(line);
      }
    }
    this.#last = text.endsWith('\n') || (this.#last === '' && text.trim() === '') ? '' : text.slice(-1);
  }

  #mark(mark: number): void {
    const name = this.#name;
    if (mark !== Mark.gap) this.#last = '';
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

  /** Takes a control out of the items, if it is there. */
  #withdraw(name: OpenName): void {
    const start = this.items.lastIndexOf(name.control);
    if (start < 0) return;
    this.items[start] = Mark.gap;
    if (this.#name === name) this.#name = undefined;
    else this.items[this.items.indexOf(Mark.nameEnd, start)] = Mark.gap;
  }

  /** Something that only looks clickable, and has no words beside the controls in it, is their frame. A row is not. */
  #makeWayForControl(): void {
    const outer = this.#name;
    if (outer && !outer.hasWords) {
      outer.isPutOff = true;
      if (outer.role === 'clickable' && !outer.element.matches('tr, [role=row]')) this.#withdraw(outer);
    }
    this.#endName();
  }

  /** Words name the control that they are in, also where a checkbox or an icon came before them. */
  #beforeWords(around: OpenName | Enclosing): void {
    if (!this.#name && 'isPutOff' in around && !around.hasWords) {
      this.#withdraw(around);
      around.control.label = around.control.labelSource = undefined;
      this.#name = around;
      this.items.push(around.control);
    }
    if (this.#name) this.#name.hasWords = true;
  }

  /** A tab or a menu item and the link that gives it its words are one control: the link, which can be followed. */
  #takeOver(element: Element, control: Control): void {
    const outer = this.#around;
    if (!outer || !('control' in outer) || outer.hasWords || !WRAPS_A_LINK.test(outer.role)) return;
    const words = wordsOf(element);
    const isLink = control.role === 'link' || control.role === 'button';
    if (words === '' || !(isLink ? wordsOf(outer.element).startsWith(words) : wordsOf(outer.element) === words)) return;
    const states = new Set([outer.control, control].flatMap(({ states }) => states?.split(' ') ?? []));
    Object.assign(control, { role: outer.role, states: [...states].join(' ') });
    this.#withdraw(outer);
    outer.hasWords = true;
  }

  #startName(element: Element, role: string): OpenName {
    const control = describeControl(element, role);
    this.#takeOver(element, control);
    this.#makeWayForControl();
    const destination = soleDestinationOf(element);
    if (destination !== undefined) {
      if (!this.#destinations.has(destination)) this.#destinations.set(destination, this.#destinations.size);
      control.destination = this.#destinations.get(destination);
    }
    const isCard =
      element.firstElementChild !== null &&
      (cellMark(element.firstElementChild, element.firstElementChild.role) !== undefined ||
        element.textContent.replace(/\s+/g, ' ').length > LONGEST_NAME);
    this.#name = { element, role, control, isCard, hasWords: false };
    this.items.push(control);
    return this.#name;
  }

  #endName(): void {
    if (!this.#name) return;
    const { element, control, isCard, hasWords } = this.#name;
    if (!hasWords && !isCard) Object.assign(control, iconName(element));
    else if (!hasWords && element.matches(ROW)) control.label = 'row';
    this.#name = undefined;
    this.items.push(Mark.nameEnd);
  }

  #field(field: Element): void {
    this.#makeWayForControl();
    const control = describeField(field, this.#labels);
    // A row says what a field in it is for.
    if (!control.label && !field.closest(ROW)) control.label = placeName(field);
    this.items.push(control, Mark.nameEnd);
  }

  #label(label: HTMLLabelElement, layout: Layout, parent: Layout | undefined): void {
    const field = label.control;
    const isNamed = field !== null && isField(field) && this.#labels.of(field) === label;
    const isShown = isNamed && presenceOf(field) === 'shown' && takesRoom(field);
    const standsIn = isNamed && !isShown && field.matches(DRAWN_BY_SITE);
    if (standsIn) this.#field(field);
    const [around, inLabel] = [this.#around, this.#inLabel];
    if (isShown || standsIn) [this.#around, this.#inLabel] = [{ element: label, role: 'label' }, true];
    this.#content(label, layout, parent);
    [this.#around, this.#inLabel] = [around, inLabel];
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
