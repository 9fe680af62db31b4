import { MIMEType } from 'whatwg-mimetype';
import type { ReadInput } from '../document.ts';

export type TextFormat = 'json' | 'csv' | 'xml' | 'text';

/** File signatures, as patterns over the first bytes. They outrank the declared type, which servers often get wrong. */
const SIGNATURES: [type: string, signature: RegExp][] = [
  ['application/pdf', /^(?:\xef\xbb\xbf)?\s*%PDF-/],
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['application/zip', /^PK\cC\cD/],
  // Office files from before 2007, and newer ones that are locked with a password.
  ['application/x-ole-storage', /^\xd0\xcf\cQ\xe0/],
];

const TEXT_FORMATS: [format: TextFormat, type: RegExp, extension: RegExp][] = [
  ['json', /[/+.-](?:nd)?json(?:l|lines)?$/, /\.(?:(?:nd|geo)?json|jsonl|har)$/i],
  // Windows labels CSV files as Excel's.
  ['csv', /csv$|separated-values$|ms-excel$/, /\.[ct]sv$/i],
  ['xml', /[/+]xml$/, /\.(?:xml|rss|atom|svg)$/i],
];
const SAYS_NOTHING = /^$|^text\/plain$|octet-stream$|download$|\/(?:unknown|binary)$/;
const SNIFFED_BYTES = 1024;

/** What a response says about itself, and what its first bytes say. */
export interface FileType {
  /** The media type without parameters, or empty. */
  declared: string;
  charset: string | undefined;
  /** The media type that a file signature proves. */
  signed: string | undefined;
  /** From Content-Disposition, or else from the URL. */
  name: string;
  /** The first bytes, one character each. */
  head: string;
}

/** Gathers the evidence of what a file is. */
export function fileTypeOf({ bytes, contentType, fileName, url }: ReadInput): FileType {
  const type = MIMEType.parse(contentType ?? '');
  const head = Buffer.from(bytes.subarray(0, SNIFFED_BYTES)).toString('latin1');
  return {
    declared: type?.essence ?? '',
    charset: type?.parameters.get('charset'),
    signed: SIGNATURES.find(([, signature]) => signature.test(head))?.[0],
    name: fileName ?? url.split(/[?#]/, 1)[0] ?? '',
    head,
  };
}

/** Whether a file is binary, by the bytes that the MIME Sniffing standard rules out of text. */
export function isBinary({ declared, charset, head }: FileType): boolean {
  if (/^(?:\xff\xfe|\xfe\xff)/.test(head) || /^utf-16/i.test(charset ?? '')) return false;
  if (/^(?:image|audio|video|font)\/(?!.*xml$)/.test(declared)) return true;
  return declared.startsWith('text/') ? head.includes('\0') : /[\0-\cH\cN-\cZ]/.test(head);
}

/** The format of a text: by its declared type, or where that says nothing, by its name and then by how it starts. */
export function textFormatOf({ declared, name }: FileType, text: string): TextFormat {
  const byType = TEXT_FORMATS.find(([, type]) => type.test(declared))?.[0];
  const byName = SAYS_NOTHING.test(declared) && TEXT_FORMATS.find(([, , extension]) => extension.test(name))?.[0];
  const start = text.slice(0, SNIFFED_BYTES).trimStart();
  if (/^<(?:\?xml\s|rss[\s>]|feed[\s>])/.test(start)) return 'xml';
  return byType || byName || (/^[[{]/.test(start) ? 'json' : 'text');
}
