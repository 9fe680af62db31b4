import { constants, inflateRawSync, inflateSync, type ZlibOptions } from 'node:zlib';
import { KeyporterError } from '../../../contract/errors.ts';
import { FORMAT_LIMITS, MB } from '../limits.ts';

type Inflate = (packed: Buffer, options: ZlibOptions) => Buffer;

/** A way in which one file holds another. Each is found by its mark wherever it stands, so a tar file needs no reader. */
interface Packing {
  mark: Buffer;
  /** What is packed at a mark. Nothing if the mark is there by chance. */
  open(bytes: Buffer, at: number, most: number): Opened | undefined;
}

interface Opened {
  content: Buffer;
  /** Where to go on, if no mark before that can matter. One that is there by chance must not hide the next. */
  end?: number;
}

const ZIP_HEADER_BYTES = 30;
const GZIP_HEADER_BYTES = 10;
const GZIP_FLAGS = { checksum: 2, extra: 4, name: 8, comment: 16 };
const DEFLATED = 8;
const LONGEST_KEYWORD = 80;
const BASE64_BYTES = new Set(Buffer.from('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/\r\n'));

const packing = (mark: string, open: Packing['open']): Packing => ({ mark: Buffer.from(mark, 'latin1'), open });

const PACKINGS = [
  packing('PK\x03\x04', (bytes, at, most) => {
    if (at + ZIP_HEADER_BYTES > bytes.length || bytes.readUInt16LE(at + 8) !== DEFLATED) return undefined;
    const start = at + ZIP_HEADER_BYTES + bytes.readUInt16LE(at + 26) + bytes.readUInt16LE(at + 28);
    return inflated(inflateRawSync, bytes, start, most);
  }),
  packing('\x1f\x8b\x08', (bytes, at, most) => inflated(inflateRawSync, bytes, afterGzipHeader(bytes, at), most)),
  // A PDF's streams, among them its attachments, and a PNG's compressed text.
  ...['stream\nx', 'stream\r\nx'].map((mark) =>
    packing(mark, (bytes, at, most) => inflated(inflateSync, bytes, at + mark.length - 1, most)),
  ),
  packing('zTXt', (bytes, at, most) =>
    inflated(inflateSync, bytes, at + bytes.subarray(at, at + LONGEST_KEYWORD).indexOf(0) + 2, most),
  ),
  // A zip, gzip or PDF file in base64, as a mail holds it.
  ...['UEsDB', 'H4sI', 'JVBERi'].map((mark) =>
    packing(mark, (bytes, at) => {
      let end = at;
      while (BASE64_BYTES.has(bytes[end] ?? 0)) end++;
      return { content: Buffer.from(bytes.toString('latin1', at, end), 'base64'), end };
    }),
  ),
];

/** Whether `unpack` might find anything. */
export function mayBePacked(bytes: Buffer): boolean {
  return PACKINGS.some(({ mark }) => bytes.includes(mark));
}

/** The files that are packed in this one, one level down. @param budget What may still come out, in all levels. */
export function* unpack(bytes: Buffer, budget: { bytes: number }): Generator<Buffer> {
  for (const { mark, open } of PACKINGS) {
    for (let at = bytes.indexOf(mark); at >= 0; ) {
      const opened = open(bytes, at, budget.bytes);
      budget.bytes -= opened?.content.length ?? 0;
      if (budget.bytes <= 0) throw tooMuch();
      if (opened?.content.length) yield opened.content;
      at = bytes.indexOf(mark, Math.max(at + 1, opened?.end ?? 0));
    }
  }
}

/** A tolerant program gets out of a damaged stream whatever comes before the damage, so this does too. */
function inflated(inflate: Inflate, bytes: Buffer, start: number, most: number): Opened | undefined {
  const upTo = (end: number): Opened | undefined => {
    try {
      const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: most };
      return { content: inflate(bytes.subarray(start, end), options) };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooMuch();
      return undefined;
    }
  };
  const whole = upTo(bytes.length);
  if (whole) return whole;
  let longest: Opened | undefined;
  for (let [good, bad] = [start, bytes.length]; bad - good > 1; ) {
    const middle = (good + bad) >>> 1;
    const part = upTo(middle);
    if (part) [good, longest] = [middle, part];
    else bad = middle;
  }
  return longest;
}

/** RFC 1952. zlib's own reader would go on through every member that follows, and give nothing for a wrong checksum. */
function afterGzipHeader(bytes: Buffer, at: number): number {
  const has = (flag: keyof typeof GZIP_FLAGS): boolean => ((bytes[at + 3] ?? 0) & GZIP_FLAGS[flag]) !== 0;
  let end = at + GZIP_HEADER_BYTES;
  if (has('extra')) end += 2 + (bytes[end] ?? 0) + 256 * (bytes[end + 1] ?? 0);
  for (const text of ['name', 'comment'] as const) if (has(text)) end = bytes.indexOf(0, end) + 1 || bytes.length;
  return has('checksum') ? end + 2 : end;
}

function tooMuch(): KeyporterError {
  return new KeyporterError(
    'compression_bomb',
    `It unpacks to over ${FORMAT_LIMITS.unpackedBytes / MB} MB, which is too much to search for secrets. Get a smaller part.`,
  );
}
