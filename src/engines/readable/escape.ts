const SUSPECT = /[\\`*_[\]<~]/;
/** Plain words in brackets, such as a mask or a footnote, are matched first so that they stay as they are. */
const INLINE_SYNTAX =
  /\[[\p{L}\p{N} .,-]{1,40}\](?!\()|[`[\]]|\\(?![\p{L}\p{N} ])|(?<! )\*|\*(?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?=[a-zA-Z/!?]|$)|~(?=~)/gu;
const BLOCK_SYNTAX = /^(?:#{1,6}(?= |$)|>|[-+*](?= )|[-=]+$)/;

/** Keeps text from reading as links, emphasis, code or HTML. `snake_case` and `2 * 3` stay as they are. */
export function escapeInline(text: string): string {
  return SUSPECT.test(text) ? text.replace(INLINE_SYNTAX, (found) => (found.length > 1 ? found : `\\${found}`)) : text;
}

/** Keeps the start of a line from reading as a heading, a quotation, a list item or a rule. */
export function escapeLineStart(line: string): string {
  return BLOCK_SYNTAX.test(line) ? `\\${line}` : line;
}

/** Turns plain text, already masked, into Markdown that shows that text. */
export function escapeMarkdown(text: string): string {
  return escapeInline(text).split('\n').map(escapeLineStart).join('\n');
}

/** Text on one line, with single spaces. */
export function oneLine(text: string): string {
  return (/[^\S ]| {2}/.test(text) ? text.replace(/\s+/g, ' ') : text).trim();
}
