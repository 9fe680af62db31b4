import { type Element, findAll } from './element.ts';
import { prune } from './prune.ts';
import type { Regions } from './regions.ts';
import { BLOCK, CORE, FIELD, TABLE } from './tags.ts';

const CONTENT = new Set(['main', 'article', 'section', 'form', 'table', 'li', 'dl', 'details']);
const NOTICE = /alert|status|message|flash|notice|error|warning/i;
/** A menu is mostly links. With more text than this besides them, it has something to say. */
const MOST_TEXT_IN_CHROME = 300;

/**
 * Takes only the site's own frame from an application's page: its banner, menus and footer. Whatever is inside the
 * content stays, and so does any part of the frame that holds values, a notice or the way to the next page.
 */
export function dropFrame(root: Element, regions: Regions): void {
  const total = root.text;
  const hasMain = findAll(root, ({ name }) => name === 'main').length > 0;
  let afterContent = false;
  prune(root, (element) => {
    if (CONTENT.has(element.name) || element.traits & CORE)
      afterContent ||= element.name !== 'form' || element.text > 200;
    if (CONTENT.has(element.name) || !((element.traits | element.holds) & BLOCK)) return 'keep';
    const region = regions.of(element);
    if (region === 'pager') return 'keep';
    const isFrame =
      region === 'chrome' ||
      element.name === 'header' ||
      element.id === 'header' ||
      (region === 'aside' && element.linkText > element.text * 0.8 && hasMain);
    if (!isFrame || element.text === total) return 'enter';
    return mattersInFrame(element, regions) ? 'enter' : 'drop';
  });
}

function mattersInFrame(frame: Element, regions: Regions): boolean {
  if (frame.holds & CORE || frame.text - frame.linkText > MOST_TEXT_IN_CHROME) return true;
  const matters = (element: Element): boolean =>
    regions.of(element) === 'pager' ||
    (element.text > 0 && NOTICE.test(element.get('role') ?? '')) ||
    element.name === 'dl' ||
    ((element.traits & TABLE) !== 0 && element.linkText < element.text * 0.8);
  return findAll(frame, matters).length > 0;
}
