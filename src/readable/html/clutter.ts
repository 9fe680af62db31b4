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
const LONGEST_PHRASE = 60;

const EXTRA_HEADING =
  /^(?:(?:related|similar|recommended|popular|trending|sponsored|recent|latest)(?: (?:articles?|posts?|stories|products?|items?|threads|topics|content|news|now|for you)\b|:?$)|you (?:may|might)(?: also)? (?:like|enjoy|be interested)|(?:customers|people)(?: who \w+ this \w+)? also|frequently bought|recently viewed|most (?:read|popular)|more (?:from|stories|like this)|read (?:more|next)|share this|leave a (?:reply|comment))/i;

type Clutter = Map<Element, Region>;

/** Drops the parts of a published page that their names give away: menus, side boxes, promotions and comments. */
export function dropClutter(root: Element, regions: Regions, isArticle: boolean): void {
  // In a list or a thread, who wrote what is part of the content.
  const clutter = findClutter(root, regions, isArticle ? ['caption'] : ['caption', 'credit']);
  if (!isArticle) {
    const content = [...named(clutter, 'aside').filter(holdsValues), ...named(clutter, 'extra').filter(isText)];
    for (const element of [...content, ...cardsAmong(clutter, root)]) clutter.delete(element);
  }
  if (isThread(clutter, root, isArticle)) {
    for (const post of [...named(clutter, 'comments'), ...named(clutter, 'reviews')]) {
      clutter.delete(post);
      for (const [inner, region] of findClutter(post, regions, ['caption', 'credit', 'comments', 'reviews']))
        clutter.set(inner, region);
    }
  }
  dropAll(root, new Set(clutter.keys()));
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

function named(clutter: Clutter, wanted: Region): Element[] {
  return [...clutter.keys()].filter((element) => clutter.get(element) === wanted);
}

/** Many boxes of one kind that make up a quarter of a page are the cards of a listing, even when called "promo". */
function cardsAmong(clutter: Clutter, root: Element): Element[] {
  const kinds = new Map<string, Element[]>();
  for (const box of named(clutter, 'extra')) {
    const kind = kinds.get(box.kind);
    if (kind) kind.push(box);
    else if (box.kind !== '') kinds.set(box.kind, [box]);
  }
  const content = root.text - total(named(clutter, 'frame'), 'text');
  return [...kinds.values()].filter((boxes) => boxes.length > 3 && total(boxes, 'text') > content / 4).flat();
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
