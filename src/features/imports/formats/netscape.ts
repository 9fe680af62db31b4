import type { SessionState, StoredCookie } from '../../../contract/session.ts';
import { checkedCookie, domainFrom, expiryFrom } from './exported-cookie.ts';
import { invalidImport } from './import-text.ts';

const HTTP_ONLY = /^#HttpOnly_/i;
const FLAG = /^(?:true|false)$/i;

/** Whether the text is a cookies.txt file, by its first line or by the shape of any row. */
export function isNetscape(text: string): boolean {
  return /^# ?(?:Netscape )?HTTP Cookie File|^[ \t]*\S+[ \t]+(?:TRUE|FALSE)[ \t]+\//im.test(text);
}

function cookieOn(line: string, number: number): StoredCookie {
  const row = line.replace(HTTP_ONLY, '');
  // Pasting through a terminal or a chat turns tabs into spaces.
  const separator = row.includes('\t') ? '\t' : ' ';
  const fields = row.split(separator === '\t' ? separator : / +/).map((field) => field.trim());
  const [domain = '', subdomains = '', path = '', secure = '', expires, name, ...value] = fields;
  if (name === undefined || !FLAG.test(subdomains) || !FLAG.test(secure)) {
    throw invalidImport(
      `Line ${number} is not a cookies.txt row: domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, ` +
        'with tabs between them. Remove the line, or export the cookies again.',
    );
  }
  const cookie = {
    name,
    value: value.join(separator),
    domain: domainFrom(domain, /true/i.test(subdomains) || domain.startsWith('.')),
    path: path || '/',
    expires: expiryFrom(expires),
    httpOnly: row !== line,
    secure: /true/i.test(secure),
  };
  return checkedCookie(cookie, `The cookie on line ${number}`);
}

/** Reads Netscape's cookies.txt, as curl, wget and browser extensions write it. */
export function parseNetscape(text: string): SessionState {
  const cookies = text.split('\n').flatMap((written, index) => {
    const line = written.trim();
    return line === '' || (line.startsWith('#') && !HTTP_ONLY.test(line)) ? [] : [cookieOn(line, index + 1)];
  });
  return { cookies, origins: [] };
}
