import { addsToWords, givenName, iconWord, isPainted, nameInSet } from '../../meaning/icons.ts';
import { gaugeOf, LONGEST_REMARKED, mayRemarkOnTag, settingOf, statesOf, wholeValueOf } from '../../meaning/remarks.ts';
import type { Cascade } from '../css/cascade.ts';
import { asideOf, type Element, findAll, textOf } from './element.ts';
import { ASIDE, BLOCK, CELL, FIELD, LINK, VOID } from './tags.ts';
import { hasText, shownText } from './text.ts';

/** Whether an element has no content that could say anything: it is empty, or a drawing without text. */
export function isWordless(element: Element): boolean {
  const { name, traits, children } = element;
  if (name === 'svg')
    return findAll(element, (inner) => inner.name === 'text' || inner.name === 'foreignobject').length === 0;
  if (
    traits & (CELL | FIELD | LINK) ||
    (traits & VOID && (name !== 'img' || element.get('alt') || element.get('title')))
  )
    return false;
  return children.length === 0 || (children.length === 1 && typeof children[0] === 'string' && !hasText(element));
}

/** The word for an element that `isWordless`, if it is an icon. */
export function iconOf(element: Element, glyph: string | undefined, fillsCell: boolean, cascade: Cascade): string {
  if (element.className === '' && !element.attributes && element.name !== 'svg') return '';
  return iconWord({
    parts: partsOf(element),
    title: titleOf(element),
    glyph:
      glyph ??
      (element.name === 'svg' ? undefined : shownText(textOf(element), 'collapsed', false).trim() || undefined),
    fillsCell,
    isPainted: () => isPainted(cascade.fullLookOf(element).style),
  });
}

/** What a person learns of a shown element besides its text, in brackets. */
export function remarkOn(element: Element): string | undefined {
  const { name, parent, text } = element;
  if (!element.mayRemark && name !== 'summary' && !mayRemarkOnTag(element)) return undefined;
  const isTool = text === 0 && (name === 'a' || name === 'button' || name === 'li');
  // That a nameless tool is greyed out says nothing to a reader. That a switch is on does.
  const states =
    text > LONGEST_REMARKED && name !== 'fieldset'
      ? []
      : statesOf(element).filter((state) => !isTool || /checked|pressed/.test(state));
  const setting = settingOf(element);
  if (setting) states.unshift(setting);
  if (states.length > 0 && text === 0 && element.has('role') && givenName(element))
    states[0] = `${givenName(element)}: ${states[0]}`;
  if (name === 'summary' && !parent?.has('open')) states.push('collapsed');
  const whole = text <= LONGEST_REMARKED ? wholeValueOf(element, () => textOf(element)) : undefined;
  const gauge = gaugeOf(element);
  if (gauge && !textOf(element).includes(gauge)) states.unshift(gauge);
  if (whole) states.unshift(whole);
  return states.length > 0 ? ` (${states.join(', ')}) ` : undefined;
}

/** Puts words at the end of a block's last line, which for a row is in its last cell. */
export function appendToLastLine(block: Element, words: string): void {
  const last = block.children.findLast((child) => child !== ' ');
  block.holds |= ASIDE;
  if (typeof last === 'object' && last.traits & BLOCK) appendToLastLine(last, words);
  else block.append(asideOf(block, words));
}

function partsOf(icon: Element): Element[] {
  return [icon, ...findAll(icon, ({ name }) => name === 'use')];
}

function titleOf(icon: Element): string {
  const [title] = findAll(icon, ({ name }) => name === 'title');
  return title ? shownText(textOf(title), 'collapsed', false) : '';
}

/** What an icon would call the link or button that it is in. */
export function nameOfIcon(icon: Element): string {
  return titleOf(icon) || (partsOf(icon).map(nameInSet).find(Boolean) ?? '');
}

/** Takes the words of the icons that only decorate out of an element that has turned out to have text. */
export function dropDecoration({ children }: Element): void {
  for (const [at, child] of children.entries()) {
    if (typeof child === 'string' || child.icon === '' || child.text > 0 || child.children.length !== 1) continue;
    const before = children[at - 1] === ' ' ? children[at - 2] : children[at - 1];
    if (addsToWords(child, child.icon, typeof before === 'object' ? textOf(before) : (before ?? ''))) continue;
    child.children = child.children.filter((inner) => typeof inner === 'string' || !(inner.traits & ASIDE));
  }
}
