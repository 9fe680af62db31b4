import { joinSpans, type Span } from '../../../core/redact/span.ts';
import { passwordColumns } from './columns.ts';
import { isOddWord, secretAt } from './value.ts';
import { anyOf, CODE, PASSWORD, PASSWORD_UNSPACED, PHRASE, PIN, POSTAL } from './words.ts';

/** How far around a label its sentence is read, which keeps the time linear. */
const NEAR = 120;

const ALSO_TYPED = 'u/p|(?:t?otp|2fa|mfa) (?:secret|seed|key)|(?:security|secret) answer';
const LABEL = new RegExp(
  `(?<phrase>${anyOf(PHRASE)})|(?<password>${anyOf(PASSWORD, ALSO_TYPED)}|${PASSWORD_UNSPACED})|` +
    `(?<code>${anyOf(CODE)}|验证码)|(?<pin>${anyOf(PIN)})|(?<short>${anyOf('pass|p|secret')})`,
  'gi',
);
/** What a label is for, as in "the password for my work account is". */
const PURPOSE =
  '(?: \\([^()\\n]{1,40}\\)| (?:for|to|on|of|at|from|i|we|they|you|that|für|pour|de|para)(?: [^\\s=]{1,80}?){1,5}?)??';
const SAYS = "is|are|was|['’]s|(?:should|will|would|must) be|ist|lautet|est|es|é|è|это";
/** What joins a label to its value: a sign, a verb, or only a space. */
const JOINT = new RegExp(
  `["'*_\`]{0,3}(?:${PURPOSE}(?:(?<sign>(?: (?:${SAYS}))?[ \\t]{0,8}(?:[-=]>|[：=→]|:(?!//)|[-–—])[*_]{0,2}(?=\\s)\\s{0,8}|` +
    `(?: (?:${SAYS}))?[ \\t]{0,8}(?:[：=]|:(?!//))|\\s?[是为は])|(?<verb> ?(?:${SAYS})(?: now)?\\s{1,8}))|(?<to> to )|\\s{1,8})`,
  'iy',
);
const USER = 'user(?: ?name| ?id)?|u|un|usr|log-?in|e-?mail|account|id|benutzer(?:name)?|usuario|as';
/** A username just before, as in "user mike, password …". */
const AFTER_USER = new RegExp(
  `(?:${anyOf(USER)}(?: is |\\s?[:=]\\s?| )\\S+|\\S@\\S+)[\\s,;/|&-]+(?:(?:and|with|und) )?(?:the |my )?$`,
  'i',
);
const AFTER_USING = /\b(?:(?:with|use|using|try) (?:the )?|here(?:['’]s| is) (?:my|the) )$/i;
/** As in "with the password from the letter". */
const DESCRIBES = /^(?:or|and|for|from|on|in|of|that|which|i|you)\s/i;
const AFTER_CHANGING = /\b(?:change|set|reset|update)\w* (?:\w+ ){0,3}$/i;
const AFTER_ASKING = /\b(?:what|which|whose|whether|if|when|why|how|where|a|an|any|every|no) (?:\w+ ){0,2}$/i;
/** As in the subject "Forgot password - nothing happens". Whoever says so has none to tell. */
const AFTER_FORGETTING = /\bforgot(?:ten)? (?:my |the )?$/i;
const OPENS_CLAUSE = /(?:^|[\n,;:.]\s*|\band )$/i;
const OWNED = /\b(?:my|our|the) $/i;

const DIGITS = /["'`]?((?:\d{2,4}(?:[ -]\d{2,4}){1,3}|(?=[a-z-]{0,12}\d)[a-z\d][a-z\d-]{3,23}))(?![\w@/]|[.,:]\d)/diy;
/** A code that is told from an order's or a voucher's by where it came from. */
const SENT_CODE =
  /\bcode (?:(?:that|which) )?(?:(?:i|they|it|you|was) (?:just )?(?:got|received|sent|texted|e-?mailed)|from (?:my|the) (?:phone|app|sms|text|authenticator))\b[^\n\d]{0,30}(\d{3}[ -]?\d{1,5})\b/dgi;
const POSTAL_PIN = /^[1-9]\d{2} ?\d{3}$/;

/** Logins without a label for the password. In the first the place says so; in the others it must look like one. */
const IN_COMMAND = /(?::\/\/[^\s/:@]{0,200}:([^\s/]{1,200})@|(?<!\S)(?:-u|--user) ["']?[^\s:]{1,200}:([^\s"']+))/dg;
const PAIRS = [
  /\b(?:log-?ins?|credentials?|creds|account|user(?:name)?(?:\/| and )pass(?:word)?)(?: details)?(?: (?:for|on|to) \S{1,80})?(?: is| are)?[:=]?\s{1,4}[^\s:/]{1,80}(?::| ?[/|] ?|,? and |, )(?!p\w*[=:])(\S+)/dgi,
  /\b(?:(?:use|try) [^\s:/]{1,80} \/|(?:login|credentials|creds): [^\s:/]{1,80}) (?!p\w*[=:])(\S+)/dgi,
  /\b(?:log|sign) ?(?:me )?(?:in|on)(?:to)?(?: \S{1,80}){0,3}? (?:as|with|using) [^\s:/]{1,80}(?::| ?[/|] ?|,? (?:and|with|using) |, )(?!p\w*[=:])(\S+)/dgi,
  /\b(?:user(?: ?name)?|log-?in)[:=]?[ \t]{1,4}(?!(?:for|of|on|to|at|id|error|code|number|ticket)\b)[^\s:/]{1,80}\s{1,4}(?!\w+[=:])(\S+)/dgi,
  /@[\w.-]{1,80}\.[a-z]{2,12}(?::| ?[/|] )(?!p\w*[=:])(\S+)/dgi,
];
const BEFORE_LABEL = /(?<!\S)(\S+) (?:is|as|was|for) (?:my|the|our) (?:\w+ )?$/di;
/** These introduce a name or a number, which may look as odd as a password. */
const NAMING = new RegExp(`^(?:${USER}|for|of|on|order|ticket|invoice|error|code|since|in)\\W?$`, 'i');
const WORDS_AFTER = 8;
const WORDS_OF_AN_ANSWER = 5;

/**
 * Where a person's message holds a password, a PIN or a code, going by the words around it. In doubt it is one: the
 * person sees what was taken out, and can say it in other words.
 *
 * @param isAwaited A form for a login or a code is open, so a short message may be its answer, with no label at all.
 * @example typedSecrets('user mike, password hunter2') // [{ start: 20, end: 27 }]
 */
export function typedSecrets(message: string, isAwaited = false): Span[] {
  const spans = [
    ...[IN_COMMAND, SENT_CODE].flatMap((pattern) => captured(message, pattern)),
    ...PAIRS.flatMap((pattern) => captured(message, pattern)).flatMap((span) => ifOdd(message, span)),
    ...(isAwaited ? bareAnswer(message) : []),
  ];
  const { headers, cells } = passwordColumns(message);
  spans.push(...cells);
  let end = 0;
  for (const label of message.matchAll(LABEL)) {
    if (label.index < end || headers.has(label.index)) continue;
    const found = labelled(message, label);
    spans.push(...found);
    end = found[0]?.end ?? end;
  }
  return joinSpans(spans);
}

function labelled(message: string, { 0: label, index, groups = {} }: RegExpExecArray): Span[] {
  const from = Math.max(0, index - NEAR);
  const before = message.slice(from, index);
  const end = index + label.length;
  JOINT.lastIndex = end;
  const joint = JOINT.exec(message);
  const start = end + (joint?.[0].length ?? 0);
  if (groups.code || groups.pin) return joint ? codeAt(message, start, groups.pin !== undefined) : [];

  const { sign, verb, to } = joint?.groups ?? {};
  const isPaired = AFTER_USER.test(before);
  const opens = OPENS_CLAUSE.test(before);
  if (groups.short && !isPaired && !(label.length > 1 && (opens || OWNED.test(before)))) return [];
  const isPhrase = groups.phrase !== undefined;
  const isTold =
    sign !== undefined ||
    (verb !== undefined && !AFTER_ASKING.test(before) && (isPaired || !groups.short)) ||
    (to !== undefined && AFTER_CHANGING.test(before));
  const isDescribed = !isPhrase && DESCRIBES.test(message.slice(start, start + 8));
  const isBare = joint !== null && !(sign ?? verb ?? to) && !isDescribed && (isPaired || !groups.short);
  const isOffered = isBare && (isPaired || AFTER_USING.test(before) || before.endsWith('--') || (isPhrase && opens));
  const sureness = sign ? 'certain' : isTold || isOffered ? 'likely' : isBare && opens ? 'possible' : 'unlikely';
  const isSubject =
    sign !== undefined && AFTER_FORGETTING.test(before) && /^\S+ \S+ \S/.test(message.slice(start, start + NEAR));
  const inQuery = /[?&]\w*$/.test(before);
  const value = joint && secretAt(message, start, { sureness: isSubject ? 'unlikely' : sureness, isPhrase, inQuery });
  if (value) return [value, ...oddWordsAfter(message, value.end)];
  if (groups.short) return [];
  const [first, last] = BEFORE_LABEL.exec(before)?.indices?.[1] ?? [];
  const earlier = last ? ifOdd(message, { start: from + (first ?? 0), end: from + last }) : [];
  return [...earlier, ...oddWordsAfter(message, end)];
}

function codeAt(message: string, start: number, isPin: boolean): Span[] {
  DIGITS.lastIndex = start;
  const [first, end] = DIGITS.exec(message)?.indices?.[1] ?? [];
  if (first === undefined || end === undefined) return [];
  const around = message.slice(Math.max(0, start - NEAR), end + NEAR);
  return isPin && POSTAL_PIN.test(message.slice(first, end)) && POSTAL.test(around) ? [] : [{ start: first, end }];
}

/** As in "the password is not the old one, it's Hunter3!". */
function oddWordsAfter(message: string, from: number): Span[] {
  const [sentence = ''] = message.slice(from, from + NEAR).split(/\n|[.?] /, 1);
  const words = [...sentence.matchAll(/(?<=\s)\S+/g)].slice(0, WORDS_AFTER);
  return words
    .filter((_, at) => !NAMING.test(words[at - 1]?.[0] ?? ''))
    .flatMap(({ 0: word, index }) => ifOdd(message, { start: from + index, end: from + index + word.length }));
}

function bareAnswer(message: string): Span[] {
  const words = [...message.matchAll(/\d{3} \d{3}\b|\S+/g)];
  if (words.length > WORDS_OF_AN_ANSWER) return [];
  return words.flatMap(({ 0: word, index: start }) => {
    const span = { start, end: start + word.length };
    return /^[\d -]{4,10}\.?$/.test(word) ? [span] : ifOdd(message, span);
  });
}

function ifOdd(message: string, { start, end }: Span): Span[] {
  const word = message.slice(start, end).replace(/[,.;?]$/, '');
  return isOddWord(word) ? [{ start, end: start + word.length }] : [];
}

function captured(message: string, pattern: RegExp): Span[] {
  return [...message.matchAll(pattern)].flatMap(({ indices = [] }) =>
    indices.slice(1).flatMap((group) => (group ? [{ start: group[0], end: group[1] }] : [])),
  );
}
