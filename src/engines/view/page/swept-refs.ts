import type { Control, ElementAddress, Item } from '../outline.ts';
import { arrangeLine } from './arrange.ts';
import { deepClosest, deepParent } from './deep.ts';
import { layoutOf } from './layout.ts';
import { deepText, heightOf } from './lines.ts';
import { screenOf } from './lists.ts';
import { isDataTable } from './meaning.ts';
import { painted } from './pointer.ts';
import { destinationOf, documentId, elementAt } from './registry.ts';
import { Survey } from './survey.ts';
import { type DrawnRow, isLevel, type Place, type Sweep } from './sweep.ts';
import { Walk } from './walk.ts';

const RETURN_MS = 3000;

/** How to find a control again whose row is no longer drawn. */
interface Whereabouts {
  sweep: Sweep<Item[]>;
  row: Place;
  path: string;
  key: string;
}

const ids = new WeakMap<Element, Map<string, number>>();
const whereabouts = new Map<number, Whereabouts>();

function isControl(item: Item): item is Control {
  return typeof item === 'object' && 'role' in item;
}

function itemsOf(row: DrawnRow): Item[] {
  const survey = new Survey<Item[]>();
  const parts = arrangeLine(survey, row);
  const holder = parts[0] && deepParent(parts[0]);
  if (!holder) return [];
  const table = deepClosest(holder, (each) => isDataTable(each, each.getAttribute('role')));
  return new Walk(survey).row(parts, layoutOf(holder, undefined), table !== null);
}

/** The controls of a row, each by what tells it from the others there. */
function controlsIn(items: Item[]): Map<string, Control> {
  const controls = new Map<string, Control>();
  for (const control of items.filter(isControl)) {
    const element = elementAt({ document: documentId, id: control.id });
    let key = element ? [control.role, control.label, destinationOf(element), deepText(element)].join('\n') : '';
    while (controls.has(key)) key += '+';
    controls.set(key, control);
  }
  return controls;
}

/** Reads a row. Its nodes will go, or show another row, so its controls get ids below zero that stand for their place. */
export function captureRow(row: DrawnRow, sweep: Sweep<Item[]>): Item[] {
  const items = itemsOf(row);
  const known = ids.get(sweep.list.pane) ?? new Map<string, number>();
  ids.set(sweep.list.pane, known);
  const place = { top: row.top, bottom: row.bottom, text: row.text };
  for (const [key, control] of controlsIn(items)) {
    const name = [location.pathname, sweep.ordinal, Math.round(row.top), row.text, key].join('\n');
    control.id = known.get(name) ?? -whereabouts.size - 1;
    known.set(name, control.id);
    whereabouts.set(control.id, { sweep, row: place, path: location.pathname, key });
  }
  return items;
}

/** Scrolls a row to the middle of its pane, and gives it once it is drawn and reads as it did. */
export async function showRow<Form>(sweep: Sweep<Form>, row: Place): Promise<DrawnRow | undefined> {
  const isUnique = sweep.rows.filter(({ text }) => text === row.text).length === 1;
  for (const end = performance.now() + RETURN_MS; sweep.list.pane.isConnected && performance.now() < end; ) {
    sweep.scrollTo(row.top - Math.max(0, screenOf(sweep.list) - heightOf(row)) / 2);
    await painted();
    const found = sweep.drawn().find((now) => now.text === row.text && (isUnique || isLevel(now, row)));
    if (found) return found;
  }
  return undefined;
}

/** Draws the row of a control that was swept, and gives the id that the control has now. */
export async function bringBack({ document, id }: ElementAddress): Promise<number | undefined> {
  const known = document === documentId ? whereabouts.get(id) : undefined;
  const row = known?.path === location.pathname ? await showRow(known.sweep, known.row) : undefined;
  return known && row && controlsIn(itemsOf(row)).get(known.key)?.id;
}
