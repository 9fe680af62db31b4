import type { Layout } from '../../readable/credentials/layout.ts';
import { Mark } from '../outline.ts';
import { cellMark } from './table-grid.ts';

const TABLE_ROLES = /^(?:table|grid|treegrid)$/;
/** A smaller one could not be scanned. */
const SMALLEST_CODE = 48;
const SAYS_QR = /(?:^|[^a-z])qr|otpauth|barcode/i;

/** Starts an element in a layout, and gives what ends it. */
export function enterLayout(element: Element, isBlock: boolean, layout: Layout): () => void {
  const { localName } = element;
  const role = element.getAttribute('role');
  if (localName === 'table' || TABLE_ROLES.test(role ?? '')) {
    layout.table();
    return () => layout.tableEnd();
  }
  const cell = cellMark(element, role);
  if (cell !== undefined) layout.cell(cell === Mark.headerCell);
  else if (localName === 'tr' || role === 'row') layout.row();
  else if (/^h[1-6]$/.test(localName) || role === 'heading') layout.heading();
  else if (isBlock) layout.line();
  if (localName === 'img') layout.aside(element.getAttribute('alt') ?? '');
  return () => isBlock && layout.line();
}

/** What the markup says of an element that could be a QR code: a square picture, however it is drawn. */
export function codePictureName(element: Element, { backgroundImage }: CSSStyleDeclaration): string | undefined {
  const name = ['id', 'class', 'alt', 'aria-label', 'title'].map((each) => element.getAttribute(each) ?? '').join(' ');
  const isPicture =
    /^(?:img|canvas|svg|table|object|embed)$/.test(element.localName) || backgroundImage.includes('url(');
  if (!isPicture && !SAYS_QR.test(name)) return undefined;
  const { width, height } = element.getBoundingClientRect();
  if (Math.min(width, height) < SMALLEST_CODE) return undefined;
  const source = element.getAttribute('src') ?? '';
  const markup = `${name} ${source.startsWith('data:') ? '' : source}`;
  const isSquare = Math.max(width, height) < 1.25 * Math.min(width, height);
  return isSquare || (isPicture && SAYS_QR.test(markup)) ? markup : undefined;
}
