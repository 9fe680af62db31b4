import { isUtf8 } from 'node:buffer';
import { unescape as percentDecode } from 'node:querystring';
import { MIMEType } from 'whatwg-mimetype';
import { type HttpReply, headerOf } from '../../core/net/http.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { isHtml } from '../readable/convert.ts';
import { fileTypeOf } from '../readable/formats/file-type.ts';
import { extensionOf } from '../readable/media-types.ts';
import type { RunFile } from '../view/run-files.ts';

/** The name that a `Content-Disposition` header gives a download. */
export function fileNameIn(disposition: string | undefined): string | undefined {
  if (!disposition) return undefined;
  // Its parameters are written like a media type's.
  const parameters = MIMEType.parse(`x/y;${disposition}`)?.parameters;
  const [, charset, escaped] = /^([\w-]*)'[^']*'(.+)/.exec(parameters?.get('filename*') ?? '') ?? [];
  if (escaped) return /^utf-8$/i.test(`${charset}`) ? percentDecode(escaped) : unescape(escaped);
  // Header bytes arrive one to a character. Browsers read them as UTF-8 if they can, and undo percent escapes.
  const bytes = Buffer.from(parameters?.get('filename') ?? '', 'latin1');
  return percentDecode(bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1')) || undefined;
}

/** What a reply holds as a file, named as a browser would save it. A web page is none, unless it is sent to be saved. */
export function fileIn(
  url: URL,
  { headers, body: bytes }: Omit<HttpReply, 'status'>,
  redactor: Redactor,
): RunFile | undefined {
  const disposition = headerOf(headers, 'content-disposition');
  const isAttachment = /^\s*attachment/i.test(disposition ?? '');
  const contentType = headerOf(headers, 'content-type');
  const type = fileTypeOf({ bytes, contentType, url: url.href, mode: 'full', redactor });
  if (!isAttachment && (isHtml(type) || (bytes.length === 0 && !type.declared))) return undefined;
  // A secret may have a slash in it, so the path is masked before it is cut.
  const last = redactor.text(url.pathname).split('/').findLast(Boolean) ?? 'download';
  const given = fileNameIn(disposition);
  const name = given ?? percentDecode(last);
  const isNamed = /\.(?!(?:php|aspx?|ashx|jsp|cgi|do)$)[a-z\d]+$/i.test(name);
  // A name such as `Makefile` is complete, and plain text is what servers call anything.
  const isKnown = !given && !isNamed && type.declared !== 'text/plain';
  const extension = isKnown ? (extensionOf(type.declared) ?? extensionOf(type.signed ?? '')) : undefined;
  return { name: extension ? `${name}.${extension}` : name, bytes };
}
