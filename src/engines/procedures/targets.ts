// An element by what it means: its role, its name, and what its row or its heading says.
import type { Cell, Target } from '../../contract/procedure.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { excerpt } from '../view/control-text.ts';
import { elementsIn, type ListedElement, type PlacedElement, withSettings } from '../view/elements.ts';
import { loose, named } from '../view/naming.ts';
import type { PageSnapshot } from '../view/snapshot.ts';
import { filled, generalised, placeholdersIn, type Values } from './templates.ts';

/** An element that a step was aimed at. */
export interface Aim {
  element: PlacedElement;
  /** How many others have its role and its name, and the first of them. */
  twinCount: number;
  twins: PlacedElement[];
}

export const TEXT = 'text';
const MOST_TWINS_COMPARED = 20;
const MOST_CELLS = 3;
const MOST_KEYS = 10;
const LONGEST_CELL = 200;
/** It may be no more than the row's position. */
const ROW_NUMBER = /^#?\d{1,2}\.?$/;

/** Nothing if the snapshot does not have it. */
export async function aimAt(
  snapshot: PageSnapshot,
  isIt: (element: ListedElement) => boolean,
  redactor: Redactor,
  now: Partial<ListedElement> = {},
): Promise<Aim | undefined> {
  const all = elementsIn(snapshot);
  const own = all.find(isIt);
  if (!own) return undefined;
  const twins = withName(all, own.role, own.name).filter((other) => other !== own && !leadAlike([own, other]));
  const placed = await withSettings([{ ...own, ...now }, ...twins.slice(0, MOST_TWINS_COMPARED)], redactor);
  const element = placed.find(({ ref }) => ref === own.ref);
  return element && { element, twinCount: twins.length, twins: placed.filter((each) => each !== element) };
}

/**
 * Nothing if only its position tells it from the others.
 *
 * @param typed The parameters that were all of what was typed or chosen, and so are less likely to say which row is meant.
 */
export function targetOf({ element, twins, twinCount }: Aim, values: Values, typed: string[]): Target | undefined {
  const general = (text: string): string => generalised(text, values, 'i');
  const { role, column } = element;
  const name = general(element.name);
  const cells = element.row
    .filter(({ text }) => text.length <= LONGEST_CELL && loose(text) !== loose(element.name))
    .map((cell) => ({ ...(cell.column && { column: cell.column }), text: general(cell.text) }));
  const isOnly = (target: Target): boolean => !twins.some((twin) => fits(target, values, twin));
  const rank = ({ text }: Cell): number => Number(placeholdersIn(text).every((each) => typed.includes(each)));
  const keys = cells.filter(({ text }) => varies(text)).toSorted((a, b) => rank(a) - rank(b));
  // The row that a parameter names is the one that is meant, however many others there are the next time.
  const isByRow = keys.length > 0 && !varies(name);
  // A link that is called by its record's number has another name in each row.
  const isByColumn = isByRow && role === 'link' && column !== '' && twinCount === 0 && /\d/.test(name);
  const under = general(element.under);
  const base: Target = { role, ...(isByColumn ? { column } : { name }), ...(varies(under) && { under }) };
  const inRows = (some: Cell[]): Target[] =>
    [...some.map((cell) => [cell]), some.slice(0, MOST_CELLS)].flatMap((row) =>
      row.length > 0 ? { ...base, row } : [],
    );
  const naming = keys.filter((key) => rank(key) === 0);
  // Each parameter that names the row has to hold, although one of them may be enough today.
  const needed = [...new Set(naming.flatMap(({ text }) => placeholdersIn(text)))].map(
    (each) => naming.find(({ text }) => placeholdersIn(text).includes(each)) as Cell,
  );
  const together =
    needed.length > 1
      ? [[...new Set(needed)], keys].map((row) => ({ ...base, row: row.slice(0, MOST_KEYS) }))
      : inRows(keys);
  const others = cells.filter(({ text }) => !ROW_NUMBER.test(text));
  const ways = isByRow ? together : [...(twinCount === 0 ? [base] : []), ...inRows([...keys, ...others])];
  return [...ways, ...(under && !isByRow ? [{ ...base, under }] : [])].find(isOnly);
}

/** The elements that fit. Links that lead to one address count as one. */
export async function findTarget(
  target: Target,
  values: Values,
  snapshot: PageSnapshot,
  redactor: Redactor,
): Promise<ListedElement[]> {
  const { role, name, column, row, under } = target;
  const all = elementsIn(snapshot);
  const called =
    name === undefined ? all.filter((each) => each.role === role) : withName(all, role, filled(name, values));
  const found =
    (column ?? row ?? under) === undefined
      ? called
      : (await withSettings(called, redactor)).filter((element) => fits(target, values, element));
  return leadAlike(found) ? found.slice(0, 1) : found;
}

/** @example 'button "Refund" in the row with Order "149"' */
export function targetInWords({ role, name, column, row = [], under }: Target, values: Values): string {
  const quoted = (text: string): string => excerpt(filled(text, values));
  const cells = row.map((cell) => `${cell.column ?? ''} ${quoted(cell.text)}`.trim());
  return [
    `${role} ${name === undefined ? `under ${quoted(column ?? '')}` : quoted(name)}`,
    cells.length > 0 && `in the row with ${cells.join(' and ')}`,
    under !== undefined && `below ${quoted(under)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function varies(text: string): boolean {
  return placeholdersIn(text).length > 0;
}

/** A count in brackets, as in "Inbox (3)", is no part of a name. */
function withName(all: ListedElement[], role: string, name: string): ListedElement[] {
  const bare = (text: string): string => text.replace(/(?<=\p{L}) ?\(\d+\)$/u, '');
  const own = all.filter((element) => element.role === role);
  const exact = named(own, (element) => element.name, name);
  return exact.length > 0 ? exact : named(own, (element) => bare(element.name), bare(name));
}

function leadAlike([first, ...others]: ListedElement[]): boolean {
  return first?.destination !== undefined && others.every(({ destination }) => destination === first.destination);
}

function fits({ column, row = [], under }: Target, values: Values, element: PlacedElement): boolean {
  const says = (template: string | undefined, text: string): boolean =>
    template === undefined || loose(filled(template, values)) === loose(text);
  return (
    says(column, element.column) &&
    says(under, element.under) &&
    row.every((wanted) => element.row.some((cell) => says(wanted.column, cell.column) && says(wanted.text, cell.text)))
  );
}
