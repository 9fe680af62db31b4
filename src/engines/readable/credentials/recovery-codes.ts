import { replaceSpans, type Span } from '../../../core/redact/span.ts';
import { namesOtherValue } from './labels.ts';
import { matchAt, REACH, sectionAt, spanOf } from './stretch.ts';

const SPELLING = String.raw`(?:\d{3,5}(?: \d{3,5}){1,7}|[A-Z\d]{4,5}(?: [A-Z\d]{4,5}){1,7}|[A-Za-z\d]{3,40}(?:-[A-Za-z\d]{3,8}){0,11})(?![\w/@-]|[.:]\d)`;
const CODE = new RegExp(String.raw`(?<![\w/:#@-]|\d\.)${SPELLING}`, 'g');
const CODE_HERE = new RegExp(SPELLING, 'y');
const SEPARATOR = /(?:[ ,;"'`\\]|\band\b){1,12}/y;
/** What may stand around codes on a line of nothing else. */
const DECORATION = /^(?:[\s\p{P}\p{S}]|\b\d{1,2}\b|\b(?:un)?used\b|\bcopy\b|\b(?:code|value)\b)*$/iu;
const SHORTEST_CODE = 6;
const [LONGEST_CAPTION, MOST_INLINE] = [30, 50];
/** So many codes of one shape are a list of them, whatever mentioned them. */
const LIST_OF_CODES = 4;

/** Its groups are of one length, which those of a date, a UUID and most serial numbers are not. */
function isCode(word: string): boolean {
  const groups = word.split(/[ -]/);
  const isEven = groups.every(({ length }) => Math.abs(length - (groups[0]?.length ?? 0)) <= 1);
  return isEven && groups.join('').length >= SHORTEST_CODE && !/^(?:[A-Z][a-z]+|unused)$/.test(word);
}

function shapeOf(code: string): string {
  return code.replace(/[^ -]/g, 'x');
}

/** The numbers of orders and invoices begin alike. */
function areCounted(codes: string[]): boolean {
  return new Set(codes.map((code) => code.slice(0, 2))).size * 2 < Math.min(codes.length, 10);
}

/** The codes that a label stands right before, on one line. */
export function inlineCodes(text: string, at: number): Span[] {
  const codes: RegExpExecArray[] = [];
  for (let from = at; codes.length < MOST_INLINE; ) {
    const code = matchAt(CODE_HERE, text, from);
    if (!code || !isCode(code[0]) || shapeOf(code[0]) !== shapeOf((codes[0] ?? code)[0])) break;
    codes.push(code);
    from += code[0].length;
    from += matchAt(SEPARATOR, text, from)?.[0].length ?? 0;
  }
  const areWords = codes.length < LIST_OF_CODES && !codes.some(([code]) => /\d|^[A-Z -]+$/.test(code));
  return areWords ? [] : codes.map((code) => spanOf(code));
}

/**
 * The codes after a mention of them, on lines of nothing else.
 *
 * @param isTitle The mention is their heading, so one code is enough.
 */
export function listedCodes(text: string, at: number, isTitle: boolean): Span[] {
  const byShape = new Map<string, (Span & { code: string })[]>();
  let [from, lastEnd, caption] = [at, at, ''];
  for (const line of sectionAt(text, at, REACH.list).split(/[\n\v]/)) {
    if (from - lastEnd > (lastEnd > at ? REACH.sentence : REACH.section)) break;
    const codes = [...line.matchAll(CODE)].filter(([code]) => isCode(code));
    const isAlone = (): boolean =>
      DECORATION.test(
        replaceSpans(
          line,
          codes.map((code) => spanOf(code)),
          () => ' ',
        ),
      );
    if (codes.length > 0 && isAlone() && !(caption.length < LONGEST_CAPTION && namesOtherValue(caption))) {
      for (const code of codes) {
        const alike = byShape.get(shapeOf(code[0])) ?? [];
        byShape.set(shapeOf(code[0]), alike);
        alike.push({ ...spanOf(code, from), code: code[0] });
      }
      lastEnd = from + line.length;
    } else caption = line.trim() || caption;
    from += line.length + 1;
  }
  const groups = [...byShape.values()];
  const first = groups.find((alike) => alike.some(({ code }) => /\d/.test(code)));
  return groups.flatMap((alike) => {
    const codes = alike.map(({ code }) => code);
    const isList = codes.length >= LIST_OF_CODES && !areCounted(codes);
    if (!isList && !(isTitle && alike === first)) return [];
    // A word is taken for a code only among codes that have letters too.
    const mayBeLetters = codes.some((code) => /[a-z]/i.test(code) && /[\d-]/.test(code));
    return alike.filter(({ code }) => mayBeLetters || /\d/.test(code));
  });
}
