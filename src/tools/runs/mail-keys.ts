import type { Mail } from '../../contract/api/mail.ts';
import { isUnguessable } from '../../core/redact/value-shape.ts';
import { codeIn, keysOf } from '../../engines/sign-in/read-mail.ts';
import { LONGEST_URL } from '../show-mail.ts';

/** A message may list several, as one with recovery codes does. */
const MOST_CODES = 16;
/** In a language that Keyporter does not know, a code still stands by itself. */
const ALONE = /^\d{3} ?\d{3}$/gm;
const LETS_IN = /verif|confirm|activat|reset|recover|invit|magic|log.?in|sign.?in|auth|token|unlock/i;

/** A code as the message writes it, with or without gaps, and as it is typed. */
function spellingsOf(code: string, text: string): string[] {
  const bare = code.replace(/[ -]/g, '');
  return [code, bare, ...(text.match(new RegExp([...bare].join('[ -]?'), 'g')) ?? [])];
}

/** What in a message lets its reader in: its one-time codes, and the keys in its links. */
export function keysIn(mail: Mail): string[] {
  const whole = `${mail.subject}\n${mail.text}`;
  const keys = (mail.text.match(ALONE) ?? []).slice(0, MOST_CODES).flatMap((code) => spellingsOf(code, whole));
  for (let [rest, count] = [mail, 0]; count < MOST_CODES; count++) {
    const code = codeIn(rest);
    if (code === undefined) break;
    const spellings = spellingsOf(code, whole);
    const without = (text: string): string => spellings.reduce((left, each) => left.replaceAll(each, '…'), text);
    keys.push(...spellings);
    rest = { ...rest, subject: without(rest.subject), text: without(rest.text) };
  }
  // An agent is shown only the start of a long address.
  const addresses = mail.links
    .flatMap(({ url }) => [url, url.slice(0, LONGEST_URL)])
    .flatMap((url) => URL.parse(url) ?? []);
  return [...new Set([...keys, ...addresses.flatMap(keysOfLink)])];
}

/** An order's number or an article's slug is data, unless its link says that it lets someone in. */
function keysOfLink(url: URL): string[] {
  return keysOf(url).filter((key) => isUnguessable(key) || LETS_IN.test(url.pathname + url.search));
}
