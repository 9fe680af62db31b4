import { dropClutter } from './clutter.ts';
import { closest, contains, type Element, findAll, total, totalBefore } from './element.ts';
import { findInsets } from './insets.ts';
import type { Claim, Metadata } from './metadata.ts';
import { dropAll, type PruneAction, prune } from './prune.ts';
import type { Regions } from './regions.ts';
import { findSubject, isParagraph, type Subject, weightOf } from './subject.ts';
import { BLOCK, CORE, HEADING, LINK, LIST, PREFORMATTED, TABLE } from './tags.ts';
import { holdsValues, isValues } from './values.ts';

/** More prose than this between an article's headline and its body is no byline, but its opening. */
const LONGEST_BYLINE = 250;
const SHORTEST_BODY = 100;
/** The share of the page that a body needs to stand for it. */
const BODY_SHARE: Partial<Record<Claim, number>> = { firm: 0.65, weak: 0.7 };
/** This scales that share for a body that is in its place or vouched for, and again for a long one vouched for. */
const SIGN = 0.5;
const LONG_BODY = 1000;
/** The share of the text that makes a `<main>`, or else a box around the headline, the main part of the page. */
const MAIN_SHARE = { marked: 0.3, headed: 0.75 };
/** With a larger share of the text than this, boxes of links are the listing that a page is about. */
const MOST_OFFERS = 0.4;
const FEWEST_LINK_CHARACTERS = 60;
/** What a character of a label, and a character of a link on top of that, costs a body; one of prose earns 1. */
const COST = { label: 0.6, link: 1 };
const LONGEST_CAPTION = 400;
const MENU = { links: 4, label: 25 };

type Found = { parts: Element[]; isArticle: boolean };

/**
 * The content of a published page: all that is not clutter, or an article's body of prose where that is most of it.
 * The opening, the subject's passages, insets, tables and other values stay with a body.
 */
export function findPublished(root: Element, regions: Regions, metadata: Metadata): Found {
  const subject = findSubject(root, metadata);
  // An `<article>` with the headline and most of the prose is a claim too.
  const article = metadata.claim === 'none' && subject.headline && closest(subject.headline, 'article');
  const claim = article && article.prose > root.prose / 2 ? 'weak' : metadata.claim;
  const insets = findInsets(root, regions, subject.headline);
  dropClutter(root, regions, claim, subject, insets);
  // An inset goes with the clutter that it lies in.
  const kept = new Set([...subject.passages, ...(insets.size > 0 ? findAll(root, (box) => insets.has(box)) : [])]);
  const main = findMain(root, subject.headline, kept);
  if (metadata.isProduct) dropOffers(main);
  const headline = contains(main, subject.headline) ? subject.headline : undefined;
  const start = totalBefore(headline ?? main, 'prose');
  const body = findBody(main, start, claim, subject);
  if (!body) dropMenus(main, headline);
  if (!body) return { parts: [main], isArticle: false };
  const keepsOpening = totalBefore(body, 'prose') - start > LONGEST_BYLINE;
  trimBody(body, regions, insets);
  if (body === main) return { parts: [body], isArticle: true };
  let isOpening = keepsOpening && !headline;
  const parts = findAll(main, (element) => {
    if (element === headline || element === body) isOpening = keepsOpening && element === headline;
    if (contains(element, body)) return element === body;
    return isOpening || kept.has(element) || isValues(element);
  });
  return { parts, isArticle: true };
}

function findMain(root: Element, headline: Element | undefined, kept: Set<Element>): Element {
  const candidates = findAll(root, ({ name, holds }) => name === 'main' || !(holds & CORE));
  const marked = candidates.find(({ name, text }) => name === 'main' && text > root.text * MAIN_SHARE.marked) ?? root;
  let main = headline && contains(marked, headline) ? headline : marked;
  while (main.parent && main.text < marked.text * MAIN_SHARE.headed) main = main.parent;
  for (const part of kept) while (main.parent && !contains(main, part)) main = main.parent;
  return main;
}

/** On a product's page, boxes of links advertise other products. */
function dropOffers(main: Element): void {
  const hasLinks = ({ linkText }: Element): boolean => linkText > FEWEST_LINK_CHARACTERS;
  const isOffers = ({ traits, holds, text, linkText }: Element): boolean =>
    (traits & BLOCK) !== 0 && !(holds & CORE) && linkText > text * 0.6;
  const offers = findAll(main, (box) => !hasLinks(box) || isOffers(box)).filter(hasLinks);
  if (total(offers, 'text') < main.text * MOST_OFFERS) dropAll(main, new Set(offers));
}

/** The body of prose, if there is one that can stand for the page. */
function findBody(main: Element, start: number, claim: Claim, { passages }: Subject): Element | undefined {
  const share = BODY_SHARE[claim];
  if (!share) return undefined;
  const body = unwrap(bestBody(main, start));
  const lead = totalBefore(body, 'prose') - start;
  if (body.prose < SHORTEST_BODY || lead + body.prose <= 0) return undefined;
  const isVouched = passages.some((passage) => contains(body, passage) || contains(passage, body));
  const signs = [isVouched || (claim === 'firm' && lead < LONGEST_BYLINE), isVouched && body.prose > LONG_BODY];
  return weightOf(body) >= weightOf(main) * share * SIGN ** signs.filter(Boolean).length ? body : undefined;
}

/** The element with the most prose and the least else. The first `start` characters of prose lie above the headline. */
function bestBody(main: Element, start: number): Element {
  let best = { element: main, score: Number.NEGATIVE_INFINITY };
  const visit = (element: Element, proseBefore: number): void => {
    let before = proseBefore;
    for (const child of element.children) {
      if (typeof child === 'string' || child.prose === 0) continue;
      visit(child, before);
      before += child.prose;
    }
    const other = element.text - element.prose;
    const below = element.prose - Math.min(element.prose, Math.max(0, start - proseBefore));
    const score = below - COST.label * other - COST.link * Math.min(element.linkText, other);
    const isContainer = element.traits & BLOCK && (element.name !== 'p' || element.holds & BLOCK);
    if (isContainer && score > best.score) best = { element, score };
  };
  visit(main, totalBefore(main, 'prose'));
  return best.element;
}

/** Goes into the child that has nearly all the prose, which leaves a wrapper's stray line behind. */
function unwrap(body: Element): Element {
  for (const child of body.children) {
    if (typeof child === 'string' || child.prose < body.prose * 0.93 || child.prose === 0) continue;
    const isPartOfText = child.traits & (LIST | TABLE) || child.name === 'blockquote';
    if (!isPartOfText && (child.holds & BLOCK || child.name === 'div')) return unwrap(child);
  }
  return body;
}

/** Takes from a body of prose what interrupts it: captions, galleries and lists of links that are no insets. */
function trimBody(body: Element, regions: Regions, insets: Set<Element>): void {
  const isRunningText = body.prose > body.text / 2;
  const longestCaption = LONGEST_CAPTION + body.prose / 3;
  prune(body, (element): PruneAction => {
    const isCaption = element.text > 0 && element.prose < longestCaption && regions.of(element) === 'caption';
    if (isCaption && !holdsValues(element)) return 'drop';
    if (insets.has(element) || !((element.traits | element.holds) & BLOCK)) return 'keep';
    if (element.traits & (TABLE | HEADING | PREFORMATTED) || element.name === 'li') return 'keep';
    const isLinks = element.prose === 0 && element.linkText > element.text * 0.85 && !(element.holds & TABLE);
    return isRunningText && isLinks && findAll(element, (inner) => insets.has(inner)).length === 0 ? 'drop' : 'enter';
  });
}

/** Boxes of nothing but short links, above the headline and all the prose, are menus that have no telling name. */
function dropMenus(main: Element, headline: Element | undefined): void {
  const menus = new Set<Element>();
  let hasBegun = main.prose < SHORTEST_BODY;
  findAll(main, (box) => {
    hasBegun ||= (box === headline && box.linkText === 0) || (box.prose > 0 && isParagraph(box));
    if (hasBegun || box.text === 0) return true;
    if (!(box.traits & BLOCK) || box.linkText < box.text * 0.9 || box.holds & CORE) return false;
    const links = findAll(box, ({ traits }) => (traits & LINK) !== 0).length;
    if (links >= MENU.links && box.text / links < MENU.label) menus.add(box);
    return true;
  });
  dropAll(main, menus);
}
