import type { PageSignals, ReadMode } from '../document.ts';
import { type Element, findAll, lineOf, textOf, total } from './element.ts';
import { isShown, listed, type Metadata } from './metadata.ts';
import { PAGED_ADDRESS } from './next-page.ts';
import { dropAll } from './prune.ts';
import { findPublished } from './publication.ts';
import { Regions } from './regions.ts';
import { BLOCK, CORE } from './tags.ts';
import type { Page } from './tree.ts';
import { isValues } from './values.ts';

/** So much prose makes a text for reading out of a page that does not describe itself. */
const LONG_TEXT = 4000;
const SHORT_TEXT = 400;

const CONTENT = new Set(['main', 'article', 'section', 'form', 'table', 'li', 'dl', 'details']);
const LANDMARKS = new Set(['nav', 'header', 'footer']);
/** A whole name, because `card-footer` and `menu-item` are content. */
const BOILERPLATE_NAME =
  /^(?:site|page|main|global|top|side|app)?[-_]?(?:nav|navbar|navigation|menu|header|footer|bar|breadcrumbs?|masthead)$/i;
const NOTICE = /alert|status|flash|notice|error|warning/i;
/** A menu is mostly links. With more text than this besides them, it has something to say. */
const MOST_MENU_TEXT = 200;

const NEXT =
  /^\W*(?:next|older|(?:load |show )?more|weiter|nächste|suivant|siguiente|próxim|successiv|volgende|далее|次|下一|다음)|^[›»>→]$/i;
const LONGEST_LABEL = 30;

export interface MainContent {
  parts: Element[];
  /** Some visible text was left out. */
  pruned: boolean;
  /** The page was taken for an article, and its body of prose was found. */
  isArticle: boolean;
}

/** Chooses what to show of a page, and may take the rest out of its tree. */
export function selectContent(page: Page, mode: ReadMode, metadata: Metadata, signals: PageSignals): MainContent {
  const { root } = page;
  if (mode === 'full') return { parts: [root], pruned: false, isArticle: false };
  const whole = root.text;
  const regions = new Regions();
  const claim = mode === 'article' ? 'firm' : metadata.claim;
  const isPublished = mode === 'article' || looksPublished(root, metadata, signals);
  if (!isPublished) dropBoilerplate(page, regions);
  const { parts, isArticle } = isPublished
    ? findPublished(root, regions, { ...metadata, claim })
    : { parts: [root], isArticle: false };
  const pruned = total(parts, 'text') < whole;
  return { parts: pruned ? [...parts, ...lostPageLinks(page, parts)] : parts, pruned, isArticle };
}

/**
 * A page with a way to sign out belongs to an application, where any word may be the value that is wanted. A ticket
 * has a date too, so a subscriber's article must also describe itself to search engines, and be of some length.
 */
function looksPublished(
  root: Element,
  { published, claim }: Metadata,
  { signOutLink, signInLink }: PageSignals,
): boolean {
  if (signOutLink) return claim === 'firm' && published && root.prose > SHORT_TEXT;
  if (claim === 'firm') return true;
  if (root.prose === 0) return false;
  if (published || root.prose > LONG_TEXT) return true;
  if (root.prose < SHORT_TEXT) return false;
  return signInLink || findAll(root, ({ name, prose }) => name === 'article' && prose > root.prose / 2).length > 0;
}

/**
 * Takes only the boilerplate from an application's page: its banner, menus and footer. Whatever is inside the
 * content stays, and so does any boilerplate that holds values, a notice or the way to the next page.
 */
function dropBoilerplate(page: Page, regions: Regions): void {
  const { root } = page;
  // A menu beside the main content is the site's, however little that content is.
  const aroundMain = new Set(listed(page, 'main').flatMap((main) => (main.text > 0 ? [main.parent] : [])));
  const isSitesMenu = ({ name, parent }: Element): boolean => name === 'nav' && aroundMain.has(parent);
  const dropped = new Set<Element>();
  findAll(root, (element) => {
    if (CONTENT.has(element.name) || !((element.traits | element.holds) & BLOCK)) return true;
    if (regions.of(element) === 'pager') return true;
    if (!(isSitesMenu(element) || isBoilerplate(element, root)) || matters(element, regions)) return false;
    dropped.add(element);
    return true;
  });
  if (total([...dropped], 'text') < root.text) dropAll(root, dropped);
}

function isBoilerplate(element: Element, root: Element): boolean {
  const { name, text, linkText, parent = root } = element;
  if (name === 'nav') return parent.text > root.text / 2 || parent.linkText > parent.text * 0.7;
  const isNamed = LANDMARKS.has(name) || BOILERPLATE_NAME.test(element.kind) || BOILERPLATE_NAME.test(element.id);
  // The header or footer of one card among many is a small part of a small parent.
  if (!isNamed || parent.text <= root.text / 2 || text - linkText > MOST_MENU_TEXT) return false;
  if (!/footer/i.test(name + element.kind + element.id)) return linkText > text / 2;
  // A document has a footer too. The site's has a copyright line, or next to no words besides its links.
  return linkText > text * 0.8 || /©|copyright|all rights reserved/i.test(textOf(element));
}

function matters(box: Element, regions: Regions): boolean {
  if (box.holds & CORE || box.text - box.linkText > MOST_MENU_TEXT) return true;
  const isNotice = (element: Element): boolean =>
    element.text > 0 && NOTICE.test(`${element.get('role')} ${element.className}`);
  const isWanted = (inner: Element): boolean =>
    regions.of(inner) === 'pager' || isNextLink(inner) || isNotice(inner) || isValues(inner);
  return findAll(box, isWanted).length > 0;
}

/** Whether an element is a link that says "next". */
function isNextLink(link: Element): boolean {
  if (link.href === undefined || link.text > LONGEST_LABEL) return false;
  return link.keyword('rel') === 'next' || NEXT.test(lineOf(link) || link.get('aria-label') || link.spoken);
}

/** The links to further pages of the same list or text that are not among `parts`: "next", or else the numbers. */
function lostPageLinks(page: Page, parts: Element[]): Element[] {
  const paged = listed(page, 'a').filter(
    (link) => link.text < LONGEST_LABEL && isShown(link) && PAGED_ADDRESS.test(link.href ?? ''),
  );
  const next = paged.filter(isNextLink);
  const wanted = new Set(next.length > 0 ? next : paged.filter((link) => /^\d+$/.test(lineOf(link))));
  if (wanted.size === 0) return [];
  const kept = new Set(parts.flatMap((part) => findAll(part, (inner) => wanted.has(inner))).map(({ href }) => href));
  return [...wanted].filter(({ href }) => !kept.has(href) && kept.add(href));
}
