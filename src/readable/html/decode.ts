import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { computedMIMEType, MIMEType } from 'whatwg-mimetype';
import type { ReadInput } from '../document.ts';

type Body = Pick<ReadInput, 'bytes' | 'contentType'>;

/** Whether a browser would show the body as a web page. */
export function isHtml({ bytes, contentType }: Body): boolean {
  const { essence } = computedMIMEType(bytes, { contentTypeHeader: contentType });
  return essence === 'text/html' || essence === 'application/xhtml+xml';
}

/** Decodes a page as a browser does: by its byte order mark, then the header's charset, then its `<meta>`. */
export function decodePage({ bytes, contentType }: Body): string {
  const transportLayerEncodingLabel = MIMEType.parse(contentType ?? '')?.parameters.get('charset');
  const defaultEncoding = isUtf8(bytes) ? 'UTF-8' : 'windows-1252';
  return legacyHookDecode(bytes, sniffEncoding(bytes, { transportLayerEncodingLabel, defaultEncoding }));
}
