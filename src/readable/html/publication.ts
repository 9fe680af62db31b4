import { type Element, findAll } from './element.ts';
import { prune, type Verdict } from './prune.ts';
import type { Regions } from './regions.ts';
import { holdsData } from './table.ts';
import { BLOCK, CORE, HEADING, LINK, PREFORMATTED, TABLE } from './tags.ts';

export const K: Record<string, number> = {
  guard: 0.5,
  cost: 1,
  dom: 0.5,
  domA: 0.2,
  ld: 0.7,
  main: 0.3,
  min: 300,
  desc: 0.85,
  com: 500,
};

export function findPublished(root: Element, regions: Regions, isArticle: boolean): Element {
  dropClutter(root, regions, isArticle);
  const main = findMain(root);
  const body = findBody(main);
  const share = body.prose / main.text;
  if (body.prose < K.min! || share < (isArticle ? K.domA! : K.dom!)) return main;
  prune(body, judgeInBody);
  return body;
}

function dropClutter(root: Element, regions: Regions, isArticle: boolean): void {
  const comments: Element[] = [];
  const total = root.prose;
  const text = root.text;
  prune(root, (element) => {
    if (element.text === 0 || element.traits & (PREFORMATTED | HEADING) || element.name === 'code') return 'keep';
    if (
      element.traits & TABLE &&
      holdsData(element) &&
      element.linkText < element.text / 2 &&
      element.name === 'table' &&
      !(element.holds & CORE)
    )
      return 'keep';
    if (
      !(element.traits & BLOCK) &&
      element.parent?.name === 'p' &&
      element.text < element.parent.text / 2 &&
      element.text < 60
    )
      return 'keep';
    if ((element.traits | element.holds) & CORE && element.name !== 'nav') return 'enter';
    const region = element.name === 'header' && !insideContent(element) ? 'chrome' : regions.of(element);
    if (region === 'unknown') return 'enter';
    if (region === 'comments') {
      comments.push(element);
      return 'enter';
    }
    return element.prose > total * K.guard! || element.text > text * 0.7 ? 'enter' : 'drop';
  });
  const set = new Set(comments);
  const inComments = findAll(root, (element) => set.has(element)).reduce((sum, { prose }) => sum + prose, 0);
  if (root.prose - inComments > K.com! && (isArticle || inComments < root.prose / 2))
    prune(root, (element) => (set.has(element) ? 'drop' : element.holds & BLOCK ? 'enter' : 'keep'));
}

function insideContent(element: Element): boolean {
  for (let outer = element.parent; outer; outer = outer.parent)
    if (/^(main|article|section|li)$/.test(outer.name)) return true;
  return false;
}

function findMain(root: Element): Element {
  const [main] = findAll(root, (element) => element.name === 'main' && element.text > root.text * K.main!);
  return main ?? root;
}

function findBody(main: Element): Element {
  let best = main;
  const score = ({ prose, text, linkText }: Element): number => prose - K.cost! * (text - prose);
  const visit = (element: Element): void => {
    if (element.holds & BLOCK && score(element) >= score(best)) best = element;
    for (const child of element.children)
      if (typeof child !== 'string' && child.prose > 0 && child.prose >= score(best)) visit(child);
  };
  visit(main);
  for (;;) {
    const inner = best.children.find(
      (child) =>
        typeof child !== 'string' &&
        child.prose >= best.prose * K.desc! &&
        (child.holds & BLOCK || child.name === 'div') &&
        !/^(ul|ol|table|blockquote)$/.test(child.name),
    );
    if (!inner) return best;
    best = inner as Element;
  }
}

function judgeInBody(element: Element): Verdict {
  if (!(element.traits & BLOCK) && !(element.holds & BLOCK)) return 'keep';
  if (element.traits & (TABLE | HEADING | PREFORMATTED) || element.name === 'li') return 'keep';
  return element.prose === 0 && element.linkText > element.text * K.ld! ? 'drop' : 'enter';
}
