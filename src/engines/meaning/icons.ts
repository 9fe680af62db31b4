import type { Markup, Style } from './markup.ts';

/** Icon sets name a picture with a prefix of their own, or with the word itself. */
const ICON_NAME =
  /(?:^|[\s#])(?:(?:[a-z]+-)*?[a-z]*icons?|ico?|fa|bi|mdi|lucide|ti|ri|ph|pi|bxs?|la|feather)[-_]+([a-z][\w-]{0,40})(?=\s|$)/g;
/** What the same sets call sizes, weights and effects. */
const ICON_LOOKS =
  /^(?:solid|regular|light|thin|duotone|brands|fw|x?[sl]|lg|sm|md|li|ul|spin|pulse|only|button|btn|left|right|wrap(?:per)?|container|small|large|size.*|stack.*|rotate.*|flip.*|pull.*)$/;
/** Words in class names that say how something is laid out, and nothing of what it shows. */
const LAYOUT_WORDS = new Set(
  `icon icons svg img image text size inline block flex grid auto shrink none full rounded align middle center left right
  small mini tiny large fill stroke current root fas far fab solid regular material symbols outlined mui font medium css`.split(
    /\s+/,
  ),
);
const NAMING_ATTRIBUTES = ['aria-label', 'alt', 'title', 'data-tooltip-content', 'data-tooltip', 'data-original-title'];
/** Beside words an icon mostly repeats them. These say something of their own. */
const VERDICT =
  /\b(?:check|tick|done|ok|yes|no|times|x|xmark|cross|close|closed|opened|merged?|cancel|ban|minus|(?:un)?lock|star|warning|alert|exclamation|error|success|fail\w*|flag|arrow (?:up|down)|paperclip|attach\w*|trend\w*)\b/i;
/** What opens a menu, or marks where one is. */
const POINTER =
  /^(?:\w+ )?(?:chevron|caret|triangle|angle|expand|dropdown|bars|menu|kebab|ellipsis|more|dir|resize|grip|drag)\b/;
/** Words in the classes and ids of controls that say that they are controls, or how they look. */
const CONTROL_WORDS = new Set(
  `btn button buttons js ui ng is has el item action actions control clickable pointer cursor default primary secondary
  active selected hover hovered focus focused disabled state corner all widget wrapper container inner outer box content relative
  absolute items justify transition bg border shadow px py mx my ml mr mt mb sm md lg xs xl sprite sprites assets static
  true false background path`.split(/\s+/),
);
/** What an icon in a row may do to that row. Any other only says what the row is. */
const ROW_ACTION =
  /\b(?:delete|remove|trash|bin|edit|pencil|close|times|xmark|star|favou?rite|archive|reply|forward|share|copy|download|pin|flag|more|ellipsis|kebab)\b/i;
const DESCRIBING_ATTRIBUTES = ['data-action', 'data-name', 'data-testid', 'name'];
const MOST_WORDS = 4;
/** A longer one is a description or data, which may be in the attribute for a script's sake. */
const LONGEST_NAME = 300;

/** The name that the page gives an element without words. */
export function givenName(markup: Markup): string {
  for (const attribute of NAMING_ATTRIBUTES) {
    const value = markup.get(attribute)?.trim();
    if (value) return value.length > LONGEST_NAME ? '' : value;
  }
  return '';
}

/** What an icon set calls the picture: `check circle` for `fa fa-check-circle`. */
export function nameInSet(markup: Markup): string {
  const named = markup.name.endsWith('icon') ? (markup.get('name') ?? markup.get('icon')) : markup.get('data-icon');
  const sprite = markup.name === 'use' ? (markup.get('href') ?? markup.get('xlink:href')) : undefined;
  const direct =
    named ?? /#([\w-]+)$/.exec(sprite ?? '')?.[1] ?? /^(\w+)Icon$/.exec(markup.get('data-testid') ?? '')?.[1];
  const inClass = [...markup.className.slice(0, 200).matchAll(ICON_NAME)].map(([, name = '']) => name);
  // Semantic UI writes `check icon`.
  const isSpelledOut = markup.name === 'i' && / icon$/.test(markup.className);
  const name = direct ?? inClass.find((each) => !ICON_LOOKS.test(each)) ?? (isSpelledOut ? markup.className : '');
  const words = wordsIn(name, /^(?:icons?|[a-w])$/).join(' ');
  // A rating is full stars and empty ones, which differ only in weight.
  return /^(?:star|heart)$/.test(words) && /\bfar\b|fa-regular|-o\b/.test(markup.className)
    ? `${words} outline`
    : words;
}

function wordsIn(names: string, leftOut: Pick<RegExp, 'test'>, most = MOST_WORDS): string[] {
  const words = names
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
  return [...new Set(words)].filter((word) => /^[a-z]+$/.test(word) && !leftOut.test(word)).slice(0, most);
}

const SAYS_NOTHING = {
  test: (word: string): boolean => word.length < 2 || LAYOUT_WORDS.has(word) || CONTROL_WORDS.has(word),
};

/** The words in the name of a picture's file: `trash can` for `/img/trash-can.3f2a.svg`. */
export function fileWords(address: string): string {
  const file = address.startsWith('data:') ? '' : (/([^/?#]*)(?:$|[?#])/.exec(address.slice(0, 500))?.[1] ?? '');
  const isVague = { test: (word: string): boolean => SAYS_NOTHING.test(word) && word !== 'left' && word !== 'right' };
  return file.includes('.') ? wordsIn(file.split('.')[0] ?? '', isVague).join(' ') : '';
}

/** Classes that were made up by a build, or that set a measure or a colour. */
const GENERATED_CLASS = /(?:^| )(?:sc-\S+ [a-zA-Z]{4,7}(?= |$)|(?:css|sc|text|bg)-\S+|[^\s\d:[]*[\d:[]\S*)/g;

/** What the data, the id or the classes of a control call it. */
export function markupWords(markup: Markup): string {
  const described = DESCRIBING_ATTRIBUTES.map((attribute) => markup.get(attribute)?.slice(0, 200).split('#').at(-1));
  const id = markup.get('id')?.slice(0, 200) ?? '';
  const classes = markup.className.slice(0, 200).replace(/\s+/g, ' ').replace(GENERATED_CLASS, '');
  for (const names of [...described, /[\d:]/.test(id) ? '' : id, classes, /^[a-z]+[-_]?\d+$/.test(id) ? id : '']) {
    // A library's prefix comes first, and what is particular last.
    const words = wordsIn(names?.replace(/\b\w+-ui-/g, '') ?? '', SAYS_NOTHING, Number.POSITIVE_INFINITY);
    if (words.length > 0) return words.slice(1 - MOST_WORDS).join(' ');
  }
  return '';
}

/** Whether an icon only shows that something opens. */
export function isPointerIcon(markup: Markup): boolean {
  return POINTER.test(nameInSet(markup) || markupWords(markup));
}

/** Whether an element without text is an icon for something to do. @param parts It, and then what is inside it. */
export function isActionIcon(parts: Markup[]): boolean {
  return parts.some((part) =>
    ROW_ACTION.test(givenName(part) || nameInSet(part) || fileWords(part.get('src') ?? '') || markupWords(part)),
  );
}

/** Whether an element without content is a picture or a coloured dot. */
export function isPainted(style: Style): boolean {
  const shows = (property: string): boolean =>
    !/^(?:$|none|transparent|initial|inherit|0|rgba\(.*, 0\)$)/.test(style(property));
  return shows('background-image') || shows('mask-image') || (shows('background-color') && shows('width'));
}

/** What is known of an element that has no text. */
export interface Wordless {
  /** The element, and then what is inside it. */
  parts: Markup[];
  /** The text of an SVG's `<title>`. */
  title: string;
  /** Its character of an icon font, or '' for a picture that a style sheet gives it. */
  glyph: string | undefined;
  /** It is all that a cell has, so even a picture that nothing names is a value. */
  fillsCell: boolean;
  isPainted(): boolean;
}

/** The word that an element without text stands for, if it is an icon and no mere decoration. It is not masked. */
export function iconWord({ parts, title, glyph, fillsCell, isPainted }: Wordless): string {
  const [own] = parts;
  if (!own) return '';
  const inSet = parts.map(nameInSet).find(Boolean) ?? '';
  const isPicture = own.name === 'svg' || own.name === 'img' || own.get('role') === 'img';
  if (!(isPicture || glyph !== undefined || inSet || (fillsCell && isPainted()))) return '';
  const name = givenName(own) || title.trim() || inSet;
  if (!fillsCell) return POINTER.test(name) ? '' : name;
  if (name) return name;
  const file =
    own.name === 'img' ? /([\w-]+)\.\w+(?:$|[?#])/.exec(own.get('src')?.slice(0, 500) ?? '')?.[1] : undefined;
  const isVague = { test: (word: string): boolean => word.length < 2 || LAYOUT_WORDS.has(word) };
  // Where nothing names a character of an icon font, its number still tells it from the others.
  const number = glyph && glyph !== '\ue000' ? ` ${glyph.codePointAt(0)?.toString(16)}` : '';
  return wordsIn(file ?? own.className.slice(0, 200), isVague).join(' ') || `icon${number}`;
}

/** Whether an icon is worth its word even where its parent has words too. After a label's colon it is the value. */
export function addsToWords(icon: Markup, word: string, textBefore: string): boolean {
  return VERDICT.test(word) || givenName(icon) !== '' || textBefore.trimEnd().endsWith(':');
}
