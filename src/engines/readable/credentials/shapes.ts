import type { Span } from '../../../core/redact/span.ts';
import { isUnguessable } from '../../../core/redact/value-shape.ts';
import { providerTokens } from './secretlint.ts';

/** Prose and slugs have no run of so many letters and digits, so the rules see few words. */
const KEY_RUN = 16;
const IS_ALPHANUMERIC = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[a-z\d]/i.test(String.fromCharCode(code))),
);
/** These tokens may have none either. */
const BROKEN_UP = /glpat-|dckr_pat_|xox[a-z]-/g;
const WORD_CHARACTER = /[\w.+/=:-]/;
const WORD_REST = /[\w.+/=:-]{0,8000}/y;
const LONGEST_PREFIX = 80;
/** Every provider's token starts with a few letters and a sign, but for two. */
const PREFIXED = /(?:^|[^A-Za-z\d])(?:[A-Za-z]{2,8}[_.-]|dapi|AIza)/;
/** What secretlint lacks: prefixes that say "secret" themselves, Google's keys and age's. */
const OTHER_TOKENS =
  /(?<![A-Za-z\d])(?:[sr]k[_-](?:live|test|prod|proj|ant)[_-][\w-]{16,}|(?:sk[_-]|whsec_|secret_)[A-Za-z\d]{24,}|AIza[\w-]{35}|AGE-SECRET-KEY-1[A-Z\d]{58})/g;
/** One in an address is left to the rules for addresses. */
const SIGNED_JWT = /^(?:[\w-]+[=:])?(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})\.?$/d;
const POSITION = /(?:cursor|page|next|prev|after|before|continuation|sync)\w*[^\w\n]{0,4}$|[?&]$/i;

const OTP_SECRET = /otpauth(?:-migration)?(?::|%3A)\S{0,400}?(?:secret|data)(?:=|%3D)((?:[\w+/]|%2[BF]){16,})/dgi;
const URL_PASSWORD = /:\/\/[^\s/:@]{0,100}:([^\s/@]{6,200})@[\w[]/dg;
/** In the forms of crypt(3), PHC and Django. A weak password can be worked out from one. */
const PASSWORD_HASH =
  /(?:\$(?:2[abxy]|argon2(?:id?|d)|scrypt|apr1|[156yPH])|pbkdf2_sha\d+)\$((?:[\w./+=,$-]|\\\/){28,300})/dg;
const PLACEHOLDER = /^[$<{[%*]|pass|secret|^x+$|^[a-z_-]+$|^[A-Z_]+$/;

const KEY_START = /BEGIN (?:[A-Z\d]+ ){0,2}PRIVATE KEY(?: BLOCK)?[ \\]?-|Private-Lines: \d+/g;
const KEY_END = /-END |- END |Private-MAC/;
const KEY_LINE = /(?<!\\)[A-Za-z\d+/]+=*|(?<=\\[nr])[A-Za-z\d+/]+=*/g;
const LONGEST_KEY = 20_000;
/** Room for the headers of an encrypted key, and for what a viewer puts between lines. */
const [BEFORE_KEY, BETWEEN_LINES] = [300, 24];
const FULL_LINE = 40;
const A_FULL_LINE = new RegExp(`[A-Za-z\\d+/]{${FULL_LINE}}`);

function groupOf(match: RegExpMatchArray, offset = 0): Span {
  const [start = 0, end = 0] = match.indices?.[1] ?? [];
  return { start: offset + start, end: offset + end };
}

/** Places in words that could be keys, in order. It looks backwards from where a run would end, and so skips most text. */
function keyLikePlaces(text: string): number[] {
  const places = text.search(BROKEN_UP) < 0 ? [] : Array.from(text.matchAll(BROKEN_UP), ({ index }) => index);
  for (let start = 0; start + KEY_RUN <= text.length; ) {
    let at = start + KEY_RUN - 1;
    while (at >= start && IS_ALPHANUMERIC[text.charCodeAt(at)] === 1) at--;
    if (at < start) places.push(start);
    start = at < start ? start + KEY_RUN : at + 1;
  }
  return places.length > 1 ? places.sort((a, b) => a - b) : places;
}

function* tokens(text: string, places: number[]): Generator<Span> {
  let from = 0;
  for (const index of places) {
    if (index < from) continue;
    let start = index;
    while (start > Math.max(from, index - LONGEST_PREFIX) && WORD_CHARACTER.test(text.charAt(start - 1))) start--;
    WORD_REST.lastIndex = index;
    WORD_REST.test(text);
    from = WORD_REST.lastIndex;
    const word = text.slice(start, from);
    const jwt = SIGNED_JWT.exec(word);
    const ofJwt = jwt && groupOf(jwt, start);
    if (
      ofJwt &&
      !POSITION.test(text.slice(Math.max(0, start - 30), start)) &&
      !POSITION.test(text.slice(start, ofJwt.start))
    )
      yield ofJwt;
    if (!PREFIXED.test(word)) continue;
    const others = [...word.matchAll(OTHER_TOKENS)].map(({ 0: found, index }) => ({
      start: index,
      end: index + found.length,
    }));
    for (const span of [...providerTokens(word), ...others]) {
      // Documentation writes `ghp_xxxx…` in full length.
      const token = word.slice(span.start, span.end);
      if (isUnguessable(token) && !/(.)\1{11}/.test(token)) yield { start: start + span.start, end: start + span.end };
    }
  }
}

/** The lines between a key's first and last, which stay so that a reader knows what was there. */
function* privateKeys(text: string): Generator<Span> {
  let from = 0;
  for (const { 0: head, index } of text.matchAll(KEY_START)) {
    if (index < from) continue;
    const at = index + head.length;
    if (!A_FULL_LINE.test(text.slice(at, at + BEFORE_KEY + FULL_LINE))) continue;
    const body = text.slice(at, at + LONGEST_KEY).split(KEY_END, 1)[0] ?? '';
    let [last, wasFull]: [Span | undefined, boolean] = [undefined, false];
    for (const { 0: line, index: place } of body.replace(/\\[nr]/g, '  ').matchAll(KEY_LINE)) {
      const span = { start: at + place, end: at + place + line.length };
      if (last ? span.start - last.end > BETWEEN_LINES : place > BEFORE_KEY) break;
      const isFull = line.length >= FULL_LINE;
      const adjoins = last !== undefined && /^(?:\s|\\[nr])*$/.test(text.slice(last.end, span.start));
      const isLast = wasFull && line.length % 4 === 0 && /[A-Za-z]/.test(line);
      if (!isFull && !isLast) continue;
      wasFull = isFull;
      if (last && adjoins) last.end = span.end;
      else {
        if (last) yield last;
        last = span;
      }
    }
    if (last) yield last;
    from = last?.end ?? at;
  }
}

/** Where a text has credentials that are known by their shape alone. */
export function shapedCredentials(text: string): Span[] {
  const places = keyLikePlaces(text);
  const spans = text.includes('$') ? Array.from(text.matchAll(PASSWORD_HASH), (match) => groupOf(match)) : [];
  if (places.length === 0) return spans;
  for (const token of tokens(text, places)) spans.push(token);
  if (text.includes('otpauth')) spans.push(...Array.from(text.matchAll(OTP_SECRET), (match) => groupOf(match)));
  if (text.includes('PRIVATE KEY') || text.includes('Private-Lines'))
    for (const key of privateKeys(text)) spans.push(key);
  return spans;
}

/** Where a text spells out an address with a password in it, as a database's settings do. */
export function addressPasswords(text: string): Span[] {
  if (!text.includes('@') || !text.includes('://')) return [];
  return [...text.matchAll(URL_PASSWORD)]
    .filter(([, password = '']) => !PLACEHOLDER.test(password))
    .map((match) => groupOf(match));
}
