import type { Layout } from './layout.ts';

/** Declarations that can hide text, write some, or change what it says. */
const BEARS_ON_TEXT =
  /(?:^|\s)(?:display|visibility|opacity|content|white-space|text-(?:decoration|indent)|vertical-align|font|clip|overflow|position|float|flex-(?:direction|flow)|top|left|right|bottom|inset|(?:max-)?(?:width|height)|transform|scale|filter|backface|grid-template-rows|animation|background|(?:-webkit-)?mask)[\w-]*:/;
const GENERATES = /::(?:before|after)/;

/** The sheets that apply to a document or a shadow root, in the order of the cascade. */
function sheetsOf(root: Document | ShadowRoot): CSSStyleSheet[] {
  return [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled && applies(sheet.media));
}

function applies({ mediaText }: MediaList): boolean {
  return mediaText === '' || matchMedia(mediaText).matches;
}

/** Nothing for a sheet from another origin, which no script may read. */
function rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch {
    return undefined;
  }
}

/** The sheets of the document that `styleRules` cannot read without their text. */
export function foreignSheets(): string[] {
  const within = (sheet: CSSStyleSheet): string[] => {
    const rules = rulesOf(sheet);
    if (!rules) return sheet.href ? [sheet.href] : [];
    return [...rules].flatMap((rule) =>
      rule instanceof CSSImportRule && rule.styleSheet ? within(rule.styleSheet) : [],
    );
  };
  return sheetsOf(document).flatMap(within);
}

/**
 * The rules of the document's files and of its source that bear on its text, as one sheet in which imports and conditions
 * are resolved. What a script wrote is left out: it belongs to this page, and not to its template.
 *
 * @param sheetLengths Those of the `<style>` elements in the source.
 */
export function styleRules(foreignTexts: Record<string, string>, sheetLengths: number[]): string {
  const ofText = (text: string): string => {
    const copy = new CSSStyleSheet();
    copy.replaceSync(text);
    return ofRules(copy.cssRules);
  };
  const ofSheet = (sheet: CSSStyleSheet): string => {
    const rules = rulesOf(sheet);
    if (sheet.href) return rules ? ofRules(rules) : ofText(foreignTexts[sheet.href] ?? '');
    const text = sheet.ownerNode?.textContent;
    if (!text || !sheetLengths.includes(text.length)) return '';
    return (
      [...(rules ?? [])]
        .filter((rule) => rule instanceof CSSImportRule)
        .map(ofRule)
        .join('') + ofText(text)
    );
  };
  const ofRules = (rules: CSSRuleList): string => Array.from(rules, ofRule).join('');
  const ofRule = (rule: CSSRule): string => {
    if (rule instanceof CSSStyleRule) {
      const own = BEARS_ON_TEXT.test(rule.style.cssText) ? `${rule.selectorText}{${rule.style.cssText}}` : '';
      const nested = ofRules(rule.cssRules);
      return nested ? `${own}${rule.selectorText}{${nested}}` : own;
    }
    if (rule instanceof CSSNestedDeclarations) return `&{${rule.style.cssText}}`;
    if (rule instanceof CSSMediaRule) return applies(rule.media) ? ofRules(rule.cssRules) : '';
    if (rule instanceof CSSSupportsRule) return CSS.supports(rule.conditionText) ? ofRules(rule.cssRules) : '';
    if (rule instanceof CSSContainerRule) return `@container size{${ofRules(rule.cssRules)}}`;
    if (rule instanceof CSSLayerBlockRule) return `@layer ${rule.name}{${ofRules(rule.cssRules)}}`;
    if (rule instanceof CSSLayerStatementRule) return rule.cssText;
    if (!(rule instanceof CSSImportRule && rule.styleSheet && applies(rule.media))) return '';
    return rule.layerName === null ? ofSheet(rule.styleSheet) : `@layer ${rule.layerName}{${ofSheet(rule.styleSheet)}}`;
  };
  return sheetsOf(document).map(ofSheet).join('');
}

/** What `::before` and `::after` rules ask of an element: a class as `.name`, an attribute as `[name`, a tag, or `*`. */
const keysBySheet = new WeakMap<CSSStyleSheet, { count: number; keys: Set<string> }>();

function subjectKeys(selectors: string): string[] {
  // What is in brackets can hold commas and spaces, and only narrows the match.
  let plain = selectors.replace(/\\./g, '\0').replace(/\[([\w-]+)(?:"[^"]*"|[^\]"])*\]/g, '[$1');
  while (/\([^()]*\)/.test(plain)) plain = plain.replace(/\([^()]*\)/g, '');
  const generating = plain.split(',').filter((selector) => GENERATES.test(selector));
  return generating.map((selector) => {
    const subject = selector.split(/[\s>+~]/).at(-1) ?? '';
    return (/[.[#][\w-]+(?![\w\0-])/.exec(subject) ?? /^[a-z][\w-]*/.exec(subject))?.[0] ?? '*';
  });
}

function addKeys(rules: CSSRuleList | undefined, keys: Set<string>): void {
  if (!rules) keys.add('*');
  for (const rule of rules ?? []) {
    if (rule instanceof CSSStyleRule && /^(?!none$|normal$|" ?"$)./.test(rule.style.content))
      for (const key of subjectKeys(rule.selectorText)) keys.add(key);
    if (rule instanceof CSSImportRule && rule.styleSheet) addKeys(rulesOf(rule.styleSheet), keys);
    else if ('cssRules' in rule) addKeys(rule.cssRules as CSSRuleList, keys);
  }
}

function keysOf(sheet: CSSStyleSheet): Set<string> {
  const rules = rulesOf(sheet);
  let known = keysBySheet.get(sheet);
  if (!known || known.count !== (rules?.length ?? 0)) {
    known = { count: rules?.length ?? 0, keys: new Set() };
    addKeys(rules, known.keys);
    keysBySheet.set(sheet, known);
  }
  return known.keys;
}

/** Knows which elements a style sheet may write text for. Asking every element would double the cost of a snapshot. */
export class Generators {
  readonly #byRoot = new Map<Node, Set<string>[]>();

  mayWriteFor(element: Element, layout: Layout): boolean {
    if (element.id !== '') return this.#matches(element);
    layout.mayWrite ??= this.#matches(element);
    return layout.mayWrite;
  }

  #matches(element: Element): boolean {
    const root = element.getRootNode() as Document | ShadowRoot;
    let sets = this.#byRoot.get(root);
    if (!sets) {
      sets = sheetsOf(root)
        .map(keysOf)
        .filter(({ size }) => size > 0);
      this.#byRoot.set(root, sets);
    }
    if (sets.length === 0) return false;
    const keys = ['*', element.localName];
    if (element.hasAttributes()) {
      for (const name of element.getAttributeNames()) keys.push(name === 'id' ? `#${element.id}` : `[${name}`);
      for (const name of element.classList) keys.push(`.${name}`);
    }
    return sets.some((set) => keys.some((key) => set.has(key)));
  }
}
