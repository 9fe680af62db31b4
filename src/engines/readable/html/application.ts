import { type Element, findAll, textOf, total } from './element.ts';
import { isNextLink } from './next-page.ts';
import { dropAll } from './prune.ts';
import type { Regions } from './regions.ts';
import { BLOCK, CORE } from './tags.ts';
import { isValues } from './values.ts';

const CONTENT = new Set(['main', 'article', 'section', 'form', 'table', 'li', 'dl', 'details']);
const LANDMARKS = new Set(['nav', 'header', 'footer']);
/** A whole name, because `card-footer` and `menu-item` are content. */
const FRAME_NAME =
  /^(?:site|page|main|global|top|side|app)?[-_]?(?:nav|navbar|navigation|menu|header|footer|bar|breadcrumbs?|masthead)$/i;
const NOTICE = /alert|status|flash|notice|error|warning/i;
/** A menu is mostly links. With more text than this besides them, it has something to say. */
const MOST_TEXT_IN_FRAME = 200;

/**
 * Takes only the site's own frame from an application's page: its banner, menus and footer. Whatever is inside the
 * content stays, and so does any part of the frame that holds values, a notice or the way to the next page.
 */
export function dropFrame(root: Element, regions: Regions): void {
  const frame = new Set<Element>();
  findAll(root, (element) => {
    if (CONTENT.has(element.name) || !((element.traits | element.holds) & BLOCK)) return true;
    if (regions.of(element) === 'pager') return true;
    if (!isFrame(element, root) || matters(element, regions)) return false;
    frame.add(element);
    return true;
  });
  if (total([...frame], 'text') < root.text) dropAll(root, frame);
}

function isFrame(element: Element, root: Element): boolean {
  const { name, text, linkText, parent = root } = element;
  if (name === 'nav') return parent.text > root.text / 2 || parent.linkText > parent.text * 0.7;
  const isNamed = LANDMARKS.has(name) || FRAME_NAME.test(element.kind) || FRAME_NAME.test(element.id);
  // The header or footer of one card among many is a small part of a small parent.
  if (!isNamed || parent.text <= root.text / 2 || text - linkText > MOST_TEXT_IN_FRAME) return false;
  if (linkText > text / 2) return true;
  return /footer/i.test(name + element.kind + element.id) && /©|copyright|^\D*$/i.test(textOf(element));
}

function matters(frame: Element, regions: Regions): boolean {
  if (frame.holds & CORE || frame.text - frame.linkText > MOST_TEXT_IN_FRAME) return true;
  const isNotice = (element: Element): boolean =>
    element.text > 0 && NOTICE.test(`${element.get('role')} ${element.className}`);
  const isWanted = (inner: Element): boolean =>
    regions.of(inner) === 'pager' || isNextLink(inner) || isNotice(inner) || isValues(inner);
  return findAll(frame, isWanted).length > 0;
}
