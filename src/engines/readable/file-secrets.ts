import { isUtf8 } from 'node:buffer';
import { KeyporterError } from '../../contract/errors.ts';
import { MASK, Redactor } from '../../core/redact/redactor.ts';
import { joinSpans, replaceSpans, type Span } from '../../core/redact/span.ts';
import { convert } from './convert.ts';
import { NOUN } from './credentials/labels.ts';
import { fileTypeOf, isBinary } from './formats/file-type.ts';
import { unpack } from './formats/packed.ts';
import { textsWithin, wideOrderOf } from './formats/texts-within.ts';
import { FORMAT_LIMITS, MB } from './limits.ts';
import { maskedCredentials } from './run-redactor.ts';

/** A file that a site sent, before anyone is given its bytes. */
export interface ScreenInput {
  bytes: Uint8Array;
  name: string;
  redactor: Redactor;
  signal?: AbortSignal | undefined;
}

/** A long file is searched in stretches, which overlap by more than any spelling of a secret takes. */
const STRETCH_BYTES = 2 * MB;
const OVERLAP_BYTES = 64 * 1024;
const DEEPEST = 8;
/** What formats put into the middle of a text: a line break, and the second of two quotes in CSV and SQL. */
const INSERTIONS = [/=?\r?\n/g, /(?<=")"|(?<=')'/g];
const TAGS = /<[^<>\0]*>/g;
/** A JSON property whose name may give away that its value is a secret, however short or unknown that is. */
const TELLING_PROPERTY = /"([\w-]{0,40}(?:pass|pwd|secret|token)[\w-]{0,40})"\s{0,9}:\s{0,9}"([^"\\]{1,8000})"/dgi;
/** The head of a table's column in which a password is masked although it is too short to look for in prose. */
const TELLING_HEAD = /pass|pwd|secret/i;

/**
 * Sees to it that a file carries no secret out (promise 1). Masking would break any file but text, so those are refused.
 *
 * @returns Nothing for a file without secrets, and a masked copy of a text that has some.
 * @throws `file_holds_secret`, or the limit that kept the file from being searched
 */
export async function withoutSecrets({ bytes: given, name, redactor }: ScreenInput): Promise<Uint8Array | undefined> {
  const holds = (bytes: Buffer): Promise<boolean> =>
    holdsSecret(bytes, name, redactor, { bytes: FORMAT_LIMITS.unpackedBytes }, 0);
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  if (!(await holds(bytes))) return undefined;
  const masked = maskText(bytes, redactor);
  if (masked && !(await holds(masked))) return masked;
  throw new KeyporterError(
    'file_holds_secret',
    "The file holds one of the site's secrets, which cannot be masked without breaking it. Get a version without the secret.",
  );
}

async function holdsSecret(
  bytes: Buffer,
  name: string,
  redactor: Redactor,
  budget: { bytes: number },
  depth: number,
): Promise<boolean> {
  if (depth > DEEPEST) {
    const detail = `It is packed over ${DEEPEST} levels deep, which is too deep to search for secrets. Get its parts.`;
    throw new KeyporterError('compression_bomb', detail);
  }
  await learnByReading(bytes, name, redactor);
  for (let at = 0; at < bytes.length; at += STRETCH_BYTES) {
    const texts = textsWithin(bytes.subarray(at, at + STRETCH_BYTES + OVERLAP_BYTES), wideOrderOf(bytes));
    if (texts.some((text) => spellsSecret(text, redactor))) return true;
  }
  for (const inner of unpack(bytes, budget)) if (await holdsSecret(inner, '', redactor, budget, depth + 1)) return true;
  return showsSecret(bytes, name, redactor);
}

/** Only a reader of the format sees which label a value has: its column's head, or the heading above it. */
async function learnByReading(bytes: Buffer, fileName: string, redactor: Redactor): Promise<void> {
  const credentials = maskedCredentials(redactor);
  if (!credentials) return;
  credentials.learnUnderName(fileName, bytes.toString('utf8', 0, OVERLAP_BYTES));
  const isPdf = bytes.subarray(0, 1024).includes('%PDF-');
  const isMarkedUp =
    /\.(?:[ct]sv|html?|xml)$/i.test(fileName) && bytes.toString('latin1', 0, STRETCH_BYTES).search(NOUN) >= 0;
  if (!isPdf && !isMarkedUp && !/\.(?:xlsx|docx)$/i.test(fileName)) return;
  const contentType = isPdf ? 'application/pdf' : /\.html?$/i.test(fileName) ? 'text/html' : undefined;
  await convert({ bytes, contentType, fileName, url: 'file:', mode: 'full', redactor }).catch((error) => {
    // What no reader can open is still searched as text.
    if (!(error instanceof KeyporterError)) throw error;
  });
}

function spellsSecret(text: string, redactor: Redactor): boolean {
  if (spansIn(text, redactor).length > 0) return true;
  // An Office file splits a word wherever its style changes.
  return text.includes('</') && redactor.spans(text.replace(TAGS, '')).length > 0;
}

/** Where a text has secrets, also those that its format has broken up or that only their names give away. */
function spansIn(text: string, redactor: Redactor): Span[] {
  const named = [...text.matchAll(TELLING_PROPERTY)].flatMap(({ 1: name = '', 2: value = '', indices }) => {
    const [start = 0, end = 0] = indices?.[2] ?? [];
    return value !== MASK && redactor.field(name, value) === MASK ? [{ start, end }] : [];
  });
  const shown = maskedCredentials(redactor)?.learn(text) ?? [];
  const broken = INSERTIONS.flatMap((insertion) => spansWithout(text, insertion, redactor));
  return joinSpans([...redactor.spans(text), ...named, ...shown, ...broken]);
}

function spansWithout(text: string, insertion: RegExp, redactor: Redactor): Span[] {
  const joined = text.replace(insertion, '');
  const spans = joined.length === text.length ? [] : redactor.spans(joined);
  const insertions = text.matchAll(insertion);
  let [next, skipped] = [insertions.next().value, 0];
  const inText = (position: number): number => {
    for (; next && next.index <= position + skipped; next = insertions.next().value) skipped += next[0].length;
    return position + skipped;
  };
  return spans.map(({ start, end }) => ({ start: inText(start), end: inText(end - 1) + 1 }));
}

/** Some secrets show only to a reader: a PDF's letters are numbers in its fonts, and a column has its name in its head. */
async function showsSecret(bytes: Buffer, fileName: string, redactor: Redactor): Promise<boolean> {
  const input = { bytes, contentType: undefined, fileName, url: 'file:', mode: 'full' } as const;
  const { head } = fileTypeOf({ ...input, redactor });
  const isPdf = head.includes('%PDF-');
  if (!isPdf && !(/\.[ct]sv$/i.test(fileName) && TELLING_HEAD.test(head.split('\n', 1)[0] ?? ''))) return false;
  const witness = new Witness(redactor);
  await convert({ ...input, contentType: isPdf ? 'application/pdf' : 'text/csv', redactor: witness }).catch((error) => {
    // What is damaged or locked shows nothing to any reader.
    if (!(error instanceof KeyporterError && error.code === 'unreadable_content')) throw error;
  });
  return witness.hasSeen;
}

/** Notes whether a reader met any of a redactor's secrets. */
class Witness extends Redactor {
  hasSeen = false;
  readonly #known: Redactor;

  constructor(known: Redactor) {
    super();
    this.#known = known;
  }

  override spans(text: string): Span[] {
    this.hasSeen ||= this.#known.spans(text).length > 0;
    return [];
  }

  override field(name: string, value: string): string {
    this.hasSeen ||= this.#known.field(name, value) !== value;
    return value;
  }
}

/** A text with its secrets masked and every other byte as it was. Nothing for any other file. */
function maskText(bytes: Buffer, redactor: Redactor): Buffer | undefined {
  const type = fileTypeOf({ bytes, contentType: undefined, url: '', mode: 'full', redactor });
  if (type.signed || type.head.includes('%PDF-') || isBinary(type)) return undefined;
  const mask = (encoded: Buffer, encoding: BufferEncoding): Buffer => {
    const text = encoded.toString(encoding);
    return Buffer.from(
      replaceSpans(text, spansIn(text, redactor), () => MASK),
      encoding,
    );
  };
  const order = bytes.length % 2 === 0 ? wideOrderOf(bytes) : undefined;
  if (order === 'littleEndian') return mask(bytes, 'utf16le');
  if (order === 'bigEndian') return mask(Buffer.from(bytes).swap16(), 'utf16le').swap16();
  return bytes.includes(0) ? undefined : mask(bytes, isUtf8(bytes) ? 'utf8' : 'latin1');
}
