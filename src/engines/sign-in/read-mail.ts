import type { Mail } from '../../contract/api/mail.ts';
import { CODE, plain, SIGN_IN } from '../walls/words.ts';
import { carriesNonce } from '../writes/links.ts';
import { signsOut } from '../writes/sign-out.ts';
import { CODE_NOUN, LETS_IN, NOT_THE_WAY_IN, OTHER_NUMBER } from './mail-words.ts';

/** A sign-in's message says its piece at the start. */
const TEXT_READ = 10_000;
const NEARBY = 80;
const SHAPES = /\d(?: \d){3,9}|\d{3,4} \d{3,4}|[A-Z\d]{3,5}-[A-Z\d]{3,5}|[A-Za-z\d]{4,10}/;
/** Not a part of an amount, a date, a time, an address or a longer number. */
const CANDIDATE = new RegExp(`(?<![\\w#$€£/@+=-]|\\d[.,: ])(?:${SHAPES.source})(?![\\w@%/-]|[.,: ]\\d)`, 'g');
const CONVINCING = 3;
const KEY = /[\w~%.=:+-]{16,}/g;

/** The one-time code in a message. `digits` is how many characters the page's fields take, if they say. */
export function codeIn(mail: Mail, digits?: number): string | undefined {
  const text = `${mail.subject}\n${mail.text.slice(0, TEXT_READ)}`;
  let best = { code: undefined as string | undefined, score: CONVINCING - 1 };
  for (const { 0: written, index } of text.matchAll(CANDIDATE)) {
    const bare = written.replace(/[ -]/g, '');
    if (digits !== undefined && bare.length > digits) continue;
    const before = text.slice(Math.max(0, index - NEARBY), index);
    const score = rateCode(bare, before, text.slice(index + written.length)) + (bare.length === (digits ?? 6) ? 1 : 0);
    if (score > best.score) best = { code: /\D/.test(bare) && bare.length !== digits ? written : bare, score };
  }
  return best.code;
}

function rateCode(code: string, before: string, after: string): number {
  const isNamed = (words: string): boolean => CODE.test(plain(words)) || CODE_NOUN.test(plain(words));
  const alone = /(?:^|\n)$/.test(before) && /^(?:\n|$)/.test(after);
  const lead = before.split(/[.!?]\s/).at(-1) ?? '';
  const introduced = isNamed(lead) && /(?::|\bis)\s*$/.test(lead);
  if (OTHER_NUMBER.test(plain(lead.slice(-NEARBY / 3)))) return 0;
  // These may as well be a word or a year.
  if (!/^\d+$/.test(code) || /^(?:19|20)\d\d$/.test(code)) {
    const isWord = !/\d/.test(code) && /[a-z]/.test(code);
    if (isWord || !(introduced || (alone && /\d/.test(code) && isNamed(before)))) return 0;
  }
  const followed = isNamed(after.slice(0, NEARBY / 2).split(/[.\n]/)[0] ?? '');
  return (alone ? 2 : 0) + (introduced ? 2 : 0) + (isNamed(lead) || followed ? 3 : alone && isNamed(before) ? 1 : 0);
}

/**
 * The link in a message that signs in. A "this was not me" link beside it may lock the account, so one that does not
 * say what it is for is taken only if it is the only one with a key in it, and `mayGuess`.
 */
export function linkIn(mail: Mail, isTrusted: (url: URL) => boolean, mayGuess: boolean): URL | undefined {
  const keyed = mail.links.flatMap(({ label, url: href }, index) => {
    const url = new URL(href);
    if (!isTrusted(url) || keysOf(url).length === 0 || signsOut(url.href) || carriesNonce(url)) return [];
    const path = url.pathname.replace(KEY, (part) => (/\d/.test(part) ? '' : part)).replace(/[\W_]+/g, ' ');
    const [own, around] = [plain(`${label} ${path}`), plain(sentenceOf(mail.text, `[link ${index + 1}]`))];
    return [{ url, own, around }];
  });
  const safe = keyed.filter(({ own, around }) => !NOT_THE_WAY_IN.test(`${own} ${around}`));
  const saysSo = (words: string): boolean => SIGN_IN.test(words) || LETS_IN.test(words);
  const guess = mayGuess && keyed.length === 1 ? safe[0] : undefined;
  return (safe.find(({ own }) => saysSo(own)) ?? safe.find(({ around }) => saysSo(around)) ?? guess)?.url;
}

/** The parts of an address that may be its one-time key. */
export function keysOf({ pathname, search, hash }: URL): string[] {
  const values = [
    ...pathname.split('/'),
    ...`${search}&${hash}`.split(/[?&#/]/).map((pair) => pair.replace(/^\w*=/, '')),
  ];
  return values.filter(
    (value) => value.length >= 8 && /\d|[a-z].*[A-Z]|^[a-z]{20}/.test(value) && !/%40|@/.test(value),
  );
}

/** The sentence in which a link stands, or the one that leads up to a link on a line of its own. */
function sentenceOf(text: string, mark: string): string {
  const at = text.indexOf(mark);
  if (at < 0) return '';
  const before = text
    .slice(Math.max(0, at - 2 * NEARBY), at)
    .trimEnd()
    .replace(/[.!?]$/, '');
  const after = text.slice(at + mark.length, at + mark.length + NEARBY);
  return `${before.split(/[.!]\s|\[link \d+\]/).at(-1)} ${after.split(/[.!?\n]/)[0]}`;
}
