import { compile, type Options } from 'css-select';
import { isTraversal, parse, type Selector, SelectorType } from 'css-what';
import { type Child, type Element, textOf } from '../html/element.ts';
import type { Spend } from '../limits.ts';

/** One selector of a list, taken apart for quick matching. */
export interface Match {
  /** What it styles: the element, or text before or after it. */
  part: 'self' | 'before' | 'after';
  specificity: number;
  /** Something that the element itself must have: `#id`, `.class`, a tag, or `*`. */
  key: string;
  /** The classes, ids and attributes (as `[name`) that the element must have, and that it or those around it must. */
  ownNames: string[];
  names: string[];
  /** The tags and names of an element and of those around it decide it alone. */
  isFixed: boolean;
  /** Every step from one element to another is spent, since a short selector can take very many. */
  test(element: Element, spend: Spend): boolean;
}

/** The library has others, such as `:contains`, which would let a style sheet test guesses at a page's text. */
const STANDARD_PSEUDO =
  /^(?:is|where|not|has|root|empty|lang|(?:first|last|only)-(?:child|of-type)|nth-(?:last-)?(?:child|of-type)|(?:any-)?link|visited|hover|active|focus(?:-within|-visible)?|target|modal|(?:popover-)?open|defined|checked|disabled|enabled|required|optional|read-(?:only|write))$/;

const never = (): boolean => false;

/** That of the test under way. The library passes nothing but elements to its adapter. */
let spend: Spend = never;

function step<Found>(found: Found, cost = 1): Found {
  spend(cost);
  return found;
}

function childrenOf(node: Child | undefined): Child[] {
  return typeof node === 'object' ? step(node.children, 1 + node.children.length / 8) : [];
}

function isStandard(token: Selector): boolean {
  if (token.type !== SelectorType.Pseudo) return true;
  return STANDARD_PSEUDO.test(token.name) && (!Array.isArray(token.data) || token.data.flat().every(isStandard));
}

function attributeOf(element: Element, name: string): string | undefined {
  if (name === 'class') return element.className || undefined;
  return name === 'id' ? element.id || undefined : element.get(name);
}

const OPTIONS: Options<Child, Element> = {
  relativeSelector: false,
  pseudos: {
    ...Object.fromEntries(
      ['focus', 'focus-within', 'focus-visible', 'target', 'modal', 'popover-open'].map((name) => [name, never]),
    ),
    defined: () => true,
    open: '[open]',
  },
  adapter: {
    isTag: (node) => typeof node !== 'string',
    getAttributeValue: attributeOf,
    hasAttrib: (element, name) => attributeOf(element, name) !== undefined,
    getChildren: childrenOf,
    getName: ({ tag }) => tag,
    getParent: ({ outer }) => step(outer ?? null),
    getSiblings: (node) => (typeof node === 'object' && node.outer ? childrenOf(node.outer) : [node]),
    prevElementSibling: (node) => step((typeof node === 'string' ? undefined : node.previous) ?? null),
    getText: (node) => (typeof node === 'string' ? node : textOf(node)),
    removeSubsets: (nodes) => nodes,
  },
};

/** `.class`, `#id` or `[attribute`. */
function nameOf(token: Selector): string | undefined {
  if (token.type !== SelectorType.Attribute) return undefined;
  if (token.name === 'class') return token.action === 'element' ? `.${token.value}` : undefined;
  if (token.name === 'id') return token.action === 'equals' ? `#${token.value}` : undefined;
  return `[${token.name.toLowerCase()}`;
}

/** Leaves out what is asked of siblings. */
function namesOnPath(tokens: Selector[]): string[] {
  return tokens.flatMap((token, at) => {
    const next = tokens.slice(at).find(isTraversal)?.type;
    return next === SelectorType.Adjacent || next === SelectorType.Sibling ? [] : (nameOf(token) ?? []);
  });
}

function isFixed(token: Selector): boolean {
  if (token.type !== SelectorType.Attribute) return /^(?:tag|universal|descendant|child)$/.test(token.type);
  const name = nameOf(token);
  return name !== undefined && (name[0] !== '[' || token.action === 'exists');
}

function specificityOf(tokens: Selector[]): number {
  const ofToken = (token: Selector): number => {
    if (token.type === SelectorType.Attribute) return token.ignoreCase === 'quirks' && token.name === 'id' ? 1e4 : 100;
    if (token.type !== SelectorType.Pseudo) return token.type === SelectorType.Tag ? 1 : 0;
    if (token.name === 'where') return 0;
    return Array.isArray(token.data) ? Math.max(...token.data.map(specificityOf)) : 100;
  };
  return tokens.reduce((sum, token) => sum + ofToken(token), 0);
}

/** A selector that the library does not know, such as a vendor's own, matches nothing, as in another browser. */
function testFor(tokens: Selector[]): Match['test'] {
  let test: ((element: Element) => boolean) | undefined;
  return (element, spendOnPage) => {
    spend = spendOnPage;
    spend(1);
    try {
      test ??= tokens.every(isStandard) ? compile([[...tokens]], OPTIONS) : never;
    } catch {
      test = never;
    }
    return test(element);
  };
}

function matchOf(written: Selector[]): Match[] {
  const last = written.at(-1);
  const part = last?.type === SelectorType.PseudoElement ? last.name : 'self';
  if (part !== 'self' && part !== 'before' && part !== 'after') return [];
  const tokens = part === 'self' ? written : written.slice(0, -1);
  const subject = tokens.slice(tokens.findLastIndex(isTraversal) + 1);
  if (subject.length === 0) tokens.push({ type: SelectorType.Universal, namespace: null });
  const names = subject.flatMap((token) => nameOf(token) ?? []);
  const tag = subject.find((token) => token.type === SelectorType.Tag)?.name.toLowerCase();
  const match: Match = {
    part,
    specificity: specificityOf(tokens),
    key: names.find((name) => name[0] === '#') ?? names.find((name) => name[0] === '.') ?? tag ?? '*',
    ownNames: names,
    names: namesOnPath(tokens),
    isFixed: tokens.every(isFixed),
    test: testFor(tokens),
  };
  return [match];
}

export function matchesOf(selectors: string): Match[] {
  try {
    return parse(selectors).flatMap(matchOf);
  } catch {
    return [];
  }
}
