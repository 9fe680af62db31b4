import { dropClutter, K } from './clutter.ts';
import { type Element, findAll } from './element.ts';
import { prune, type Verdict } from './prune.ts';
import type { Regions } from './regions.ts';
import { BLOCK, CORE, HEADING, LIST, PREFORMATTED, TABLE } from './tags.ts';
import { isValues } from './values.ts';

export { K };

export function findPublished(root: Element, regions: Regions, isArticle: boolean): Element[] {
  dropClutter(root, regions, isArticle);
  const main = findMain(root);
  const body = findBody(main);
  const share = body.prose / (main.text - main.linkText * (1 - K.near!));
  if (body.prose < K.min! || share < (isArticle ? K.domA! : K.dom!)) return [main];
  prune(body, judgeInBody);
  if (body === main) return [body];
  return findAll(
    main,
    (element) =>
      element === body || (isValues(element) && !contains(element, body)) || (!isArticle && element.name === 'h1'),
  );
}

function contains(outer: Element, inner: Element | undefined): boolean {
  return inner !== undefined && (inner === outer || contains(outer, inner.parent));
}

function findMain(root: Element): Element {
  const mains = findAll(root, ({ name, holds }) => name === 'main' || !(holds & CORE));
  return mains.find(({ name, text }) => name === 'main' && text > root.text * K.main!) ?? root;
}

function findBody(main: Element): Element {
  let best = main;
  let bestScore = -Infinity;
  let seen = 0;
  /** Returns the prose inside that is not a teaser. */
  const visit = (element: Element): number => {
    const before = seen;
    let prose = element.prose;
    for (const child of element.children)
      if (typeof child !== 'string' && child.prose > 0) prose += visit(child) - child.prose;
    if (
      K.card &&
      element.holds & BLOCK &&
      element.text < 600 &&
      element.linkText > 20 &&
      element.linkText - linkInProse(element) > 20
    )
      prose *= 1 - K.card! * 0.8;
    seen = before + element.prose;
    const { text, linkText } = element;
    const score =
      (prose - K.cost! * (text - element.prose) - K.lcost! * Math.min(linkText, text - element.prose)) *
      (1 - (K.far! * before) / main.prose);
    if ((element.holds & BLOCK || element.name !== 'p') && element.traits & BLOCK && score > bestScore)
      [best, bestScore] = [element, score];
    return prose;
  };
  visit(main);
  for (;;) {
    const inner = best.children.find(
      (child) =>
        typeof child !== 'string' &&
        child.prose >= best.prose * K.desc! &&
        (child.holds & BLOCK || child.name === 'div') &&
        !(child.traits & (LIST | TABLE)) &&
        child.name !== 'blockquote',
    );
    if (!inner) return best;
    best = inner as Element;
  }
}

function linkInProse(element: Element): number {
  let total = element.traits & BLOCK && element.prose > 0 && element.prose >= element.ownText ? element.ownLinkText : 0;
  for (const child of element.children) if (typeof child !== 'string' && child.prose > 0) total += linkInProse(child);
  return total;
}

function judgeInBody(element: Element): Verdict {
  if (!(element.traits & BLOCK) && !(element.holds & BLOCK)) return 'keep';
  if (element.traits & (TABLE | HEADING | PREFORMATTED) || element.name === 'li') return 'keep';
  return element.prose === 0 && element.linkText > element.text * K.ld! ? 'drop' : 'enter';
}
