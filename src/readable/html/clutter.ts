import { type Element, findAll } from './element.ts';
import { prune, type Verdict } from './prune.ts';
import type { Region, Regions } from './regions.ts';
import { BLOCK, CORE, HEADING, PREFORMATTED, TABLE } from './tags.ts';
import { holdsValues, isValues } from './values.ts';

export const K: Record<string, number> = {
  guard: 0.6,
  cost: 0.6,
  lcost: 1,
  dom: 0.5,
  domA: 0.1,
  ld: 0.85,
  main: 0.3,
  min: 100,
  desc: 0.93,
  com: 150,
  rep: 0.25,
  rev: 0.5,
  near: 1,
  card: 1,
  far: 0.5,
};

/** Drops the parts of a published page that their names give away: menus, side boxes, promotions and comments. */
export function dropClutter(root: Element, regions: Regions, isArticle: boolean): void {
  const clutter = findClutter(root, regions, isArticle);
  const groups = new Map<string, Element[]>();
  for (const [element, region] of clutter) {
    if (region !== 'extra' || isArticle || element.className === '') continue;
    const kind = element.className.split(' ', 1)[0] as string;
    const group = groups.get(kind);
    if (group) group.push(element);
    else groups.set(kind, [element]);
  }
  const framed = sum([...clutter].filter(([, region]) => region === 'frame').map(([element]) => element.text));
  // The many boxes of one kind that make up much of a page are its content, whatever they are called.
  for (const group of groups.values()) {
    const text = sum(group.map((element) => element.text));
    if (group.length > 3 && text > (root.text - framed) * K.rep!) for (const element of group) clutter.delete(element);
  }
  const comments = [...clutter].filter(([, region]) => region === 'comments').map(([element]) => element);
  const rest = root.prose - sum([...clutter.keys()].map((element) => element.prose));
  const isThread =
    rest < K.com! ||
    (!isArticle &&
      !comments.some((c) => /review/i.test(c.className + c.id)) &&
      sum(comments.map((element) => element.prose)) * K.rev! > rest);
  if (isThread) for (const element of comments) clutter.delete(element);
  dropAll(root, new Set(clutter.keys()));
  if (isThread)
    for (const element of comments) dropAll(element, new Set([...findClutter(element, regions, false, true).keys()]));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function dropAll(root: Element, dropped: Set<Element>): void {
  const around = new Set<Element>();
  for (const element of dropped)
    for (let outer = element.parent; outer && !around.has(outer); outer = outer.parent) around.add(outer);
  prune(root, (element): Verdict => (dropped.has(element) ? 'drop' : around.has(element) ? 'enter' : 'keep'));
}

function findClutter(root: Element, regions: Regions, isArticle: boolean, inThread = false): Map<Element, Region> {
  const clutter = new Map<Element, Region>();
  findAll(root, (element) => {
    if (element.text === 0 || element.traits & (PREFORMATTED | HEADING) || element.name === 'code') return true;
    if (element.traits & TABLE && !(element.holds & CORE) && isValues(element)) return true;
    if (!(element.traits & BLOCK) && element.parent && element.parent.ownText > element.text * 2 && element.text < 60)
      return true;
    if ((element.traits | element.holds) & CORE && element.name !== 'nav') return false;
    const region = isBanner(element) ? 'frame' : regions.of(element);
    if (region === 'unknown' || (region === 'credit' && !isArticle) || (region === 'comments' && inThread))
      return false;
    if (element.text > root.text * 0.8 && region !== 'comments') return false;
    if (region !== 'comments' && element.name !== 'footer' && element.prose > root.prose * K.guard!) return false;
    if (region === 'aside' && !isArticle && holdsValues(element)) return false;
    clutter.set(element, region);
    return true;
  });
  return clutter;
}

/** The header of the page, as against that of an article or a card. */
export function isBanner(element: Element): boolean {
  if (element.name !== 'header' && element.id !== 'header') return false;
  if (element.holds & HEADING && element.text < 200) return false;
  for (let outer = element.parent; outer; outer = outer.parent)
    if (/^(?:main|article|section|li)$/.test(outer.name)) return false;
  return true;
}
