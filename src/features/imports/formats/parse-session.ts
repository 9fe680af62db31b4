import { lineAt } from '../../../contract/parse.ts';
import type { SessionState } from '../../../contract/session.ts';
import { cookieKey, isExpired } from '../../../core/session/cookie.ts';
import { isCurl, parseCurl } from './curl.ts';
import { parseHar } from './har.ts';
import { parseHeaders } from './headers.ts';
import { importText, invalidImport } from './import-text.ts';
import { propertiesOf } from './json-cookie.ts';
import { isNetscape, parseNetscape } from './netscape.ts';
import { parseStorageState } from './storage-state.ts';

export interface ParsedSession {
  state: SessionState;
  format: 'storage-state' | 'cookie-json' | 'cookies.txt' | 'har' | 'cookie-header' | 'curl';
}

/** V8 gives either the position of the fault, or the ten characters on each side of it. */
function faultPosition(text: string, message: string): number {
  const position = /in JSON at position (\d+)|after JSON at position (\d+)/.exec(message);
  if (position) return Number(position[1] ?? position[2]);
  const [, token = '', cut, excerpt] =
    /^Unexpected token '(.+?)', (\.\.\.)?"(.*)"(?:\.\.\.)? is not/s.exec(message) ?? [];
  if (excerpt === undefined) return text.trimEnd().length;
  return text.indexOf(excerpt) + (cut ? 10 : excerpt.indexOf(token));
}

/** `JSON.parse`, with an error that names the line. V8's own message quotes the text, and so must not get out. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = faultPosition(text, (error as Error).message);
    const cause =
      position >= text.trimEnd().length
        ? 'it ends too early, as if it was cut off'
        : 'look for a stray or missing comma, quote or bracket';
    throw invalidImport(`The JSON is broken on line ${lineAt(text, position)}: ${cause}. Export the session again.`);
  }
}

function parseText(text: string, siteUrl: URL): ParsedSession {
  if (/^\s*[[{]/.test(text)) {
    const json = parseJson(text);
    const parts = propertiesOf(Array.isArray(json) ? undefined : json);
    if (parts.has('log')) return { state: parseHar(parts.get('log')), format: 'har' };
    const state = parseStorageState(json, siteUrl);
    return { state, format: parts.has('origins') || state.origins.length > 0 ? 'storage-state' : 'cookie-json' };
  }
  if (isCurl(text)) return { state: parseCurl(text, siteUrl), format: 'curl' };
  if (isNetscape(text)) return { state: parseNetscape(text), format: 'cookies.txt' };
  return { state: parseHeaders(text, siteUrl), format: 'cookie-header' };
}

/** Storage must be shallow enough to be written out again. */
function requireStorable(state: SessionState): void {
  try {
    JSON.stringify(state);
  } catch {
    throw invalidImport('The storage in this file is nested too deeply. Save the state without IndexedDB.');
  }
}

/**
 * Reads a session in any of the formats of docs/importing.md, which it tells apart by their content. Expired
 * cookies are left out; what lies outside the site's boundary is not, so pass the state through `keepInside`.
 *
 * @param siteUrl where cookies belong when the file does not say
 * @throws `invalid_import`, with the place and the cause and nothing from the file
 */
export function parseSession(bytes: Uint8Array, siteUrl: URL): ParsedSession {
  const { state: written, format } = parseText(importText(bytes), siteUrl);
  const { origins, userAgent } = written;
  if (userAgent && !/^[\x20-\x7e]{1,1024}$/.test(userAgent)) {
    throw invalidImport('The User-Agent is not one line of plain text. Export the session again.');
  }
  const now = Date.now() / 1000;
  const latest = new Map(written.cookies.map((cookie) => [cookieKey(cookie), cookie]));
  const cookies = [...latest.values()].filter((cookie) => !isExpired(cookie, now));
  if (cookies.length + origins.length === 0) {
    const cause = latest.size > 0 ? 'Every cookie in the file has expired' : 'The file holds no cookies and no storage';
    throw invalidImport(`${cause}. Sign in to the site in your browser, then export the session from a page of it.`);
  }
  const state = { cookies, origins, ...(userAgent && { userAgent }) };
  requireStorable(state);
  return { state, format };
}
