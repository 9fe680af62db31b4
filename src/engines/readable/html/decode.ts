import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import type { FileType } from '../formats/file-type.ts';

/** Decodes a page as a browser does: by its byte order mark, then the header's charset, then its `<meta>`. */
export function decodePage(bytes: Uint8Array, { charset }: FileType): string {
  const defaultEncoding = isUtf8(bytes) ? 'UTF-8' : 'windows-1252';
  return legacyHookDecode(bytes, sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding }));
}
