import { isAscii, isUtf8 } from 'node:buffer';

/** Six or more characters in a row that are not noise, in each encoding. Nothing shorter is ever looked for. */
const RUNS = {
  latin1: /[\t\n\r -~\xa0-\xff]{6,}/g,
  utf8: /[\t\n\r -~\xa0-\ufffc]{6,}/g,
  // As bytes: the alphabets up to Arabic, and the common signs. Most noise would read as Chinese.
  littleEndian: /(?:[^\0][\0-\cG ]){6,}/g,
  bigEndian: /(?:[\0-\cG ][^\0]){6,}/g,
};
const ESCAPE = /[%&\\]/;

export type WideOrder = 'littleEndian' | 'bigEndian';

/** The byte order of a file that says that it is UTF-16. */
export function wideOrderOf([first, second]: Uint8Array): WideOrder | undefined {
  if (first === 0xff && second === 0xfe) return 'littleEndian';
  return first === 0xfe && second === 0xff ? 'bigEndian' : undefined;
}

function decodeWide(bytes: Buffer, order: WideOrder): string {
  const pairs = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return (order === 'bigEndian' ? pairs.swap16() : pairs).toString('utf16le');
}

/** All that can be read as text in some bytes: the whole of a text, and of anything else what `strings` would find. */
export function textsWithin(bytes: Buffer, order: WideOrder | undefined): string[] {
  const narrow = bytes.toString('latin1');
  if (!bytes.includes(0) && !order)
    return isAscii(bytes) ? [narrow] : [bytes.toString(), ...(isUtf8(bytes) ? [] : [narrow])];
  const wide = (['littleEndian', 'bigEndian'] as const).flatMap((each) =>
    (narrow.match(RUNS[each]) ?? []).map((run) => decodeWide(Buffer.from(run, 'latin1'), each)),
  );
  const beyondAscii = (bytes.toString().match(RUNS.utf8) ?? []).filter((run) => /[^\0-~]/.test(run));
  const runs = [...(narrow.match(RUNS.latin1) ?? []), ...beyondAscii, ...wide];
  // A text with any escape in it is searched many times over, so the few runs that have one are kept apart.
  const apart = [true, false].map((isEscaped) => runs.filter((run) => ESCAPE.test(run) === isEscaped).join('\0'));
  return order ? [decodeWide(bytes, order), ...apart] : apart;
}
