import type { Markup } from './markup.ts';

const BETWEEN_PARTS = new Map(Object.entries({ mfrac: '/', msup: '^', msub: '_' }));
const ROLE_BY_DISPLAY = new Map(Object.entries({ table: 'table', 'table-row': 'row', 'table-cell': 'cell' }));

/** The sign for what MathML says by position, without which ½ reads as 12. */
export function signBetweenParts(tag: string): string | undefined {
  return BETWEEN_PARTS.get(tag);
}

/** What an element is to a table that a style sheet builds. */
export function tableRoleOf(display: string): string | undefined {
  return ROLE_BY_DISPLAY.get(display);
}

/** Gives the number of each item of an ordered list in turn. */
export function numbering(list: Markup, items: number): (item: Markup) => number {
  const given = (text: string | undefined): number | undefined =>
    /^\s*-?\d{1,9}\s*$/.test(text ?? '') ? Number(text) : undefined;
  const step = list.get('reversed') === undefined ? 1 : -1;
  let number = (given(list.get('start')) ?? (step < 0 ? items : 1)) - step;
  return (item) => {
    number = given(item.get('value')) ?? number + step;
    return number;
  };
}
