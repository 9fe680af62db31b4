import { childAt, childrenOf, type XmlElement } from './xml-tree.ts';

/** Writes a cell's stored number as what it stands for. */
export type NumberStyle = (stored: string) => string;

const DAY_SECONDS = 86_400;
const DAYS_FROM_1900_TO_1970 = 25_569;
const DAYS_FROM_1904_TO_1970 = 24_107;
const LAST_DAY = 2_958_465;

/** Formats that a file names by number alone (ECMA-376, 18.8.30), reduced to what matters here. */
function builtInFormat(id: number): string {
  if (id === 9 || id === 10) return '0%';
  if (id === 46) return '[h]';
  if ((id >= 18 && id <= 21) || [32, 33, 45, 47].includes(id)) return 'h';
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'd' : '';
}

/** Spreadsheets show 15 digits, which hides binary noise such as 0.30000000000000004. */
function rounded(number: number): string {
  return String(Number(number.toPrecision(15)));
}

/** Whole numbers keep every digit. */
export const plainNumber: NumberStyle = (stored) =>
  /[.e]/i.test(stored) && Number.isFinite(Number(stored)) ? rounded(Number(stored)) : stored;

function clock(days: number): string {
  const seconds = Math.round(days * DAY_SECONDS);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, '0')).join(':');
}

function isoDate(days: number, from1904: boolean): string {
  // The 1900 calendar counts a 29 February that never was.
  const epoch = from1904 ? DAYS_FROM_1904_TO_1970 : DAYS_FROM_1900_TO_1970 - (days < 60 ? 1 : 0);
  const date = new Date(Math.round((days - epoch) * DAY_SECONDS) * 1000);
  return date.toISOString().slice(0, 19).replace('T00:00:00', '').replace('T', ' ');
}

function styleFor(format: string, from1904: boolean): NumberStyle {
  const code = format.slice(0, 255).replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|e[+-]/gi, '');
  const asTime =
    (write: (days: number) => string): NumberStyle =>
    (stored) =>
      Number(stored) >= 0 && Number(stored) <= LAST_DAY ? write(Number(stored)) : plainNumber(stored);
  if (/\[[hms]+\]/i.test(code)) return asTime(clock);
  if (/[dy]|^[^hs]*m[^hs]*$/i.test(code)) return asTime((days) => isoDate(days, from1904));
  if (/[hs]/i.test(code)) return asTime((days) => (days < 1 ? clock(days) : isoDate(days, from1904)));
  if (code.includes('%')) return (stored) => `${rounded(Number(stored) * 100)}%`;
  // Postal codes and part numbers keep their leading zeros this way.
  if (/^0{2,}$/.test(code)) return (stored) => (/^\d+$/.test(stored) ? stored.padStart(code.length, '0') : stored);
  return plainNumber;
}

/** The number style of each cell style in a workbook. Dates come out as ISO 8601, whatever their locale. */
export function numberStyles(styleSheet: XmlElement | undefined, from1904: boolean): NumberStyle[] {
  const formats = childrenOf(childAt(styleSheet, 'numFmts'));
  const custom = new Map(formats.map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
  return childrenOf(childAt(styleSheet, 'cellXfs')).map(({ attributes: { numFmtId } }) =>
    styleFor(custom.get(numFmtId) ?? builtInFormat(Number(numFmtId)), from1904),
  );
}
