import type { Element } from '../html/element.ts';
import type { Spend } from '../limits.ts';
import type { Look } from './look.ts';
import type { Rule, RuleIndex, Sheet } from './sheet.ts';

/** With more than this many places and looks, a sheet's are worked out afresh. */
const MOST_KEPT = 30_000;

/** The rules of an index for the elements at one place. */
export interface PlaceRules {
  /** Those that match all of them. */
  sure: Rule[];
  /** Those that must be tried on each. */
  possible: Rule[];
  /** By the possible rules that matched, and the element's own style and role. */
  looks: Map<string, Look>;
}

/** The elements that a sheet cannot tell apart by their tags and names, nor by those of the elements around them. */
export class Place {
  readonly inner = new Map<string, Place>();
  telling: PlaceRules | undefined;
  all: PlaceRules | undefined;
  readonly #outer: Place | undefined;
  readonly #names: string[];

  constructor(outer: Place | undefined, names: string[]) {
    this.#outer = outer;
    this.#names = names;
  }

  /** @param element Any of the elements at this place. */
  rulesIn(index: RuleIndex, element: Element, spend: Spend): PlaceRules {
    const rules: PlaceRules = { sure: [], possible: [], looks: new Map() };
    for (const key of ['*', element.tag, ...this.#names]) {
      spend(index.get(key)?.length ?? 0);
      for (const rule of index.get(key) ?? []) {
        if (
          !rule.ownNames.every((name) => this.#names.includes(name)) ||
          !rule.names.every((name) => this.#hasAround(name))
        )
          continue;
        if (!rule.isFixed) rules.possible.push(rule);
        else if (rule.test(element, spend)) rules.sure.push(rule);
      }
    }
    return rules;
  }

  #hasAround(name: string): boolean {
    let place: Place | undefined = this;
    while (place && !place.#names.includes(name)) place = place.#outer;
    return place !== undefined;
  }
}

/** The places that a sheet has met. The pages of a template have the same ones, so few rules are ever tried twice. */
export class Places {
  readonly top = new Place(undefined, []);
  kept = 0;
  readonly #names: Set<string>;
  /** Of each `class` attribute, the classes that the sheet knows. */
  readonly #classes = new Map<string, string>();
  readonly #attributes = new Map<string, string>();

  constructor({ names }: Sheet) {
    this.#names = names;
  }

  within(outer: Place, { tag, className, id, href, attributes }: Element): Place {
    let key = className === '' ? tag : tag + this.#classesIn(className);
    if (id !== '' && this.#names.has(`#${id}`)) key += ` #${id}`;
    if (href !== undefined) key += this.#attribute('href');
    for (let at = 0; attributes && at < attributes.length; at += 2) key += this.#attribute(attributes[at] as string);
    let place = outer.inner.get(key);
    if (!place) {
      key = this.keep(key);
      place = new Place(outer, key.split(' ').slice(1));
      outer.inner.set(key, place);
    }
    return place;
  }

  /** A copy of a piece of a page. The piece itself would keep all of the page in memory. */
  keep(text: string): string {
    this.kept += 1 + (text.length >> 8);
    return structuredClone(text);
  }

  #classesIn(className: string): string {
    let known = this.#classes.get(className);
    if (known === undefined) {
      const names = new Set(
        this.keep(className)
          .split(/\s+/)
          .map((name) => `.${name}`),
      );
      known = [...names].reduce((all, name) => (this.#names.has(name) ? `${all} ${name}` : all), '');
      this.#classes.set(this.keep(className), known);
    }
    return known;
  }

  #attribute(name: string): string {
    let known = this.#attributes.get(name);
    if (known === undefined) {
      const copy = this.keep(name);
      known = this.#names.has(`[${copy}`) ? ` [${copy}` : '';
      this.#attributes.set(copy, known);
    }
    return known;
  }
}

const bySheet = new WeakMap<Sheet, Places>();

export function placesOf(sheet: Sheet): Places {
  const known = bySheet.get(sheet);
  const places = known && known.kept < MOST_KEPT ? known : new Places(sheet);
  bySheet.set(sheet, places);
  return places;
}
