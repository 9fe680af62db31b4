// What the numbers in a page's addresses and text say of further pages, in whatever words its links have.
import { type Element, lineOf } from './element.ts';
import { BLOCK } from './tags.ts';

/** Not `per_page` or `pageSize`. */
const PAGE_NUMBER =
  /(?<=[?&](?:pg|(?:current_?)?paged?|page(?:_|%5B|\[)?(?:no|nr|num|number|index)(?:%5D|\])?|seite|pagina)=|\/page[/-]?)\d+/i;
const OF = /\b(?:of|von|sur|de|di|van)\b/;
/** As in "Page 1 of 3" and "1–10 of 30". */
const COUNT = new RegExp(
  String.raw`(?:\b(?:page|seite|p[aá]gina) |\d ?(?:[-–]|to|bis|à|a) ?)(\d[\d,.]*) ${OF.source} (\d(?:[\d,.]*\d)?)`,
  'i',
);
const LONGEST_COUNT = 200;

/** Among the links to other pages of the list at `address`: those to the very next, and whether any is to a later one. */
export function laterPages<Link extends { url: URL | undefined }>(
  links: Link[],
  address: URL,
): { next: Link[]; hasAny: boolean } {
  const listOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/page[/-]?\d+\/?$|\/$/i, '');
  const numberOf = (url: URL | undefined): number => Number(PAGE_NUMBER.exec(url?.href ?? '')?.[0]);
  const own = links.filter(({ url }) => url && listOf(url) === listOf(address));
  const stated = numberOf(address);
  const current = Number.isNaN(stated) ? 1 : stated;
  // An address without a number is page 0 on some sites.
  const mayBeZero = Number.isNaN(stated) && own.some(({ url }) => numberOf(url) === 1);
  return {
    next: mayBeZero ? [] : own.filter(({ url }) => numberOf(url) === current + 1),
    hasAny: own.some(({ url }) => numberOf(url) > current),
  };
}

/** Whether a line says that the page shows only some of all there are. */
export function countsMore(element: Element, line = element): boolean {
  const block = element.traits & BLOCK ? element : line;
  return element.children.some((child) => {
    if (typeof child !== 'string') return countsMore(child, block);
    if (block.ownText > LONGEST_COUNT || !OF.test(child)) return false;
    const [, shown = '', all = ''] = COUNT.exec(block.text > block.ownText ? child : lineOf(block)) ?? [];
    return Number(shown.replace(/\D/g, '')) < Number(all.replace(/\D/g, ''));
  });
}
