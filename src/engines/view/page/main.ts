import type { Pass } from '../closed-roots.ts';
import type { Form, Outline, Scope, Serialised } from '../outline.ts';
import { deepParent } from './deep.ts';
import { hasSuspects } from './embedded.ts';
import { noticesShown } from './notices.ts';
import { documentId, forgetRemoved, idOf } from './registry.ts';
import { serialise } from './serialise.ts';
import { htmlTour, outlineTour } from './tour.ts';
import { Walk } from './walk.ts';

export * from './aiming.ts';
export * from './attaching.ts';
export * from './by-hand.ts';
export { adoptRoot } from './deep.ts';
export { ownerIdOf, takeSuspects } from './embedded.ts';
export * from './entering.ts';
export * from './picturing.ts';
export { settingsOf } from './setting.ts';
export { foreignSheets, styleRules } from './sheets.ts';
export { bringBack } from './swept-refs.ts';

const tours = { outline: outlineTour(), html: htmlTour() };
let lastWalk: Walk | undefined;

function root(): Element | null {
  return document.body ?? document.documentElement;
}

export function outline(scope: Scope = 'drawn'): Pass<Outline> {
  if (scope !== 'again') tours.outline = outlineTour();
  const { walk, ...unread } = tours.outline.read((survey) => {
    const start = root();
    const walk = new Walk(survey);
    if (start) walk.visit(start);
    return { walk };
  }, scope !== 'drawn');
  lastWalk = walk;
  forgetRemoved();
  const rows = tours.outline.rows.map((row) => ({
    start: walk.starts.get(row) ?? 0,
    length: walk.starts.has(row) ? row.length : 0,
  }));
  return {
    document: documentId,
    title: document.title,
    items: walk.items,
    notices: noticesShown(),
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

/** The id of the element around a piece of text in the last outline. */
export function idOfText(place: number): number | undefined {
  const source = lastWalk?.sources[place];
  const element = source && deepParent(source);
  return element ? idOf(element) : undefined;
}

export function rootClasses(): string {
  return document.documentElement.className;
}
