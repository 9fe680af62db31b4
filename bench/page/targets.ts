import type { Point } from '../../src/engines/chromium/frame.ts';
import type { Item } from '../../src/engines/view/outline.ts';
import { outline } from '../../src/engines/view/page/main.ts';
import { documentId, elementAt } from '../../src/engines/view/page/registry.ts';

const FIELDS = 'input, select, textarea';
const SHARES = [0.5, 0.2, 0.8];

function all(): Element[] {
  return [...document.body.querySelectorAll('*')];
}

/** Where a click lands on the element itself, after scrolling to it. Elements are known by their place in the page. */
export function pointOn(place: number): Point | undefined {
  const element = all()[place];
  element?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const points = [...(element?.getClientRects() ?? [])].flatMap(({ x, y, width, height }) =>
    SHARES.flatMap((down) => SHARES.map((along) => ({ x: x + width * along, y: y + height * down }))),
  );
  const hitAt = ({ x, y }: Point): Element | null => document.elementFromPoint(x, y);
  return points.find((point) => hitAt(point) === element) ?? points.find((point) => element?.contains(hitAt(point)));
}

/** Everything that a person could take for a thing to click: what has text of its own, and what has nothing in it. */
export function spots(): number[] {
  const hasText = ({ childNodes }: Element): boolean =>
    [...childNodes].some((node) => node instanceof Text && node.data.trim() !== '');
  return all().flatMap((element, place) =>
    (!element.firstElementChild || hasText(element) || element.matches(FIELDS)) && pointOn(place) ? [place] : [],
  );
}

/** All that a click could change. */
export function state(): string {
  const fields = Array.from(document.querySelectorAll<HTMLInputElement>(FIELDS), (field) =>
    [field.value, field.checked, field === document.activeElement].join(),
  );
  return [location.href, document.body.outerHTML, ...fields].join('\n');
}

export function tagAt(place: number): string {
  const element = all()[place];
  return `${element?.localName}.${element?.classList[0] ?? ''}`;
}

/** Whether two elements stand side by side as two of a kind. */
export function areTwins(...places: [number, number]): boolean {
  const [one, other] = places.map((place) => all()[place]);
  return one?.parentElement === other?.parentElement && tagAt(places[0]) === tagAt(places[1]);
}

export function isPartOf(...places: [number, number]): boolean {
  const [one, other] = places.map((place) => all()[place] ?? null) as [Element, Element];
  return one.contains(other) || other.contains(one);
}

/** The snapshot's items, and the place of each control's element by its id. */
export function snapshot(): { items: Item[]; places: Record<number, number> } {
  const { items } = outline();
  const elements = all();
  const ids = items.flatMap((item) => (typeof item === 'object' && 'role' in item ? [item.id] : []));
  const placeOf = (id: number): number => elements.indexOf(elementAt({ document: documentId, id }) as Element);
  return { items, places: Object.fromEntries(ids.map((id) => [id, placeOf(id)])) };
}
