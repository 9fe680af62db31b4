import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { KeyporterError } from '../../../contract/errors.ts';
import { codeBlock } from '../blocks.ts';
import { isSetUpCode } from '../credentials/set-up-keys.ts';
import { type Content, noSignals, type ReadInput, type Reading } from '../document.ts';
import { oneLine } from '../escape.ts';
import { damaged, FORMAT_LIMITS, LONGEST_TITLE, MB } from '../limits.ts';
import { maskLines } from '../pieces.ts';
import { credentialsOf, maskedCredentials } from '../run-redactor.ts';
import { type FileType, fileTypeOf, isBinary, textFormatOf } from './file-type.ts';
import { readJson } from './json.ts';

function unsupported({ declared, signed, name }: FileType, { redactor }: ReadInput): KeyporterError {
  const type = (/^$|octet-stream/.test(declared) && signed) || declared || 'binary';
  const extension = /\.[a-z\d]{1,5}$/i.exec(name)?.[0];
  const what = redactor.text(extension ? `${type} (${extension})` : type).slice(0, 120);
  const hint =
    signed === 'application/x-ole-storage' ? ' It is an old Office file, or one locked with a password.' : '';
  return new KeyporterError(
    'unsupported_content',
    `The file is of type ${what}.${hint} Keyporter reads HTML, text, JSON, CSV, XML, PDF, xlsx, docx, PNG, JPEG, ` +
      `GIF and WebP.`,
  );
}

function readImage({ bytes, url, fileName = '', redactor }: ReadInput, mimeType: string): Reading {
  if (maskedCredentials(redactor) && isSetUpCode(`${URL.parse(url)?.pathname} ${fileName}`, '')) {
    const detail =
      "The image may be the QR code of a second factor. The site's owner can let this grant show credentials.";
    throw new KeyporterError('file_holds_secret', detail);
  }
  if (bytes.length <= FORMAT_LIMITS.imageBytes) return { kind: 'image', mimeType, bytes };
  throw new KeyporterError(
    'response_too_large',
    `The image is over the limit of ${FORMAT_LIMITS.imageBytes / MB} MB. Ask the site for a smaller one.`,
  );
}

function decode(bytes: Uint8Array, { charset, head }: FileType): string {
  const label = charset ?? /^<\?xml\s[^>]*encoding=["'](?!utf-16)([\w-]+)/i.exec(head)?.[1] ?? '';
  return legacyHookDecode(bytes, normalizeEncoding(label) ?? 'utf-8');
}

/** Reads a file of text. One that is not the JSON or CSV that it claims to be is shown as it is, so nothing is lost. */
async function readText(input: ReadInput, type: FileType): Promise<Content> {
  const { redactor } = input;
  const text = decode(input.bytes, type);
  if (text.trim() === '') return { blocks: [] };
  credentialsOf(redactor)?.learnUnderName(type.name, text);
  const format = textFormatOf(type, text);
  if (format === 'xml') return (await import('./xml.ts')).readXml(text, input);
  const json = format === 'json' && readJson(text, input);
  if (json) return json;
  const blocks = format === 'csv' ? (await import('./csv.ts')).csvBlocks(text, input) : undefined;
  return { blocks: blocks ?? [codeBlock(maskLines(text, redactor).join('\n').trimEnd())] };
}

async function readZip(input: ReadInput, type: FileType): Promise<Content> {
  const { OfficePackage } = await import('./office-package.ts');
  const file = new OfficePackage(input.bytes);
  const workbook = file.find(/^xl\/workbook\d*\.xml$/);
  const document = file.find(/^word\/document\d*\.xml$/);
  const title = file.title();
  if (workbook) return { title, blocks: (await import('./xlsx.ts')).xlsxBlocks(file, workbook, input) };
  if (document) return { title, blocks: (await import('./docx.ts')).docxBlocks(file, document, input) };
  throw unsupported(type, input);
}

async function readContent(input: ReadInput, type: FileType): Promise<Content> {
  const { signed, declared, head } = type;
  if (signed === 'application/zip') return readZip(input, type);
  // A PDF may have stray bytes before its signature.
  if (signed === 'application/pdf' || (declared === 'application/pdf' && head.includes('%PDF-'))) {
    return (await import('./pdf.ts')).readPdf(input);
  }
  if (!signed && !isBinary(type)) return readText(input, type);
  throw /^application\/pdf$|^image\/(?:png|jpeg|gif|webp)$/.test(declared)
    ? damaged(declared)
    : unsupported(type, input);
}

/**
 * Reads a response that is not HTML: an image as it is, and a document as masked blocks. Each format's library is
 * loaded when it is first needed.
 *
 * @throws `unsupported_content` naming the type, `unreadable_content` for a damaged file, or a limit's own code
 */
export async function readFormat(input: ReadInput): Promise<Reading> {
  const type = fileTypeOf(input);
  if (type.signed?.startsWith('image/')) return readImage(input, type.signed);
  const { title: own, blocks, next } = await readContent(input, type);
  const title = oneLine(input.redactor.text(own?.trim() || input.fileName || '')).slice(0, LONGEST_TITLE);
  return { kind: 'text', title, blocks, next, pruned: false, signals: noSignals(input.bytes.length) };
}
