import { dropCarousels, dropClutter } from './clutter.ts';
import { type Child, contains, type Element, findAll, lineOf, total, totalBefore } from './element.ts';
import type { Claim } from './metadata.ts';
import { priceTags } from './prices.ts';
import { dropAll, type PruneAction, prune } from './prune.ts';
import type { Regions } from './regions.ts';
import { BLOCK, CORE, FIELD, HEADING, IMAGE, LIST, PREFORMATTED, TABLE } from './tags.ts';
import { holdsValues, isValues } from './values.ts';

const LONGEST_LEAD = 1000;
const MOST_HEADLINES = 5;
const FEWEST_ENTRIES = 8;
const FEWEST_SIBLINGS = 4;
const SHORTEST_BODY = 100;
/** The share of the text that a body needs to stand for the page. One that calls itself an article needs little. */
const BODY_SHARE = { firm: 0.1, weak: 0.3, none: 0.5 };
/** A `<main>` with a smaller share of the text is misplaced. */
const MAIN_SHARE = 0.3;
/** What a character of a label, and a character of a link on top of that, costs a body; one of prose earns 1. */
const COST = { label: 0.6, link: 1 };

const LONGEST_CAPTION = 400;
const LONGEST_ADVERT_LABEL = 20;
const ADVERT_LABEL = /^\W*(?:ad|advert(?:isement)?|sponsored|anzeige|werbung|publici(?:dade?|té)|реклама)\W*$/i;

/**
 * The content of a published page: its body of prose where it has one, and else all that is not clutter, as on a
 * listing or a product's page. Tables and other values beside the body stay with it, and so does `price`.
 */
export function findPublished(
  root: Element,
  regions: Regions,
  claim: Claim,
  price?: Element,
): { parts: Element[]; isArticle: boolean } {
  const isArticle = claim !== 'none';
  dropClutter(root, regions, isArticle, price);
  const main = findMain(root);
  if (claim !== 'firm') dropCarousels(main);
  const text = withPeers(unwrap(bestBody(main)), main);
  const body = claim === 'firm' ? text : withSiblings(text, main);
  if (!standsForPage(body, main, claim)) return { parts: [main], isArticle: false };
  // In a shop, the description is no more the content than the offers around it.
  if (!isArticle && priceTags(main).length > priceTags(body).length) return { parts: [main], isArticle: false };
  trimBody(body, regions, isArticle);
  if (body === main) return { parts: [body], isArticle };
  const goesWithBody = (element: Element): boolean =>
    isValues(element) || (!isArticle && (element.name === 'h1' || isListing(element)));
  const parts = findAll(main, (element) => element === body || (goesWithBody(element) && !contains(element, body)));
  return { parts, isArticle };
}

function standsForPage(body: Element, main: Element, claim: Claim): boolean {
  // Links are left out of the count: they are menus that had no telling name, or a listing, which is kept anyway.
  const share = body.prose / (main.text - 0.8 * Math.min(main.linkText, main.text - main.prose));
  if (body.prose < SHORTEST_BODY || share < BODY_SHARE[claim]) return false;
  if (share >= BODY_SHARE.none) return true;
  // An article follows its headline. Prose far below it is a note under a listing, or one section of many.
  const headlines = findAll(main, ({ name, holds }) => name === 'h1' || !(holds & CORE)).filter(
    ({ name }) => name === 'h1',
  );
  const start = totalBefore(body, 'text');
  const headline = headlines
    .slice(0, MOST_HEADLINES)
    .map((h1) => totalBefore(h1, 'text'))
    .findLast((at) => at < start + body.text);
  return headline === undefined || start - headline < Math.max(LONGEST_LEAD, body.prose / 2);
}

/** Many entries of one kind, each with a link and a picture or some words of its own: products, results, teasers. */
function isListing({ children }: Element): boolean {
  if (children.length < FEWEST_ENTRIES) return false;
  const entries = children.filter(isEntry);
  return entries.filter(({ kind }) => kind === entries[1]?.kind).length >= FEWEST_ENTRIES;
}

function isEntry(child: Child): child is Element {
  if (typeof child === 'string' || child.linkText === 0 || !(child.holds & BLOCK)) return false;
  return child.text > 20 && ((child.holds & IMAGE) !== 0 || child.linkText < child.text);
}

function findMain(root: Element): Element {
  const candidates = findAll(root, ({ name, holds }) => name === 'main' || !(holds & CORE));
  return candidates.find(({ name, text }) => name === 'main' && text > root.text * MAIN_SHARE) ?? root;
}

/** The element with the most prose and the least else. Content comes first on a page, so late prose counts less. */
function bestBody(main: Element): Element {
  let best = { element: main, score: Number.NEGATIVE_INFINITY };
  const visit = (element: Element, proseBefore: number): void => {
    let before = proseBefore;
    for (const child of element.children) {
      if (typeof child === 'string' || child.prose === 0) continue;
      visit(child, before);
      before += child.prose;
    }
    const other = element.text - element.prose;
    const worth = element.prose - COST.label * other - COST.link * Math.min(element.linkText, other);
    const score = worth * (1 - proseBefore / main.prose / 2);
    if (isContainer(element) && score > best.score) best = { element, score };
  };
  visit(main, 0);
  return best.element;
}

function isContainer({ name, traits, holds }: Element): boolean {
  return (traits & BLOCK) !== 0 && (name !== 'p' || (holds & BLOCK) !== 0);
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

/** A body that is one of several of its kind is one post of a thread or one section of a text, so take them all. */
function withPeers(body: Element, main: Element): Element {
  const { className, parent } = body;
  if (className === '') return body;
  const isPeer = (other: Element): boolean =>
    other.className === className && other.parent?.className === parent?.className;
  const peers = findAll(main, (other) => other.prose === 0 || isPeer(other)).filter(({ prose }) => prose > 0);
  if (total(peers, 'prose') < body.prose * 1.3) return body;
  let whole = body;
  for (const peer of peers) while (whole.parent && !contains(whole, peer)) whole = whole.parent;
  return whole;
}

/** A body inside one of several like boxes is the longest post of a thread or teaser of a list, so take them all. */
function withSiblings(body: Element, main: Element): Element {
  let whole = body;
  for (let box = body; box !== main && box.parent; box = box.parent) {
    const { name, kind, parent } = box;
    const isLike = (other: Child): boolean =>
      typeof other !== 'string' && other.name === name && other.kind === kind && other.prose > 0;
    if (kind !== '' && parent.children.filter(isLike).length >= FEWEST_SIBLINGS) whole = parent;
  }
  return whole;
}

/** Takes from a body of prose what interrupts it: captions and galleries, and in an article lists of links too. */
function trimBody(body: Element, regions: Regions, isArticle: boolean): void {
  const isRunningText = isArticle && body.prose > body.text / 2;
  const longestCaption = LONGEST_CAPTION + (isArticle ? body.prose / 3 : 0);
  prune(body, (element): PruneAction => {
    if (isAdvertLabel(element)) return 'drop';
    const isCaption = element.text > 0 && element.prose < longestCaption && regions.of(element) === 'caption';
    if (isCaption && !holdsValues(element)) return 'drop';
    if (!((element.traits | element.holds) & BLOCK)) return 'keep';
    if (element.traits & (TABLE | HEADING | PREFORMATTED) || element.name === 'li') return 'keep';
    return isRunningText && isLinks(element) ? 'drop' : 'enter';
  });
  if (!isRunningText) return;
  const trailer = body.children.slice(body.children.findLastIndex(isPartOfText) + 1);
  dropAll(body, new Set(trailer.filter((child) => typeof child !== 'string')));
}

function isAdvertLabel(element: Element): boolean {
  const { traits, text, ownText } = element;
  return (traits & BLOCK) !== 0 && ownText > 0 && text < LONGEST_ADVERT_LABEL && ADVERT_LABEL.test(lineOf(element));
}

function isLinks({ prose, text, linkText, holds }: Element): boolean {
  return prose === 0 && linkText > text * 0.85 && !(holds & TABLE);
}

/** What follows the last of these is the remains of an article's surroundings, such as the heading of a dropped box. */
function isPartOfText(child: Child): boolean {
  if (typeof child === 'string') return child.trim() !== '';
  if (child.prose > 0 || child.name === 'p' || !(child.traits & BLOCK)) return true;
  return ((child.traits | child.holds) & (LIST | TABLE | FIELD)) !== 0;
}
