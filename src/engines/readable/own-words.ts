import { MASK } from '../../core/redact/redactor.ts';
import { replaceSpans, type Span } from '../../core/redact/span.ts';

const WORD = String.raw`(?:[A-Z]?[a-z]{1,14}|[A-Z]{2,7}|(?:e|file)\d{1,9}|\d{1,5})`;
const SIGN = String.raw`[ ,.:;_"()[\]]`;
/** Up to three words, refs or counts, as in `checkbox`, `e12 button` and `0 matches`. */
const COULD_BE_OURS = new RegExp(`^${SIGN}{0,2}${WORD}(?:${SIGN}{1,2}${WORD}){0,2}${SIGN}{0,2}$`);
const LONGEST_HOST = 253;

/** A host is the one thing of a site's choosing that the gateway quotes where it has no redactor. */
function isInHost(text: string, { start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - LONGEST_HOST), start);
  return /(?:\/\/|[\w-]\.)[\w-]*$/.test(before) || /^[\w-]*\.[a-z\d]/i.test(text.slice(end, end + LONGEST_HOST));
}

/**
 * Masks a text that the gateway wrote, in which whatever it quotes from a page was masked already. A secret that is an
 * ordinary word is left: there it is the gateway's own word, and masking it would break the text and give it away.
 *
 * @param spans Where secrets stand in the text.
 */
export function maskOwnText(text: string, spans: Span[]): string {
  const foreign = spans.filter((span) => !COULD_BE_OURS.test(text.slice(span.start, span.end)) || isInHost(text, span));
  return replaceSpans(text, foreign, () => MASK);
}
