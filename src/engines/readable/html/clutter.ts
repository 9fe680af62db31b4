import { type Element, findAll, lineOf, total, totalBefore } from './element.ts';
import { dropAll } from './prune.ts';
import type { Region, Regions } from './regions.ts';
import { BLOCK, CORE, HEADING, PREFORMATTED, TABLE } from './tags.ts';
import { holdsValues, isValues } from './values.ts';

/** An element with more of the page than this wraps the content, whatever it is called. */
const WRAPPER_SHARE = { prose: 0.6, text: 0.8 };
/** With less prose than this beside them, the comments are the page. */
const SHORTEST_POST = 150;
const SHORTEST_SECTION = 800;
const SHORTEST_MISNAMED = 500;
const FEWEST_TITLES = 12;
const LONGEST_PHRASE = 60;

const EXTRA_HEADING =
  /^(?:(?:related|similar|recommended|popular|trending|sponsored|recent|latest)(?: (?:articles?|posts?|stories|products?|items?|threads|topics|content|news|now|for you)\b|:?$)|you (?:may|might)(?: also)? (?:like|enjoy|be interested)|(?:customers|people)(?: who \w+ this \w+)? also|frequently bought|recently viewed|most (?:read|popular)|more (?:from|stories|like this)|read (?:more|next)|share this|leave a (?:reply|comment))/i;

const CAROUSEL = /carousel|slider|swiper/i;

type Clutter = Map<Element, Region>;

/** Drops the parts of a published page that their names give away: menus, side boxes, promotions and comments. */
export function dropClutter(root: Element, regions: Regions, isArticle: boolean, price?: Element): void {
  // In a list or a thread, who wrote what is part of the content.
  const spared: Region[] = isArticle ? ['caption'] : ['caption', 'credit'];
  const clutter = findClutter(root, regions, spared);
  const open = (box: Element, sparedInside: Region[]): void => {
    clutter.delete(box);
    for (const [inner, region] of findClutter(box, regions, sparedInside)) clutter.set(inner, region);
  };
  for (const box of misnamedAmong(clutter, root)) open(box, spared);
  for (let outer = price; outer; outer = outer.parent) if (clutter.get(outer) !== 'boilerplate') clutter.delete(outer);
  if (!isArticle) {
    const content = [...named(clutter, 'aside').filter(isFactBox), ...named(clutter, 'extra').filter(isText)];
    for (const element of [...content, ...cardsAmong(clutter, root)]) clutter.delete(element);
  }
  if (isThread(clutter, root, isArticle)) {
    for (const post of [...named(clutter, 'comments'), ...named(clutter, 'reviews')])
      open(post, ['caption', 'credit', 'comments', 'reviews']);
  }
  dropAll(root, new Set(clutter.keys()));
}

/** A carousel of links advertises other pages, unless such carousels are much of what this one has. */
export function dropCarousels(main: Element): void {
  const mayHold = ({ linkText, holds }: Element): boolean => linkText > 0 && (holds & BLOCK) !== 0;
  const isCarousel = ({ className, holds, text, linkText }: Element): boolean =>
    linkText > Math.max(text * 0.4, LONGEST_PHRASE) && !(holds & CORE) && CAROUSEL.test(className);
  const carousels = findAll(main, (box) => !mayHold(box) || isCarousel(box)).filter(mayHold);
  if (total(carousels, 'text') < main.text * 0.25) dropAll(main, new Set(carousels));
}

function findClutter(root: Element, regions: Regions, spared: Region[]): Clutter {
  const clutter: Clutter = new Map();
  findAll(root, (element) => {
    if (element.parent && clutter.has(element.parent)) return true;
    if (element.traits & HEADING) noteSection(element, root, clutter);
    if (isIndivisible(element)) return true;
    if ((element.traits | element.holds) & CORE && element.name !== 'nav') return false;
    const region = regions.of(element);
    if (region === 'unknown' || spared.includes(region)) return false;
    if (region !== 'comments' && region !== 'reviews' && isWrapper(element, root)) return false;
    clutter.set(element, region);
    return true;
  });
  return clutter;
}

/** A box with no telling name may still start with a telling heading. */
function noteSection(heading: Element, root: Element, clutter: Clutter): void {
  if (heading.text > LONGEST_PHRASE || heading.name === 'h1' || !EXTRA_HEADING.test(lineOf(heading))) return;
  const startsWith = (outer: Element, inner: Element): boolean =>
    outer.children.find((child) => (typeof child === 'string' ? child.trim() !== '' : child.text > 0)) === inner;
  let section = heading;
  while (section.parent && section.text < heading.text + LONGEST_PHRASE && startsWith(section.parent, section))
    section = section.parent;
  if (section.linkText > 0 && !(section.holds & CORE) && !isWrapper(section, root)) clutter.set(section, 'extra');
}

/** Nothing is taken from a heading, from code, from a table of data, or from the middle of a sentence. */
function isIndivisible(element: Element): boolean {
  const { traits, text, parent } = element;
  if (text === 0 || traits & (PREFORMATTED | HEADING) || element.name === 'code') return true;
  if (traits & TABLE) return !(element.holds & CORE) && isValues(element);
  return !(traits & BLOCK) && text < LONGEST_PHRASE && (parent?.ownText ?? 0) > text * 2;
}

function isWrapper({ name, text, prose }: Element, root: Element): boolean {
  return text > root.text * WRAPPER_SHARE.text || (name !== 'footer' && prose > root.prose * WRAPPER_SHARE.prose);
}

/** A section about social media or subscriptions is named like a box that offers them, but it is a text. */
function isText({ prose, text, linkText }: Element): boolean {
  return prose > SHORTEST_SECTION && prose > text * 0.7 && linkText < text * 0.1;
}

/** A side box of facts about the page's subject, as against one of links with a few figures among them. */
function isFactBox(box: Element): boolean {
  return box.linkText <= box.text * 0.3 && holdsValues(box);
}

/** A box with far more prose than the page would have left holds the content, and is named after what is beside it. */
function misnamedAmong(clutter: Clutter, root: Element): Element[] {
  const least = Math.max(SHORTEST_MISNAMED, 2 * (root.prose - total([...clutter.keys()], 'prose')));
  const boxes = [...named(clutter, 'aside'), ...named(clutter, 'extra')];
  return boxes.filter(({ prose, linkText }) => prose > least && prose > linkText);
}

function named(clutter: Clutter, wanted: Region): Element[] {
  return [...clutter.keys()].filter((element) => clutter.get(element) === wanted);
}

/**
 * Many boxes of one kind belong to a listing, even when called "promo": they are its cards when they make up a quarter
 * of the page, and its titles when each is a linked heading.
 */
function cardsAmong(clutter: Clutter, root: Element): Element[] {
  const kinds = new Map<string, Element[]>();
  for (const box of [...named(clutter, 'extra'), ...named(clutter, 'reviews').filter(isTitle)]) {
    const kind = kinds.get(box.kind);
    if (kind) kind.push(box);
    else if (box.kind !== '') kinds.set(box.kind, [box]);
  }
  const content = root.text - total(named(clutter, 'boilerplate'), 'text');
  const areCards = (boxes: Element[]): boolean => boxes.length > 3 && total(boxes, 'text') > content / 4;
  const areTitles = (boxes: Element[]): boolean => boxes.length >= FEWEST_TITLES && boxes.every(isTitle);
  return [...kinds.values()].filter((boxes) => areCards(boxes) || areTitles(boxes)).flat();
}

function isTitle({ holds, text, linkText }: Element): boolean {
  return (holds & HEADING) !== 0 && linkText > text / 2;
}

/** The comments are the content when no text comes before them, or when they outweigh one that is no article. */
function isThread(clutter: Clutter, root: Element, isArticle: boolean): boolean {
  const boxes = [...clutter.keys()];
  const rest = root.prose - total(boxes, 'prose');
  if (rest < SHORTEST_POST) return true;
  const comments = named(clutter, 'comments').filter(({ prose }) => prose > 0);
  const [first] = comments;
  if (!first || total(comments, 'prose') < rest) return false;
  const post = totalBefore(first, 'prose') - total(boxes.slice(0, boxes.indexOf(first)), 'prose');
  return !isArticle || post < SHORTEST_POST;
}
