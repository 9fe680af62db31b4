import type { Span } from '../../../core/redact/span.ts';
import { anyOf, COMPOUNDS, SMALL_WORDS, STATES } from './words.ts';

/** What the words before a value say of it. */
export interface Lead {
  /**
   * That a password follows: `certain` after a colon, `likely` after "is" or a username, `possible` after a label that
   * opens its clause.
   */
  sureness: 'certain' | 'likely' | 'possible' | 'unlikely';
  isPhrase: boolean;
  inQuery: boolean;
}

const whole = (list: string): RegExp => new RegExp(`^(?:${list})[!?:"”)]*$`, 'i');
const SMALL = whole(SMALL_WORDS);
const STATE = whole(STATES);
const COMPOUND = whole(COMPOUNDS);
const DENIAL = whole("not|no|too|being|\\w+n['’]t|nicht");
const QUESTION = whole('how|what|why|where|when|which|who|can|could|is|are|do|does|should|will');

const QUOTED =
  /"([^"\n]+)"(?!\w)|'([^\n]{1,200}?)'(?![^\s,.;:!?)}])|```\n?([^`]+?)\n?```|`([^`\n]+)`|[“„«‘「]([^\n”“»’」]{1,200})[”“»’」]/dy;
const WORD = /[ \t]*(\S+)/dy;
/** More than the longest recovery phrase. */
const MOST_WORDS = 40;
const TASKS = 'check|open|go|log|sign|look|find|get|show|tell|list|read|download|fetch|see|try|use';
/** Where a message goes on after a password of several words. */
const GOES_ON = new RegExp(
  `^[ \\t]+(?:[-–—/|]\\s|\\(|${anyOf(
    `then (?:you|i|it|please|${TASKS})`,
    'please|pls|thanks|thank you|thx|but|because|(?:can|could|would) you|user(?:name)?|login|e-?mail',
    `(?:and|so|now|to) (?:then|my|i|it|the (?:user\\w*|site|code|login|e-?mail)|user\\w*|${TASKS})`,
    `(?:${TASKS}) (?:my|the|our|me)`,
    '(?:for|on|at) \\S+\\.\\w+',
  )})`,
  'i',
);
const TASK = whole(TASKS);
const LEADS_ON = whole('me|us|to|i|we|you|a|the');
/** A word by itself, as in "horse, battery, staple". */
const LIST_GOES_ON = /^ ?\p{L}+(?:[,.\n]|$)/u;
/** An address, a file, a date, an amount, an ordinal or a word with a hyphen. */
const ORDINARY =
  /^\W*(?:https?:\/\/.*|[\w.+-]+@[\w-]+\.[\w.-]+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[:/].*)?|[\w-]+:\d+\S*|[\d\W]+(?:st|nd|rd|th|[ap]m)?|\d+-[a-z]+|1password|[a-z'’/-]+)\W*$/i;

/** Whether a word looks like a password wherever it stands. */
export function isOddWord(word: string): boolean {
  return (
    word.length >= 6 &&
    /\p{L}/u.test(word) &&
    /[\d@#$%^&*+=!]/.test(word) &&
    (word.length > 200 || !ORDINARY.test(word))
  );
}

/** The password that starts here, unless the words here are a remark about one, as in "is too short". */
export function secretAt(message: string, start: number, { sureness, isPhrase, inQuery }: Lead): Span | undefined {
  const [inAddress] = (inQuery && /^[^\s&#]+/.exec(message.slice(start))) || [];
  if (inAddress) return { start, end: start + inAddress.length };
  QUOTED.lastIndex = start;
  const quoted = QUOTED.exec(message)?.indices?.slice(1).find(Boolean);
  if (quoted) return { start: quoted[0], end: quoted[1] };
  const spans = clauseAt(message, start, isPhrase);
  const words = spans.map((span) => message.slice(span.start, span.end));
  const [first] = words;
  const span = { start: spans[0]?.start ?? start, end: spans.at(-1)?.end ?? start };
  if (!first || /^[.…?]+$/.test(first)) return undefined;
  if (isOddWord(first) || /^\d{4,}$/.test(first))
    return words.length > 1 && STATE.test(words[1] ?? '') ? spans[0] : span;
  if (sureness === 'unlikely') return undefined;
  if (sureness === 'certain') {
    const isQuestion = QUESTION.test(first) && words.length > 2 && words.at(-1)?.endsWith('?');
    return isQuestion || (words.length <= 3 && words.every(isPlain) && words.some((word) => STATE.test(word)))
      ? undefined
      : span;
  }
  if (sureness === 'possible' && words.slice(1).some(isPlain)) return undefined;
  return isRemark(words) ? undefined : span;
}

function isPlain(word: string): boolean {
  return SMALL.test(word) || STATE.test(word) || COMPOUND.test(word) || /^\d{1,3}$/.test(word);
}

/** "Correct horse battery staple" is none, since what follows its first word does not go with it. */
function isRemark(words: string[]): boolean {
  const [first = ''] = words;
  if (DENIAL.test(first) || COMPOUND.test(first) || words.every(isPlain)) return true;
  const isAbout = (word: string, at: number): boolean =>
    (STATE.test(word) || COMPOUND.test(word)) && isPlain(words[at + 1] ?? 'a');
  return isPlain(first) && words.some(isAbout);
}

/** The words up to the end of the line or the clause. After a first word that is odd, any common word ends it. */
function clauseAt(message: string, start: number, isPhrase: boolean): Span[] {
  const spans: Span[] = [];
  let isOdd = false;
  for (let at = start, afterComma = false, wasSmall = false; spans.length < MOST_WORDS; ) {
    WORD.lastIndex = at;
    const [from, to] = WORD.exec(message)?.indices?.[1] ?? [];
    if (from === undefined || to === undefined) break;
    const written = message.slice(from, to);
    const word = written.replace(/(?<=.)[,.;。，]$/, '');
    const isCommon = SMALL.test(word) || TASK.test(word);
    // No password ends in "me" or "to", so what follows such a word is more of it.
    const goesOn = !wasSmall && GOES_ON.test(message.slice(at, at + 100));
    if (at > start && (goesOn || ((isOdd || afterComma) && isCommon))) break;
    if (at === start) isOdd = !isPhrase && (isOddWord(word) || /^\d{4,}$/.test(word));
    spans.push({ start: from, end: from + word.length });
    afterComma = word !== written;
    wasSmall = !afterComma && LEADS_ON.test(word);
    const isList = isPhrase || (!isOdd && LIST_GOES_ON.test(message.slice(to, to + 100)));
    if (afterComma && !(isList && written.endsWith(','))) break;
    at = to;
  }
  return spans;
}
