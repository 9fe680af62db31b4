import type { Style } from '../../meaning/markup.ts';
import type { Element } from '../html/element.ts';
import type { Spend } from '../limits.ts';
import { type Declarations, declarationsIn, type Values } from './declarations.ts';
import { type Look, lookOf, mayHide } from './look.ts';
import { type Place, type Places, placesOf } from './places.ts';
import type { Rule, Sheet } from './sheet.ts';

const WORK_PER_LOOK = 100;

function byPrecedence(a: Rule, b: Rule): number {
  return a.layer - b.layer || a.specificity - b.specificity || a.order - b.order;
}

function styleOf(rules: Rule[], part: Rule['part'], own?: Declarations): Style {
  const sorted = rules.filter((rule) => rule.part === part).sort(byPrecedence);
  const valuesOf = (isImportant: boolean): Values[] =>
    sorted.filter((rule) => rule.isImportant === isImportant).map(({ values }) => values);
  const values: Values = Object.assign({}, ...valuesOf(false), own?.normal, ...valuesOf(true), own?.important);
  return (property) => values[property] ?? '';
}

/** Applies a sheet to the elements of one page. Ask about an element before anything around it is taken out. */
export class Cascade {
  /** The uncertain rules that have applied, by their order. */
  readonly doubts = new Set<number>();
  readonly #sheet: Sheet;
  readonly #places: Places;
  readonly mayBeRevealed: boolean;
  readonly #spend: Spend;
  /** The elements around the latest one, and it, with their places. */
  readonly #elements: Element[] = [];
  readonly #path: Place[] = [];
  #depth = 0;

  /** @param mayBeRevealed The page has scripts or style sheets that were never applied. */
  constructor(sheet: Sheet, mayBeRevealed: boolean, spend: Spend) {
    this.#sheet = sheet;
    this.#places = placesOf(sheet);
    this.mayBeRevealed = mayBeRevealed;
    this.#spend = spend;
  }

  lookOf(element: Element): Look {
    const look = this.#look(element, 'telling');
    return look.isPartial ? this.fullLookOf(element) : look;
  }

  /** With every property that reading knows, where `lookOf` may have only those that tell by themselves. */
  fullLookOf(element: Element): Look {
    return this.#look(element, 'all');
  }

  #look(element: Element, index: 'telling' | 'all'): Look {
    const place = this.#placeOf(element);
    place[index] ??= place.rulesIn(this.#sheet[index], element, this.#spend);
    const { sure, possible, looks } = place[index];
    const own = element.mayRemark ? element.get('style') : undefined;
    let key = this.mayBeRevealed ? '+' : '';
    if (element.mayRemark) key += `${own}${element.get('role')}`;
    const rules = possible.length === 0 ? possible : possible.filter((rule) => rule.test(element, this.#spend));
    for (const { order } of rules) key += ` ${order}`;
    let look = looks.get(key);
    if (!look) {
      this.#spend(WORK_PER_LOOK + sure.length);
      const all = [...sure, ...rules];
      const declared = own ? declarationsIn(this.#places.keep(own)) : undefined;
      look = lookOf(element, styleOf(all, 'self', declared), this.mayBeRevealed);
      for (const part of ['before', 'after'] as const)
        if (all.some((rule) => rule.part === part)) look[part] = styleOf(all, part);
      look.isPartial = index === 'telling' && (!!look.before || !!look.after || mayHide(look.style));
      if (all.some(({ isUncertain }) => isUncertain))
        look.doubts = all.flatMap(({ isUncertain, order }) => (isUncertain ? order : []));
      looks.set(this.#places.keep(key), look);
    }
    if (look.doubts) for (const order of look.doubts) this.doubts.add(order);
    return look;
  }

  #placeOf(element: Element): Place {
    const elements = this.#elements;
    let depth = this.#depth;
    while (depth > 0 && elements[depth - 1] !== element && elements[depth - 1] !== element.outer) depth--;
    this.#depth = depth;
    if (depth > 0 && elements[depth - 1] === element) return this.#path[depth - 1] as Place;
    const outer = depth > 0 ? this.#path[depth - 1] : element.outer && this.#placeOf(element.outer);
    const place = this.#places.within(outer ?? this.#places.top, element);
    elements[this.#depth] = element;
    this.#path[this.#depth++] = place;
    return place;
  }
}
