import type { Style } from '../../meaning/markup.ts';
import type { Element } from '../html/element.ts';
import type { Spend } from '../limits.ts';
import { type Declarations, declarationsOf, parseCss, type Values } from './declarations.ts';
import { type Look, lookOf, mayHide } from './look.ts';
import type { Rule, RuleIndex, Sheet } from './sheet.ts';

/** What the elements of one tag and class have in common. */
interface Kind {
  /** The rules that match all of them. */
  sure: Rule[];
  /** Those that must be tried on each. */
  possible: Rule[];
  /** By the possible rules that matched, and the element's own style and role. */
  looks: Map<string, Look>;
}

const NONE: Declarations = { normal: {}, important: {} };

function byPrecedence(a: Rule, b: Rule): number {
  return a.layer - b.layer || a.specificity - b.specificity || a.order - b.order;
}

function styleOf(rules: Rule[], part: Rule['part'], own = NONE): Style {
  const sorted = rules.filter((rule) => rule.part === part).sort(byPrecedence);
  const valuesOf = (isImportant: boolean): Values[] =>
    sorted.filter((rule) => rule.isImportant === isImportant).map(({ values }) => values);
  const values: Values = Object.assign({}, ...valuesOf(false), own.normal, ...valuesOf(true), own.important);
  return (property) => values[property] ?? '';
}

/** Finds the rules of an index that match the elements of one page. */
class Matcher {
  readonly #index: RuleIndex;
  readonly #names: Set<string>;
  readonly #spend: Spend;
  readonly #usable = new Map<string, Rule[]>();
  readonly #kinds = new Map<string, Map<string, Kind>>();

  constructor(index: RuleIndex, names: Set<string>, spend: Spend) {
    this.#index = index;
    this.#names = names;
    this.#spend = spend;
  }

  kindOf(element: Element): Kind {
    const { tag, className } = element;
    const byClass = this.#kinds.get(tag) ?? new Map<string, Kind>();
    if (byClass.size === 0) this.#kinds.set(tag, byClass);
    let kind = byClass.get(className);
    if (!kind) {
      const classes = new Set(className.split(/\s+/));
      const rules = ['*', tag, ...Array.from(classes, (name) => `.${name}`)].flatMap((key) => this.#filedUnder(key));
      const mayMatch = ({ ownClasses }: Rule): boolean => ownClasses.every((name) => classes.has(name));
      const sure = rules.filter((rule) => rule.isSimple && rule.test(element));
      kind = { sure, possible: rules.filter((rule) => !rule.isSimple && mayMatch(rule)), looks: new Map() };
      byClass.set(className, kind);
      this.#spend(rules.length);
    }
    return kind;
  }

  /** The rules that match besides those that are sure to. */
  others(element: Element, { possible }: Kind): Rule[] {
    const byId = element.id === '' ? undefined : this.#index.get(`#${element.id}`);
    const rules = byId ? [...possible, ...byId] : possible;
    if (rules.length === 0) return rules;
    for (const { isCostly } of rules) this.#spend(isCostly ? 1 + (element.outer?.children.length ?? 0) / 8 : 1);
    return rules.filter((rule) => rule.test(element));
  }

  #filedUnder(key: string): Rule[] {
    const rules =
      this.#usable.get(key) ??
      this.#index.get(key)?.filter(({ needs }) => needs.every((name) => this.#names.has(name))) ??
      [];
    this.#usable.set(key, rules);
    return rules;
  }
}

/** Applies a sheet to the elements of one page. Ask about an element before anything around it is taken out. */
export class Cascade {
  readonly #telling: Matcher;
  readonly #all: Matcher;
  readonly #mayBeRevealed: boolean;
  readonly #ownStyles = new Map<string, Declarations>();

  /**
   * @param names The classes, ids and attributes that the page has.
   * @param mayBeRevealed Its scripts were never run.
   */
  constructor(sheet: Sheet, names: Set<string>, mayBeRevealed: boolean, spend: Spend) {
    this.#telling = new Matcher(sheet.telling, names, spend);
    this.#all = new Matcher(sheet.all, names, spend);
    this.#mayBeRevealed = mayBeRevealed;
  }

  lookOf(element: Element): Look {
    const kind = this.#telling.kindOf(element);
    const others = this.#telling.others(element, kind);
    let key = element.attributes ? (element.get('style') ?? '') + (element.get('role') ?? '') : '';
    for (const { order } of others) key += ` ${order}`;
    const known = kind.looks.get(key);
    if (known) return known;

    const rules = [...kind.sure, ...others];
    const style = styleOf(rules, 'self', this.#ownStyle(element));
    const generates = rules.some(({ part }) => part !== 'self');
    // Any rule may bear on these, so what holds for one such element need not hold for the next.
    if (generates || mayHide(style)) return this.fullLookOf(element);
    const look = lookOf(element, style, this.#mayBeRevealed);
    kind.looks.set(key, look);
    return look;
  }

  /** With every property that reading knows, where `lookOf` has only those that tell by themselves. */
  fullLookOf(element: Element): Look {
    const kind = this.#all.kindOf(element);
    const others = this.#all.others(element, kind);
    const key = `${element.get('style')}${element.get('role')}${others.map(({ order }) => order)}`;
    let look = kind.looks.get(key);
    if (!look) {
      const rules = [...kind.sure, ...others];
      look = lookOf(element, styleOf(rules, 'self', this.#ownStyle(element)), this.#mayBeRevealed);
      for (const part of ['before', 'after'] as const)
        if (rules.some((rule) => rule.part === part)) look[part] = styleOf(rules, part);
      kind.looks.set(key, look);
    }
    return look;
  }

  #ownStyle(element: Element): Declarations {
    const text = element.get('style');
    if (!text) return NONE;
    const declarations = this.#ownStyles.get(text) ?? declarationsOf(parseCss(text));
    this.#ownStyles.set(text, declarations);
    return declarations;
  }
}
