import { KNOWLEDGE, TENANT } from '../../walls/field-words.ts';
import { isCodeField } from '../../walls/forms.ts';
import { BACKUP_CODE, NOT_A_FACTOR, PASSWORD, SEARCH } from '../../walls/words.ts';
import { fieldOf, levelsApart, wordsOf } from './describe.ts';
import { isClaimed } from './extras.ts';
import { boxAround, type Form } from './form.ts';
import type { Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';
import { isWritable } from './wake.ts';

const BOXES = { least: 4, most: 10, widestPx: 80 };

/** A form for a one-time code, in one field or a row of boxes. */
export function findCodeForm(scan: Scan): Form | undefined {
  const fields = scan.fields.slice(0, 50).filter((field) => isWritable(field) && !isClaimed(field, scan));
  const certain = findBoxes(fields, scan) ?? fields.filter((field) => isCodeField(fieldOf(field))).slice(0, 1);
  const code = certain.length > 0 ? certain : loneField(fields);
  const anchor = code.at(-1);
  if (!anchor) return undefined;
  const submit = findSubmit(anchor, scan);
  const box = boxAround(anchor, code[0], submit);
  return { kind: 'code', anchor, code, submit, box, score: 1, doubtful: certain.length === 0 };
}

/** How many digits a code's fields take, if they say. */
export function digitsOf(code: HTMLInputElement[]): number | undefined {
  const digits = code.length > 1 ? code.length : (code[0]?.maxLength ?? 0);
  return digits >= BOXES.least && digits <= BOXES.most ? digits : undefined;
}

/** Boxes have no names to go by, and often all but the first are disabled. Their shape tells. */
export function findBoxes(fields: HTMLInputElement[], scan: Scan): HTMLInputElement[] | undefined {
  if (fields.length < BOXES.least || fields.length > BOXES.most + 2) return undefined;
  // Boxes with no size of their own are known by having nothing but a number to tell them apart.
  const areBare = new Set(fields.slice(1).map((field) => fieldOf(field).words.replace(/[\d\W]/g, ''))).size === 1;
  const isNarrow = ({ offsetWidth }: HTMLInputElement): boolean => offsetWidth > 20 && offsetWidth < BOXES.widestPx;
  const isBox = (field: HTMLInputElement): boolean =>
    field.maxLength === 1 || ((areBare || isNarrow(field)) && field.value.length <= 1);
  const first = fields.find(isBox);
  if (!first) return undefined;
  const top = first.getBoundingClientRect().top;
  const boxes = scan.elements
    .slice(scan.elements.indexOf(first))
    .slice(0, 100)
    .filter((element) => element instanceof HTMLInputElement)
    .filter((field) => field.type === first.type && isBox(field) && levelsApart(first, field) <= 4)
    .filter(
      (field) =>
        field.maxLength === 1 ||
        (areBare && fields.includes(field)) ||
        Math.abs(field.getBoundingClientRect().top - top) < 5,
    );
  const alone = fields.length <= boxes.length + 2;
  return alone && boxes.length >= BOXES.least && boxes.length <= BOXES.most ? boxes : undefined;
}

/** A page's only field may take a code, if it is short or numeric or called something like one. */
function loneField(fields: HTMLInputElement[]): HTMLInputElement[] {
  const [field, ...others] = fields.filter(
    (each) => !fieldOf(each).trap && each.type !== 'search' && !SEARCH.test(wordsOf(each)),
  );
  if (!field || others.length > 0 || field.type === 'email') return [];
  const words = wordsOf(field);
  if ([NOT_A_FACTOR, PASSWORD, BACKUP_CODE, KNOWLEDGE, TENANT].some((not) => not.test(words))) return [];
  const numeric = field.inputMode === 'numeric' || /\\d|0-9/.test(field.pattern);
  return numeric || digitsOf([field]) || /\b(?:code|token|pin|kod|codigo|challenge)\b|код/.test(words) ? [field] : [];
}
