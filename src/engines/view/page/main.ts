import type { Point } from '../../chromium/frame.ts';
import type { Pass } from '../closed-roots.ts';
import type { ElementAddress, Form, Obstacle, Outline, Scope, Serialised, Traits } from '../outline.ts';
import { isChecked } from './controls.ts';
import { type Drawn, listDrawn } from './cover.ts';
import { deepActiveElement, deepClosest, deepParent } from './deep.ts';
import { attachFiles, beginTyping, chooseOptions, enterPassword, listOptions } from './editing.ts';
import { hasSuspects, ownerById } from './embedded.ts';
import { empty } from './paste.ts';
import { aimAt, aimInto, expectPress, painted } from './pointer.ts';
import { destinationOf, documentId, elementAt, forgetRemoved, idOf } from './registry.ts';
import { isInMovingList } from './row-places.ts';
import { type Direction, scrollPane } from './scrolling.ts';
import { serialise } from './serialise.ts';
import { htmlTour, outlineTour } from './tour.ts';
import { Walk } from './walk.ts';

export { cover, isCovered, uncover } from './cover.ts';
export { adoptRoot } from './deep.ts';
export { attachFiles, focusedField } from './editing.ts';
export { ownerIdOf, takeSuspects } from './embedded.ts';
export { pressMissed } from './pointer.ts';
export { foreignSheets, styleRules } from './sheets.ts';
export { bringBack } from './swept-refs.ts';

/** What the pointer is aimed for. Only a press needs the element to be enabled. */
export type AimPurpose = 'press' | 'point';

const COMMAND =
  'a[href], button, [role=button], [role=link], input:is([type=submit], [type=button], [type=image], [type=reset], [type=checkbox], [type=radio], [type=file])';
const OPENER = '[role=combobox], [aria-haspopup], [aria-expanded]';
const STALE: Obstacle = { problem: 'stale' };
const HIDDEN: Obstacle = { problem: 'hidden' };
const tours = { outline: outlineTour(), html: htmlTour() };
let lastWalk: Walk | undefined;

/** Makes a function of an element callable with its address. */
function addressed<Rest extends unknown[], Result>(
  work: (element: Element, ...rest: Rest) => Result,
): (address: ElementAddress, ...rest: Rest) => Result | Obstacle {
  return (address, ...rest) => {
    const element = elementAt(address);
    return element ? work(element, ...rest) : STALE;
  };
}

function root(): Element | null {
  return document.body ?? document.documentElement;
}

export function outline(scope: Scope = 'drawn'): Pass<Outline> {
  forgetRemoved();
  if (scope !== 'again') tours.outline = outlineTour();
  const { walk, ...unread } = tours.outline.read((survey) => {
    const start = root();
    const walk = new Walk(survey);
    if (start) walk.visit(start);
    return { walk };
  }, scope !== 'drawn');
  lastWalk = walk;
  const rows = tours.outline.rows.map((row) => ({
    start: walk.starts.get(row) ?? 0,
    length: walk.starts.has(row) ? row.length : 0,
  }));
  return {
    document: documentId,
    title: document.title,
    items: walk.items,
    rows,
    ...unread,
    hasSuspects: hasSuspects(),
  };
}

export function html(scope: Scope): Pass<Serialised> {
  if (scope !== 'again') tours.html = htmlTour();
  const body = tours.html.read((survey) => {
    const start = root();
    return { parts: start ? serialise(start, survey) : [] };
  }, true);
  // What the page says of itself decides how it is pruned.
  const described = document.querySelectorAll(
    'meta:is([name], [property], [itemprop]), script[type="application/ld+json"]',
  );
  const htmlOf = ({ localName, outerHTML, textContent }: Element): string =>
    localName === 'meta'
      ? outerHTML
      : `<script type="application/ld+json">${textContent.replaceAll('<', '\\u003c')}</script>`;
  const head = Array.from(described, htmlOf).join('');
  return { title: document.title, head, ...body, hasSuspects: hasSuspects() };
}

export const loadMore = (form: Form) => tours[form].loadMore();
export const nextList = (form: Form) => tours[form].nextList();
export const advance = (form: Form, isRested: boolean, mostRows: number) => tours[form].advance(isRested, mostRows);
export const goBack = (form: Form, isAwaited: boolean) => tours[form].goBack(isAwaited);
export const showRow = (place: number) => tours.outline.show(place);

export function drawn(): Pass<Drawn> {
  return { ...listDrawn(), hasSuspects: hasSuspects() };
}

/** The id of the element around a piece of text in the last outline. */
export function idOfText(place: number): number | undefined {
  const source = lastWalk?.sources[place];
  const element = source && deepParent(source);
  return element ? idOf(element) : undefined;
}

/** The id of the focused element, unless the focus is in a frame or nowhere. */
export function idOfFocused(): number | undefined {
  const element = deepActiveElement() as HTMLElement | null;
  const isNowhere = !document.hasFocus() || (element === document.body && !element?.isContentEditable);
  return !element || isNowhere || element.matches('iframe, frame') ? undefined : idOf(element);
}

export const inspect = addressed((element): Traits => {
  const link = deepClosest(element, (each) => destinationOf(each) !== undefined);
  return {
    href: link ? URL.parse(destinationOf(link) ?? '', link.baseURI)?.href : undefined,
    checked: isChecked(element),
    options: listOptions(element),
    isRadio: element.matches('[type=radio], [role=radio]'),
    isFileInput: element.matches('input[type=file]'),
    isTextInput: element.matches('input:not([readonly])'),
    isCommand: element.matches(COMMAND) && !element.matches(OPENER),
  };
});

export const aim = addressed((element, purpose: AimPurpose) => {
  // Aiming would scroll it again.
  if (isInMovingList(element)) return HIDDEN;
  const point = aimAt(element, purpose === 'press');
  if (purpose === 'press' && !('problem' in point)) expectPress(element);
  return point;
});

export async function aimThrough(ownerId: number, inner: Point, purpose: AimPurpose): Promise<Point | Obstacle> {
  const owner = ownerById(ownerId);
  if (!owner) return STALE;
  const point = await aimInto(owner, inner);
  if (purpose === 'press' && !('problem' in point)) expectPress(owner);
  return point;
}

/** A field may lie under its own placeholder or icon. Only a layer over the page keeps a person from it. */
function overlayOver(element: Element): Obstacle | undefined {
  const point = aimAt(element, false);
  return 'problem' in point && point.problem === 'covered' && point.isOverlay ? point : undefined;
}

export const type = addressed((element, text: string) => overlayOver(element) ?? beginTyping(element, text));
export const typePassword = addressed(
  (element, checkedOrigin: string, password: string) =>
    overlayOver(element) ?? enterPassword(element, checkedOrigin, password),
);
export const emptyField = addressed((field) => (field instanceof HTMLInputElement ? empty(field) : undefined));
export const choose = addressed((element, places: number[]) => overlayOver(element) ?? chooseOptions(element, places));
export const attach = addressed(attachFiles);

export const focus = addressed((element): Obstacle | undefined => {
  const overlay = overlayOver(element);
  if (overlay) return overlay;
  (element as HTMLElement).focus();
  return deepClosest(deepActiveElement(), (each) => each === element) ? undefined : { problem: 'unsuitable' };
});

/** Dragging selected text would carry a part of a secret into a field, where it is no longer recognised. */
export function clearSelection(): void {
  getSelection()?.removeAllRanges();
}

/** A page learns of scrolling, and asks for more rows, only when it is next drawn. */
export async function scrollPage(direction: Direction, inside?: Element): Promise<boolean> {
  const moved = scrollPane(direction, inside);
  await painted();
  return moved;
}

export const scrollAround = addressed((element, direction: Direction) => scrollPage(direction, element));

export const scrollTo = addressed((element) => {
  element.scrollIntoView({ block: 'center', behavior: 'instant' });
  return painted();
});

export function rootClasses(): string {
  return document.documentElement.className;
}
