/** Costs are in hundredths of a token. They were measured against the o200k tokenizer and err on the high side. */
const WORD_START = 80;
const CAPITAL_START = 115;
const LETTER = 12;
const DIGIT = 34;
const NUMBER_START = 100;
const PUNCTUATION = 68;
const ALPHABETIC = 42;
const SYLLABIC = 90;

function cost(code: number, previous: number): number {
  if (code >= 97 && code <= 122) return isLetter(previous) ? LETTER : WORD_START;
  if (code === 32) return previous === 32 ? LETTER : 0;
  if (code >= 65 && code <= 90) return previous >= 65 && previous <= 90 ? ALPHABETIC : CAPITAL_START;
  if (isDigit(code)) return isDigit(previous) ? DIGIT : previous === 32 ? 2 * NUMBER_START : NUMBER_START;
  if (code < 128) return PUNCTUATION;
  return code < 0x1000 ? ALPHABETIC : SYLLABIC;
}

function isLetter(code: number): boolean {
  return (code | 32) >= 97 && (code | 32) <= 122;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** How far from `start` the text fits into `maxTokens`, and about how many tokens that part has. */
export function fitTokens(text: string, start: number, maxTokens: number): { end: number; tokens: number } {
  const budget = maxTokens * 100;
  let spent = 0;
  let previous = 10;
  let end = start;
  for (; end < text.length; end++) {
    const code = text.charCodeAt(end);
    const next = spent + cost(code, previous);
    if (next > budget) break;
    spent = next;
    previous = code;
  }
  return { end, tokens: spent / 100 };
}

/** About how many tokens a model is charged for the text. */
export function estimateTokens(text: string): number {
  return Math.ceil(fitTokens(text, 0, Number.POSITIVE_INFINITY).tokens);
}
