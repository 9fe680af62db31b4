/** What a tag is, as bits, so that the hot path tests a number instead of looking a name up. */
export const BLOCK = 1 << 0;
export const VOID = 1 << 1;
/** Its content is never shown as text. */
export const UNSEEN = 1 << 2;
/** Its content is source code that holds no tags. */
export const SOURCE = 1 << 3;
/** End tags inside it cannot close what is outside it. */
export const SCOPE = 1 << 4;
export const PREFORMATTED = 1 << 5;
/** The page keeps a list of these, hidden ones included, for its metadata and signals. */
export const LISTED = 1 << 6;
export const HEADING = 1 << 7;
export const TABLE = 1 << 8;
/** A row, a cell or a group of rows. */
export const TABLE_PART = 1 << 9;
export const CELL = 1 << 10;
export const LIST = 1 << 11;
export const FIELD = 1 << 12;
export const IMAGE = 1 << 13;
export const LINK = 1 << 14;
/** SVG and MathML, where `<x/>` closes itself. */
export const FOREIGN = 1 << 15;
/** The main content or the top heading, which no pruning may take away. */
export const CORE = 1 << 16;
/** As in browsers, its end tag does not close the blocks inside it: it ends when they have. */
export const WAITS = 1 << 17;
/** No tag, but words that the page gives in some other way than as text. */
export const ASIDE = 1 << 18;
/** It changes how text looks, and as in browsers goes on after the end of a block that it was left open in. */
export const REOPENS = 1 << 19;

const NAMES_BY_TRAIT: [number, string][] = [
  [BLOCK, 'address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption'],
  [BLOCK, 'figure footer form header hgroup hr legend li main nav noscript p search section summary'],
  [BLOCK | HEADING, 'h1 h2 h3 h4 h5 h6'],
  [BLOCK | LIST, 'ul ol menu dir'],
  [BLOCK | PREFORMATTED, 'pre xmp listing plaintext'],
  [BLOCK | TABLE | SCOPE, 'table'],
  [BLOCK | TABLE_PART, 'thead tbody tfoot tr'],
  [BLOCK | TABLE_PART | CELL | SCOPE, 'td th'],
  [VOID, 'area base br col embed frame hr img input link meta param source track wbr'],
  [UNSEEN, 'audio canvas datalist defs desc metadata noembed noframes rp script style template title video annotation'],
  [SOURCE, 'script style iframe noembed noframes'],
  [SCOPE, 'template'],
  [LISTED, 'a base button form frame h1 iframe input link main meta noscript script style time title'],
  [FIELD, 'input select textarea'],
  [IMAGE, 'img'],
  [LINK, 'a area iframe frame'],
  [FOREIGN, 'svg math'],
  [WAITS, 'a b big code em font form i label small span strong u'],
  [REOPENS, 's strike'],
  [CORE, 'main h1'],
];

/** Start tags, the open elements that they end, and the containers that they do not reach out of. */
const IMPLIED_ENDS: [string, string, string][] = [
  ['td th', 'td th caption', 'table'],
  ['tr', 'tr td th caption', 'table'],
  ['thead tbody tfoot', 'thead tbody tfoot tr caption', 'table'],
  ['li', 'li', 'ul ol menu table'],
  ['dt dd', 'dt dd', 'dl table'],
  ['a', 'a', 'table'],
  ['button', 'button', 'table'],
  ['option', 'option', 'select'],
  ['optgroup', 'optgroup option', 'select'],
  ['input', 'select', 'table'],
];
const ENDS = new Map(IMPLIED_ENDS.flatMap(([starts, ...ends]) => starts.split(' ').map((name) => [name, ends])));

export interface Tag {
  name: string;
  traits: number;
  /** The open elements of this tag, innermost last, as their depths. */
  open: number[];
  /** The open elements that its start tag ends, when they lie inside the innermost of the containers. */
  ends: { tags: Tag[]; within: Tag[] } | undefined;
}

const TRAITS = new Map<string, number>();
for (const [traits, names] of NAMES_BY_TRAIT) {
  for (const name of names.split(' ')) TRAITS.set(name, (TRAITS.get(name) ?? 0) | traits);
}

/** The tags of one page, by their names as the page spells them. */
export class Tags {
  readonly #byName = new Map<string, Tag>();

  get(spelling: string): Tag {
    let tag = this.#byName.get(spelling);
    if (!tag) {
      const name = spelling.toLowerCase();
      tag = name === spelling ? { name, traits: TRAITS.get(name) ?? 0, open: [], ends: undefined } : this.get(name);
      this.#byName.set(spelling, tag);
      const [tags, within] = ENDS.get(spelling)?.map((names) => names.split(' ').map((other) => this.get(other))) ?? [];
      if (tags && within) tag.ends = { tags, within };
    }
    return tag;
  }
}
