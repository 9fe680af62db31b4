import { type Element, findAll, lineOf } from './element.ts';
import { isShown, listed } from './metadata.ts';
import type { Page } from './tree.ts';

const PAGED_ADDRESS = /[?&](?:p|pg|\w{0,9}page\w{0,4}|start|offset|skip|from|cursor|after|before)=|\/page[/-]?\d/i;
const NEXT =
  /^\W*(?:next|older|(?:load |show )?more|weiter|nächste|suivant|siguiente|próxim|successiv|volgende|далее|次|下一|다음)|^[›»>→]$/i;
const LONGEST_LABEL = 30;

/** Whether an element is a link that says "next". */
export function isNextLink(link: Element): boolean {
  if (link.href === undefined || link.text > LONGEST_LABEL) return false;
  return link.keyword('rel') === 'next' || NEXT.test(lineOf(link) || link.get('aria-label') || link.spoken);
}

/** The links to further pages of the same list or text that are not among `parts`: "next", or else the numbers. */
export function lostPageLinks(page: Page, parts: Element[]): Element[] {
  const paged = listed(page, 'a').filter(
    (link) => link.text < LONGEST_LABEL && isShown(link) && PAGED_ADDRESS.test(link.href ?? ''),
  );
  const next = paged.filter(isNextLink);
  const wanted = new Set(next.length > 0 ? next : paged.filter((link) => /^\d+$/.test(lineOf(link))));
  if (wanted.size === 0) return [];
  const kept = new Set(parts.flatMap((part) => findAll(part, (inner) => wanted.has(inner))).map(({ href }) => href));
  return [...wanted].filter(({ href }) => !kept.has(href) && kept.add(href));
}
