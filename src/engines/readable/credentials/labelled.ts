import type { Span } from '../../../core/redact/span.ts';
import { isUuid } from '../../../core/redact/value-shape.ts';
import { HANDS_OVER, type Label, labelAtEnd, NOUN, namesOtherValue } from './labels.ts';
import { inlineCodes, listedCodes } from './recovery-codes.ts';
import { setUpKeys } from './set-up-keys.ts';
import { before, matchAt, REACH, sectionAt, spanOf, stretchAt } from './stretch.ts';
import { couldBeId, couldBeToken, GROUPED, isRandomGroups, TOKEN } from './values.ts';

const LONG_ENOUGH_UNLABELLED = 20;
const IBAN = /^[A-Z]{2}\d\d[A-Z]{0,4}\d{7}[A-Z\d]*$/;
/** Words on a value's line that make it something else. */
const OF_OTHER_THINGS =
  /\b(?:commit|deployed|build|release|revision|order|invoice|tracking|parcel|fingerprint|checksum)\b[^\n]*\n?$/i;
const LEAD_ENDS = /^.*(?:[\n\v,;{(<]|[.!?] )/s;

/** What stands between a label and its value: a remark, signs and white space, and the buttons beside a key. */
const BETWEEN =
  /(?: ?\([^()\n]{0,40}\))?(?:["'],\s*["']value)?(?: (?:for|of) [^\n:]{1,40}(?=:| is ))?(?: (?:is|are|ist|est|es|manually)\b)?(?:[^\S\v]|[:：=>"'`*“„«[\\]|\b(?:Copy|Show|Hide|Reveal|Bearer|Token|Basic)\b){0,80}/y;
const TOKEN_HERE = new RegExp(TOKEN.source, 'y');
const GROUPED_HERE = new RegExp(GROUPED.source, 'y');
const COULD_HOLD_VALUE = /[\w+/~-]{12}|\d|[A-Z]{4}|[a-z]{4}[ -][a-z]{4}/;

/** The value that a label stands right before. */
function valueAfter(text: string, at: number, between: string, lead: string, label: Label): Span | undefined {
  const isTied = /[:：=>]|\b(?:is|ist|est|es)\b/.test(between) || /bearer$/i.test(lead);
  if (between === '' || (!isTied && !label.isWhole && lead.trim().split(/\s+/).length > 4)) return undefined;
  const grouped = matchAt(GROUPED_HERE, text, at);
  if (grouped && isRandomGroups(grouped[0])) return spanOf(grouped);
  const token = matchAt(TOKEN_HERE, text, at);
  if (!token || !couldBeToken(token[0], !label.isBare && (isTied || label.isWhole))) return undefined;
  return isTied || label.isWhole || !couldBeId(token[0]) ? spanOf(token) : undefined;
}

/** The random words of a stretch that nothing else names. */
function unnamedTokens(stretch: string, offset: number, mustStandAlone: boolean): Span[] {
  return [...stretch.matchAll(TOKEN)].flatMap((token) => {
    const { 0: value, index } = token;
    if (value.length < LONG_ENOUGH_UNLABELLED || !couldBeToken(value, false) || IBAN.test(value)) return [];
    const lead = before(stretch, index);
    const fits = mustStandAlone ? /(?:[\n\v:]|^)\s*$/.test(lead) : !isUuid(value) || /(?:key|value)\W*$/i.test(lead);
    const isOther = namesOtherValue(lead) || OF_OTHER_THINGS.test(lead) || /[?&]\w+=$/.test(lead);
    return fits && !isOther ? spanOf(token, offset) : [];
  });
}

/** Those in the array or object that a JSON property holds. */
function nestedTokens(text: string, at: number): Span[] | undefined {
  const opener = matchAt(/["']: ?([[{])/y, text, at)?.[1];
  if (!opener) return undefined;
  return unnamedTokens(stretchAt(text, at, REACH.list).split(opener === '[' ? ']' : '}', 1)[0] ?? '', at, false);
}

/** The one that follows a sentence such as "Copy your new token now". */
function handedOver(text: string, at: number): Span[] {
  const first = unnamedTokens(stretchAt(text, at, REACH.sentence), at, true).slice(0, 1);
  const around = first.length > 0 ? text.slice(Math.max(0, at - 2 * REACH.label), at + REACH.sentence) : '';
  return HANDS_OVER.test(around) ? first : [];
}

/**
 * Where a text has credentials that only a label, a heading or a sentence gives away. Blocks are on lines of their
 * own, a heading starts with `# `, and `\v` ends a table's row.
 */
export function labelledCredentials(text: string): Span[] {
  if (!COULD_HOLD_VALUE.test(text)) return [];
  const spans = setUpKeys(text);
  // Mentions that follow each other closely share one look ahead, or a text of nothing else would take quadratic time.
  const looked = { title: -Infinity, codes: -Infinity, sentence: -Infinity };
  const looksAhead = (kind: keyof typeof looked, at: number, found: () => Span[]): void => {
    if (at - looked[kind] < REACH.sentence / 2) return;
    spans.push(...found());
    looked[kind] = at;
  };
  let headingAt = text.indexOf('\n# ');
  for (const noun of text.matchAll(NOUN)) {
    const { end } = spanOf(noun);
    const lead = before(text, end).replace(LEAD_ENDS, '');
    const label = labelAtEnd(lead);
    // What a look ahead has covered ends at a heading.
    for (; headingAt >= 0 && headingAt < end; headingAt = text.indexOf('\n# ', headingAt + 1))
      looked.title = looked.codes = -Infinity;
    if (!label) continue;
    const between = matchAt(BETWEEN, text, end)?.[0] ?? '';
    const at = end + between.length;
    const isHeading = /^#+ /.test(lead) && /^[^\w\n]*\n/.test(between);
    const value = valueAfter(text, at, between, lead, label);
    if (value) spans.push(value);
    if (label.kind === 'codes') {
      if (/[:：=>]|\b(?:is|are)\b/.test(between) || (label.isWhole && between.includes('\n')))
        spans.push(...inlineCodes(text, at));
      if (isHeading) spans.push(...listedCodes(text, end, true));
      else if (/[:：]\W*\n/.test(between)) looksAhead('title', at, () => listedCodes(text, at, true));
      else looksAhead('codes', at, () => listedCodes(text, at, false));
    } else if (label.isWhole && isHeading)
      spans.push(...unnamedTokens(sectionAt(text, end, REACH.section), end, false));
    else {
      const nested = nestedTokens(text, end);
      if (nested) spans.push(...nested);
      else if (!value) looksAhead('sentence', end, () => handedOver(text, end));
    }
  }
  return spans;
}
