import type { Emphasis } from '../../meaning/emphasis.ts';
import { type Child, Element } from './element.ts';
import { sourceOf } from './source.ts';
import { BLOCK, FIELD, HEADING, LINK, LIST, PREFORMATTED, TABLE, TABLE_PART } from './tags.ts';

function holdsBlocks({ traits, holds }: Element): boolean {
  return ((traits | holds) & BLOCK) !== 0;
}

/** Puts each run of running text in an element into one new element, and gives those. */
function wrapRuns(element: Element, name: string): Element[] {
  const runs: Element[] = [];
  const children: Child[] = [];
  for (const child of element.children) {
    let run = runs.at(-1);
    if (typeof child !== 'string' && holdsBlocks(child)) children.push(child);
    else if (child === ' ' && run !== children.at(-1)) children.push(child);
    else {
      if (!run || run !== children.at(-1)) {
        run = new Element(name, 0, element);
        runs.push(run);
        children.push(run);
      }
      run.append(child);
      if (typeof child === 'string') run.ownText = run.text += child.length;
      else {
        run.count(child);
        child.parent = run;
      }
    }
  }
  element.children = children;
  return runs;
}

function blocksIn({ children }: Element): Element[] {
  return children.filter((child): child is Element => typeof child !== 'string' && holdsBlocks(child));
}

/** Markdown marks running text only, so a struck-out row or list is marked cell by cell and line by line. */
export function spreadEmphasis(element: Element, emphasis: Emphasis): void {
  if (!holdsBlocks(element)) {
    element.emphasis = emphasis;
    return;
  }
  for (const block of blocksIn(element)) spreadEmphasis(block, emphasis);
  for (const run of wrapRuns(element, 'span')) run.emphasis = emphasis;
}

/** Makes a listing of a block that is styled as code, and a code span of a line. */
export function spreadCode(element: Element): void {
  const { traits, holds, name } = element;
  if (!element.isCode || traits & (PREFORMATTED | FIELD) || name === 'code') return;
  const isListing =
    traits & BLOCK && !(traits & (TABLE | TABLE_PART | LIST)) && !(holds & (TABLE | LINK | FIELD | LIST | HEADING));
  if (isListing && (holds & BLOCK || sourceOf(element).trim().includes('\n'))) element.traits |= PREFORMATTED;
  else {
    for (const block of blocksIn(element)) spreadCode(block);
    wrapRuns(element, 'code');
  }
}
