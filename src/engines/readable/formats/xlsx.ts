import { headingBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import { escapeInline } from '../escape.ts';
import { damaged } from '../limits.ts';
import { type GridRow, gridWriter } from './grid.ts';
import type { Source } from './mask-value.ts';
import type { OfficePackage } from './office-package.ts';
import { type NumberStyle, numberStyles, plainNumber } from './xlsx-number.ts';
import { attributeOf, childAt, childrenOf, textOf, type XmlElement } from './xml-tree.ts';

interface Workbook {
  strings: string[];
  styles: NumberStyle[];
}

/** A string's runs, without the pronunciation guides that Japanese sheets carry. */
function stringOf(item: XmlElement | undefined): string {
  const runs = childrenOf(item).filter(({ name }) => name === 't' || name === 'r');
  const text = runs.map((run) => textOf(run.name === 't' ? run : childAt(run, 't'))).join('');
  return text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function cellText(cell: XmlElement, { strings, styles }: Workbook): string {
  const { t: type = 'n', s: style = '0' } = cell.attributes;
  if (type === 'inlineStr') return stringOf(childAt(cell, 'is'));
  const stored = textOf(childAt(cell, 'v'));
  if (stored === '') {
    // Programs that write sheets often leave formulas for the spreadsheet to work out.
    const formula = type === 'str' ? '' : textOf(childAt(cell, 'f'));
    return formula && `=${formula}`;
  }
  if (type === 's') return strings[Number(stored)] ?? '';
  if (type === 'b') return stored === '0' ? 'FALSE' : 'TRUE';
  return type === 'n' ? (styles[Number(style)] ?? plainNumber)(stored) : stored;
}

/** `A1` is in column 1, and `AA1` in column 27. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column;
}

function rowOf(element: XmlElement, workbook: Workbook): GridRow {
  const row: GridRow = new Map();
  let column = 0;
  for (const cell of childrenOf(element, 'c')) {
    column = columnOf(cell.attributes.r ?? '') || column + 1;
    const text = cellText(cell, workbook).trim();
    if (text !== '') row.set(column, text);
  }
  return row;
}

/** Reads the elements of one name out of a part, without keeping their tree. */
function readEach<T>(
  file: OfficePackage,
  path: string | undefined,
  name: string,
  read: (element: XmlElement) => T,
): T[] {
  const items: T[] = [];
  const top = file.take(path, (element) => element.name === name && items.push(read(element)) > 0);
  if (path && !top) throw damaged('workbook');
  return items;
}

/** Each sheet of a workbook as a heading and a table. */
export function xlsxBlocks(file: OfficePackage, path: string, source: Source): Block[] {
  const top = file.take(path);
  const from1904 = /^(?:1|true)$/.test(childAt(top, 'workbookPr')?.attributes.date1904 ?? '');
  const workbook = {
    strings: readEach(file, file.find(/^xl\/sharedstrings\d*\.xml$/), 'si', stringOf),
    styles: numberStyles(file.take('xl/styles.xml'), from1904),
  };
  const targets = file.targetsOf(path);
  const writeGrid = gridWriter(source);
  return childrenOf(childAt(top, 'sheets')).flatMap((sheet) => {
    const { name = '', state = 'visible' } = sheet.attributes;
    const rows = readEach(file, targets.get(attributeOf(sheet, 'id')), 'row', (row) => rowOf(row, workbook));
    const heading = escapeInline(source.redactor.text(name)) + (state === 'visible' ? '' : ' (hidden sheet)');
    return [headingBlock(2, heading), ...writeGrid(rows)];
  });
}
