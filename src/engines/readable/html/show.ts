import { type Emphasis, emphasisOf } from '../../meaning/emphasis.ts';
import { generatedBy } from '../../meaning/generated.ts';
import type { Placement } from '../../meaning/markup.ts';
import { signBetweenParts } from '../../meaning/notation.ts';
import type { Spacing } from '../../meaning/white-space.ts';
import type { Cascade } from '../css/cascade.ts';
import type { Look } from '../css/look.ts';
import type { Spend } from '../limits.ts';
import { appendToLastLine, dropDecoration, iconOf, isWordless, nameOfIcon, remarkOn } from './asides.ts';
import { asideOf, type Child, closest, Element, lineOf, textOf } from './element.ts';
import { spreadCode, spreadEmphasis } from './spread.ts';
import { takeTableRole } from './table.ts';
import { ASIDE, BLOCK, CELL, FIELD, FOREIGN, IMAGE, LINK, TABLE, UNSEEN } from './tags.ts';
import { hasText, keepUnshown, lengthOf, shownText } from './text.ts';
import type { Page } from './tree.ts';

const LONGEST_PLEA = 500;
const SHORTEST_CONTENT = 500;
const WORD = /[\p{L}\p{N}]/u;

/** What an element passes on to those inside it. */
interface Within {
  spacing: Spacing;
  isMonospace: boolean;
  hidesText: boolean;
  isCode: boolean;
  emphasis: Emphasis | undefined;
  childFlow: Placement | undefined;
  /** In a link or a button, where an icon is no more than a name. */
  inControl: boolean;
  /** In a cell without text, under a header. */
  inEmptyCell: boolean;
}

const OUTERMOST: Within = {
  spacing: 'collapsed',
  isMonospace: false,
  hidesText: false,
  isCode: false,
  emphasis: undefined,
  childFlow: undefined,
  inControl: false,
  inEmptyCell: false,
};

/** Turns a parsed page into what a person sees of it, and adds up the totals of its elements. */
export function show({ root }: Page, cascade: Cascade, spend: Spend): void {
  if (root.previous) keepUnshown(root.previous);
  // A page that hides all of itself is waiting for a script to show it.
  new Showing(cascade, cascade.mayBeRevealed ? root : undefined, spend).fill(
    root,
    { ...cascade.lookOf(root), hidesText: false },
    OUTERMOST,
  );
}

class Showing {
  readonly #cascade: Cascade;
  /** The last character on the line so far. */
  #last = '';
  /** A box has just ended, so a word that follows is not joined to it. */
  #followsBox = false;
  #hasHeader = false;

  /** The root of a page whose scripts and style sheets were never applied. */
  readonly #unrun: Element | undefined;
  #wholeLength: number | undefined;

  /** Counts the words that are not in the source, which a short style sheet can multiply. */
  readonly #spend: Spend;

  constructor(cascade: Cascade, unrun: Element | undefined, spend: Spend) {
    this.#spend = spend;
    this.#cascade = cascade;
    this.#unrun = unrun;
  }

  /** Replaces the children of a shown element with what shows of them. */
  fill(element: Element, look: Look, outer: Within): void {
    const within = this.#within(element, look, outer);
    const before = look.before && !within.hidesText ? generatedBy(element, look.before) : undefined;
    const after = look.after && !within.hidesText ? generatedBy(element, look.after) : undefined;
    const isBare = !before?.text && !after?.text && isWordless(element);
    const icon =
      isBare && !within.inControl ? iconOf(element, (before ?? after)?.glyph, within.inEmptyCell, this.#cascade) : '';
    element.icon = isBare && within.inControl ? nameOfIcon(element) : icon;
    const hasFallback = element.name === 'progress' || element.name === 'meter' || (isBare && element.name === 'svg');
    // Selectors look at the children as the source has them, so those stay in place until all are judged.
    const kept: Child[] = [];
    const sign = signBetweenParts(element.tag);
    element.hidden = false;
    element.isCode = within.isCode;
    if (before?.text) this.#addAside(element, kept, before.text);
    if (icon) this.#addAside(element, kept, ` (${icon}) `);
    else if (!hasFallback) {
      for (const child of element.children) {
        if (sign && typeof child !== 'string' && child.previous) this.#addAside(element, kept, sign);
        if (typeof child !== 'string') this.#addElement(element, kept, child, within);
        else if (!within.hidesText) this.#addText(element, kept, child, within.spacing);
      }
    }
    if (after?.text) this.#addAside(element, kept, after.text);
    element.children = kept;
    if (element.text > 0 && element.holds & ASIDE) dropDecoration(element);
    if (within.isCode && !outer.isCode) spreadCode(element);
    element.finish();
  }

  #within(element: Element, look: Look, outer: Within): Within {
    const { name, traits } = element;
    const spacing = look.spacing ?? outer.spacing;
    const isMonospace = look.isMonospace ?? outer.isMonospace;
    if (traits & TABLE || name === 'th')
      this.#hasHeader = name === 'th' || (this.#hasHeader && closest(element, 'table') !== undefined);
    return {
      spacing,
      isMonospace,
      hidesText: look.hidesText ?? outer.hidesText,
      isCode: spacing === 'kept' && (isMonospace || name === 'code'),
      emphasis: look.drawing === 'struck' || look.drawing === 'inserted' ? look.drawing : outer.emphasis,
      childFlow: look.childFlow,
      inControl: outer.inControl || name === 'button' || (name === 'a' && element.href !== undefined),
      inEmptyCell: traits & CELL ? this.#hasHeader && !hasText(element) : outer.inEmptyCell,
    };
  }

  #addText(parent: Element, kept: Child[], source: string, spacing: Spacing): void {
    const text = shownText(source, spacing, this.#last === '');
    if (text === ' ') {
      const last = kept.length > 0 ? kept[kept.length - 1] : undefined;
      const afterBreak = last === undefined ? parent.traits & BLOCK : typeof last !== 'string' && last.traits & BLOCK;
      if (!afterBreak && last !== ' ') kept.push(' ');
      if (this.#last !== '') this.#last = ' ';
    } else if (text !== '') {
      if (this.#followsBox && WORD.test(this.#last) && WORD.test(text.charAt(0))) this.#addAside(parent, kept, ' ');
      kept.push(text);
      parent.text += text.length;
      parent.ownText += text.length;
      this.#last = text.endsWith('\n') ? '' : text.charAt(text.length - 1);
    }
    this.#followsBox = false;
  }

  #addAside(parent: Element, kept: Child[], words: string): void {
    this.#spend(words.length);
    kept.push(asideOf(parent, words));
    parent.holds |= ASIDE;
    this.#last = words.charAt(words.length - 1);
  }

  #addElement(parent: Element, kept: Child[], element: Element, within: Within): void {
    // An ordinary font size says nothing, except inside text that has none.
    const lookUp = within.hidesText ? 'fullLookOf' : 'lookOf';
    const look = element.traits & UNSEEN ? undefined : this.#cascade[lookUp](element);
    if (look && (look.presence === 'shown' || isTickOfLabel(element, parent) || this.#awaitsScript(element))) {
      this.#addShown(parent, kept, element, look, within);
      return;
    }
    // An invisible cell still takes its column.
    if (look?.presence === 'invisible' && element.traits & CELL)
      kept.push(new Element(element.name, element.traits, parent));
    else if (look && look.presence !== 'gone') this.#addEscaped(parent, kept, element, look.presence, within);
    keepUnshown(element);
    if (look?.presence === 'parked') parent.spoken ||= lineOf(element);
  }

  /** What holds most of a page is hidden only until a script has run, so where none was it is kept. */
  #awaitsScript(element: Element): boolean {
    if (!this.#unrun) return false;
    const length = lengthOf(element);
    if (length < SHORTEST_CONTENT) return false;
    this.#wholeLength ??= lengthOf(this.#unrun);
    return length > this.#wholeLength * 0.6;
  }

  /** A fixed panel shows although its parent is parked, and so does what says that it is visible. */
  #addEscaped(parent: Element, kept: Child[], from: Element, presence: Look['presence'], within: Within): void {
    for (const inner of from.children) {
      if (typeof inner === 'string' || inner.traits & UNSEEN) continue;
      const look = presence === 'parked' ? this.#cascade.fullLookOf(inner) : this.#cascade.lookOf(inner);
      const escapes = presence === 'parked' ? look.isFixed : look.style('visibility') === 'visible';
      if (escapes && look.presence === 'shown') this.#addShown(parent, kept, inner, look, within);
      else if (look.presence !== 'gone') this.#addEscaped(parent, kept, inner, presence, within);
    }
  }

  #addShown(parent: Element, kept: Child[], element: Element, look: Look, within: Within): void {
    // In code, only the number of a line is set apart.
    const isBox = placeInFlow(element, within.childFlow ?? look.flow) && (!within.isCode || this.#last === '');
    const isBlock = (element.traits & BLOCK) !== 0;
    const before = isBlock ? '' : this.#last;
    const neighbour = kept.length > 0 ? kept[kept.length - 1] : undefined;
    const followsElement = typeof neighbour === 'object' && neighbour.text > 1 && within.spacing !== 'kept';
    element.parent = parent;
    element.apart =
      (followsElement && (isBox || this.#followsBox || (isStyled(neighbour) && isStyled(element)))) ||
      (isBox && WORD.test(before));
    if (isBlock || element.name === 'br') this.#last = '';
    this.#followsBox = false;
    this.fill(element, look, within);
    if (isBlock) this.#last = '';
    this.#followsBox ||= isBox;
    if (asksForScripts(element)) return;
    if (look.tableRole && (element.name === 'div' || element.name === 'span')) takeTableRole(element, look.tableRole);

    const emphasis =
      look.drawing && emphasisOf(look.drawing, before, () => (element.text < 100 ? textOf(element) : ''));
    if (emphasis && emphasis !== within.emphasis) spreadEmphasis(element, emphasis);
    if (emphasis === 'raised' || emphasis === 'lowered') element.apart = false;
    const remark = remarkOn(element);
    kept.push(element);
    if (remark && isBlock) appendToLastLine(element, remark);
    else if (remark) this.#addAside(parent, kept, remark);
    parent.count(element);
    parent.spoken ||= element.spoken;
    if (within.inControl) parent.icon ||= element.icon;
  }
}

/** Makes a block of an element that is styled as one, or the reverse. Tells whether it is a box beside its neighbours. */
function placeInFlow(element: Element, flow: Placement | undefined): boolean {
  if (flow === 'inline' && element.name === 'div') element.traits &= ~BLOCK;
  if (flow === undefined || flow === 'inline' || element.traits & BLOCK) return false;
  if (
    flow === 'box' ||
    element.traits & (LINK | FIELD | IMAGE | FOREIGN) ||
    element.name === 'button' ||
    !hasText(element)
  )
    return true;
  element.traits |= BLOCK;
  return false;
}

/** Margins are not followed, so two elements with classes of their own are taken to stand apart. */
function isStyled({ className, href, name }: Element): boolean {
  return className !== '' || href !== undefined || name === 'label' || name === 'time';
}

/** Sites hide a checkbox and draw their own in its label. */
function isTickOfLabel(element: Element, parent: Element): boolean {
  if (element.name !== 'input' || !/^(?:checkbox|radio)$/.test(element.keyword('type'))) return false;
  const isLabelAfter = (next: Child): boolean =>
    typeof next !== 'string' && next.previous === element && next.name === 'label';
  return parent.name === 'label' || (parent.children.length < 100 && parent.children.some(isLabelAfter));
}

/** A `<noscript>` may hold the whole content, which is read. One that only asks for scripts is not. */
function asksForScripts(element: Element): boolean {
  return element.name === 'noscript' && element.text < LONGEST_PLEA && /script|\bjs\b|browser/i.test(textOf(element));
}
