import { MIMEType } from 'whatwg-mimetype';
import type { WireRequest } from '../../contract/traffic.ts';

export interface Field {
  name: string;
  value: string;
}

/** What a request's body says. */
export interface Body {
  format: 'none' | 'form' | 'json' | 'text' | 'binary' | 'unseen';
  /** A JSON value is named by its path, as in `order.lines[0].amount`. */
  fields: Field[];
  json?: unknown;
  text?: string;
  hasFile?: boolean;
}

/** Deeper JSON is one value, so that no page can overflow the stack. */
const DEEPEST = 32;
const FORM_TEXT = /^[\w.%[\]$:-]+=\S*$/;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** The names and values that a request would send, in its query and then its body. Nothing is masked. */
export function fieldsOf(request: WireRequest): Field[] {
  return [...formFields(request.url.search), ...bodyOf(request).fields];
}

/** Goes by what the body is more than by its declared type, since scripts send JSON under any type. */
export function bodyOf({ body, headers }: Pick<WireRequest, 'body' | 'headers'>): Body {
  if (!body) return { format: 'unseen', fields: [{ name: 'body', value: '(a file or stream that cannot be shown)' }] };
  if (body.length === 0) return { format: 'none', fields: [] };
  const type = MIMEType.parse(headers['content-type'] ?? '');
  const boundary = type?.type === 'multipart' && type.parameters.get('boundary');
  const multipart = boundary && multipartBody(Buffer.from(body), boundary);
  if (multipart) return multipart;
  const text = textOf(body);
  if (text === undefined) return { format: 'binary', fields: [{ name: 'body', value: `(${body.length} bytes)` }] };
  const json = jsonOf(text);
  if (json !== undefined) return { format: 'json', fields: jsonFields(json), json, text };
  const isForm = type?.subtype === 'x-www-form-urlencoded' ? !text.startsWith('<') : FORM_TEXT.test(text);
  return isForm
    ? { format: 'form', fields: formFields(text), text }
    : { format: 'text', fields: [{ name: 'body', value: text }], text };
}

export function formFields(text: string): Field[] {
  return [...new URLSearchParams(text)].map(([name, value]) => ({ name, value }));
}

/** Only an object or a list counts. */
export function jsonOf(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function jsonFields(json: unknown, path = '', depth = 0): Field[] {
  const name = path || 'body';
  if (typeof json !== 'object' || json === null) return [{ name, value: String(json) }];
  if (depth === DEEPEST) return [{ name, value: '(nested too deeply to show)' }];
  const entries = Object.entries(json);
  if (entries.length === 0) return path ? [{ name, value: JSON.stringify(json) }] : [];
  const pathTo = (key: string): string => (Array.isArray(json) ? `${path}[${key}]` : path ? `${path}.${key}` : key);
  return entries.flatMap(([key, value]) => jsonFields(value, pathTo(key), depth + 1));
}

function textOf(bytes: Uint8Array): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The platform's own parser is asynchronous, and a paused request is decided at once. */
function multipartBody(bytes: Buffer, boundary: string): Body | undefined {
  const parts = `\r\n${bytes.toString()}`.split(`\r\n--${boundary}`).slice(1);
  if (!parts.pop()?.startsWith('--')) return undefined;
  let hasFile = false;
  const fields = parts.map((part) => {
    const end = part.indexOf('\r\n\r\n');
    const head = end < 0 ? part : part.slice(0, end);
    const name = parameterOf(head, /; *name="([^"]*)"/i) ?? 'part';
    const file = parameterOf(head, /; *filename="([^"]*)"/i);
    hasFile ||= Boolean(file);
    if (file !== undefined) return { name, value: file && `(the file ${file})` };
    return { name, value: end < 0 ? '' : part.slice(end + 4) };
  });
  return { format: 'form', fields, hasFile };
}

function parameterOf(head: string, pattern: RegExp): string | undefined {
  return pattern.exec(head)?.[1]?.replace(/%(?:22|0D|0A)/g, decodeURIComponent);
}
