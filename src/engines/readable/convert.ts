import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import type { ReadInput, Reading } from './document.ts';
import { type FileType, fileTypeOf } from './formats/file-type.ts';
import { readHtml } from './html/read-html.ts';

const UNDECLARED = /^$|^(?:unknown|application)\/unknown$|^\*\/\*$/;
const HTML_START =
  /^(?:\xef\xbb\xbf)?\s*<(?:!doctype html|!--|(?:html|head|body|title|script|style|div|table|h1|p|a)[\s>])/i;

/** Whether a browser would show the file as a web page. A file signature outranks a wrong label. */
export function isHtml({ declared, signed, head }: FileType): boolean {
  if (signed) return false;
  return (
    declared === 'text/html' ||
    declared === 'application/xhtml+xml' ||
    (UNDECLARED.test(declared) && HTML_START.test(head))
  );
}

/** Decodes a page as a browser does: by its byte order mark, then the header's charset, then its `<meta>`. */
function decodePage(bytes: Uint8Array, { charset }: FileType): string {
  const defaultEncoding = isUtf8(bytes) ? 'UTF-8' : 'windows-1252';
  return legacyHookDecode(bytes, sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding }));
}

/** Reads a document of any type on the calling thread. */
export async function convert(input: ReadInput, type = fileTypeOf(input), maxWork?: number): Promise<Reading> {
  if (isHtml(type)) return readHtml(decodePage(input.bytes, type), input, maxWork);
  return (await import('./formats/read-format.ts')).readFormat(input);
}
