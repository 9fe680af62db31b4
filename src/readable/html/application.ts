import { type Element, findAll } from './element.ts';
import { prune } from './prune.ts';
import type { Regions } from './regions.ts';
import { BLOCK, CORE } from './tags.ts';
import { isValues } from './values.ts';

const CONTENT = new Set(['main', 'article', 'section', 'form', 'table', 'li', 'dl', 'details']);
const NOTICE = /alert|status|flash|notice|error|warning/i;
/** A menu is mostly links. With more text than this besides them, it has something to say. */
const MOST_TEXT_IN_FRAME = 300;

/**
 * Takes only the site's own frame from an application's page: its banner, menus and footer. Whatever is inside the
 * content stays, and so does any part of the frame that holds values, a notice or the way to the next page.
 */
export function dropFrame(root: Element, regions: Regions): void {
  prune(root, (element) => {
    if (CONTENT.has(element.name) || !((element.traits | element.holds) & BLOCK)) return 'keep';
    const region = regions.of(element);
    if (region === 'pager') return 'keep';
    return region === 'frame' && !matters(element, regions) ? 'drop' : 'enter';
  });
}

function matters(frame: Element, regions: Regions): boolean {
  if (frame.holds & CORE || frame.text - frame.linkText > MOST_TEXT_IN_FRAME) return true;
  const isNotice = (element: Element): boolean =>
    element.text > 0 && NOTICE.test(`${element.get('role')} ${element.className}`);
  return findAll(frame, (inner) => regions.of(inner) === 'pager' || isNotice(inner) || isValues(inner)).length > 0;
}
