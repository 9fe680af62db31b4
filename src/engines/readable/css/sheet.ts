import { LRUCache } from 'lru-cache';
import { type ChildNode, CssSyntaxError, parse } from 'postcss';
import { MB } from '../limits.ts';
import { declarationsOf, type Values } from './declarations.ts';
import { bearsOnText, needsBrowser } from './look.ts';
import { type Match, matchesOf } from './selectors.ts';

export interface Rule extends Match {
  values: Values;
  isImportant: boolean;
  /** Its effect depends on a variable or on the page's layout. */
  isUncertain: boolean;
  /** Among the rules of its importance, a later layer wins, and then the more specific and the later rule. */
  layer: number;
  order: number;
}

/** Rules by their `key`. */
export type RuleIndex = Map<string, Rule[]>;

export interface Sheet {
  /** The few rules that can change what text says. */
  telling: RuleIndex;
  /** Those too, and the ones that matter only together with them. */
  all: RuleIndex;
  /** It has a fault that only a browser knows how to get past, so one of its parts was left out. */
  isFaulty: boolean;
  /** The classes, ids and attributes that its rules ask for. */
  names: Set<string>;
}

export const NEXT_SHEET = '\0';

/** That of the gateway's browser. */
const SCREEN_WIDTH = 1280;
const UNLAYERED = 1e6;
const DEEPEST_NESTING = 16;
const LONGEST_SELECTORS = 20_000;

const sheets = new LRUCache<string, Sheet>({ maxSize: 4 * MB, sizeCalculation: (_, css) => css.length + 1000 });

/** A browser resolves the conditions of the sheets that it hands over. This is for a page that was never drawn. */
function holdsOnDesktop(queries: string): boolean {
  const holds = (condition: string): boolean => {
    const [, bound, size, unit] = /^\((min|max)-width\s*:\s*([\d.]+)(px|r?em)\s*\)$/.exec(condition) ?? [];
    const width = Number(size) * (unit === 'px' ? 1 : 16);
    return bound ? (bound === 'min') === width <= SCREEN_WIDTH : /^(?:only )?(?:screen|all)$/.test(condition);
  };
  return queries
    .replace(/\s+/g, ' ')
    .split(',')
    .some((query) =>
      query
        .trim()
        .toLowerCase()
        .split(/ and ?/)
        .every(holds),
    );
}

function file(index: RuleIndex, rule: Rule): void {
  const rules = index.get(rule.key);
  if (rules) rules.push(rule);
  else index.set(rule.key, [rule]);
}

function parseSheet(texts: string[]): Sheet {
  const sheet: Sheet = { telling: new Map(), all: new Map(), isFaulty: false, names: new Set() };
  const layers = new Map<string, number>();
  const layerNamed = (name: string): number => layers.get(name) ?? layers.set(name, layers.size).size - 1;
  let order = 0;

  function addRule(selectors: string, nodes: ChildNode[], layer: number, inContainer: boolean): void {
    for (const [importance, values] of Object.entries(declarationsOf(nodes.filter((node) => node.type === 'decl')))) {
      const isImportant = importance === 'important';
      const isUncertain = (inContainer && bearsOnText(values)) || needsBrowser(values);
      for (const match of Object.keys(values).length > 0 ? matchesOf(selectors) : []) {
        const rule = {
          ...match,
          values,
          isImportant,
          isUncertain,
          layer: isImportant ? -layer : layer,
          order: order++,
        };
        file(sheet.all, rule);
        for (const name of match.names) sheet.names.add(name);
        if (match.part === 'self' ? isUncertain || bearsOnText(values) : 'content' in values) file(sheet.telling, rule);
      }
    }
  }

  function add(node: ChildNode, layer: number, outer: string, depth: number): void {
    if ((node.type !== 'rule' && node.type !== 'atrule') || depth > DEEPEST_NESTING) return;
    const prelude = node.type === 'rule' ? node.selector : node.params;
    const nodes = node.nodes ?? [];
    let [inLayer, selectors] = [layer, outer];
    if (node.type === 'rule') {
      if (prelude.length + outer.length * prelude.split('&').length > LONGEST_SELECTORS) return;
      selectors = outer
        ? (prelude.includes('&') ? prelude : `& :is(${prelude})`).replaceAll('&', () => `:is(${outer})`)
        : prelude;
      addRule(selectors, nodes, layer, node.parent?.type === 'atrule' && node.parent.name === 'container');
    } else if (node.name === 'layer') {
      const named = prelude.split(',').map((name) => layerNamed(name.trim()));
      if (layer === UNLAYERED) inLayer = named[0] ?? layer;
    } else if (
      node.name === 'media'
        ? !holdsOnDesktop(prelude)
        : !/^(?:supports|container)$/.test(node.name) || prelude.startsWith('not')
    )
      return;
    for (const inner of nodes) add(inner, inLayer, selectors, depth + 1);
  }

  for (const text of texts) {
    try {
      for (const node of parse(text, { map: false }).nodes) add(node, UNLAYERED, '', 0);
    } catch (error) {
      if (!(error instanceof CssSyntaxError)) throw error;
      sheet.isFaulty = true;
    }
  }
  return sheet;
}

/** The pages of a site share their sheets, so each is parsed once. `css` may have several, with `NEXT_SHEET` between them. */
export function sheetOf(css: string): Sheet {
  const sheet = sheets.get(css) ?? parseSheet(css.split(NEXT_SHEET));
  sheets.set(css, sheet);
  return sheet;
}
