import { diffArrays } from 'diff';
import { listBlock, tableBlock } from '../blocks.ts';
import { cellsOf, columnNames, headerOf } from '../cells.ts';
import type { Block, Table } from '../document.ts';
import { escapeInline } from '../escape.ts';
import { partsOf } from '../parts.ts';
import { LINK_TAG } from '../run-redactor.ts';

/** A heading, paragraph, item or line of code, or a table with all of its rows. */
interface Line {
  text: string;
  /** Equal for lines that say the same. */
  key: string;
  heading: Block | undefined;
  block: Block;
}

/** What is shorter is a value, which means something only after its label and in its place. */
const SHORTEST_STATEMENT = 40;
const MOST_EDITS = 2000;
/** A masked link's tag is its run's, and the words before a whole date change by the hour. */
const PASSING = new RegExp(
  String.raw`${LINK_TAG.source}|\b(?:(?:\w{1,8} ){1,3}ago|in \w{1,4} \w{1,8}|(?:last|this|next) \w{1,8}|(?:just )?now|yesterday|today|tomorrow)(?= \(\d{4}-)|(?<=[}\]"\w]),$`,
  'gi',
);

const SERVER_STAMP = /\bpowered by|\b(?:page (?:load|created)|generated|rendered|served) (?:in|time)\b/i;
const DURATION = /\d[\d.,]{0,10} ?(?:[mµ]?s|sec(?:ond)?s?)\b/g;

/** What is new, changed or gone, under its headings. Order alone is no difference. Nothing if they are too unlike. */
export function differences(before: Block[], after: Block[]): Block[] | undefined {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const hunks = diffArrays(old.map(keyOf), fresh.map(keyOf), { maxEditLength: MOST_EDITS });
  if (!hunks) return undefined;
  const steps: { was?: Line; now?: Line }[] = [];
  let [oldAt, freshAt] = [0, 0];
  for (const { added, removed, count } of hunks)
    for (let left = count; left > 0; left--)
      steps.push({ was: added ? undefined : old[oldAt++], now: removed ? undefined : fresh[freshAt++] });
  pairMoved(steps);

  const shown: Block[] = [];
  let heading: Block | undefined;
  const show = (line: Line, block: Block): void => {
    if (line.heading && line.heading !== heading && !isSameHeading(line.heading, heading)) shown.push(line.heading);
    heading = line.heading;
    const last = shown.at(-1);
    if (last?.kind === 'list' && block.kind === 'list') last.items.push(...block.items);
    else shown.push(block);
  };
  let label: Line | undefined;
  for (const { was, now } of steps) {
    const line = now ?? was;
    if (line?.block.kind === 'table') {
      const table = changedRows(was?.block as Table | undefined, now?.block as Table | undefined);
      if (table) show(line, table);
    } else if (was && now) label = now.block.kind === 'heading' ? undefined : now;
    else if (line) {
      const context = label && !isStatement(line) ? [`- After: ${quote(label).slice(-200)}`] : [];
      show(line, listBlock([...context, `- ${now ? 'New' : 'Gone'}: ${quote(line)}`]));
      label = undefined;
    }
  }
  return shown;
}

function linesOf(blocks: Block[]): Line[] {
  const lines: Line[] = [];
  let heading: Block | undefined;
  for (const block of blocks) {
    if (block.kind === 'table')
      lines.push({ block, heading, text: '', key: `|${withoutCounts(columnNames(block).join('|'))}` });
    else
      for (const { text } of partsOf([block]))
        lines.push({ block, heading, text, key: withoutTimings(text.replace(PASSING, '')) });
    if (block.kind === 'heading') heading = block;
  }
  return lines;
}

/** Many footers say how long the server took to make the page. */
function withoutTimings(text: string): string {
  return SERVER_STAMP.test(text) ? text.replace(DURATION, '') : text;
}

function keyOf({ key }: Line): string {
  return key;
}

/** A statement that is gone from one place and new in another, under the same heading, has only moved. */
function pairMoved(steps: { was?: Line | undefined; now?: Line | undefined }[]): void {
  const placeOf = (line: Line): string => `${headingText(line.heading)}\n${line.key}`;
  const gone = new Map<string, typeof steps>();
  for (const step of steps)
    if (step.was && !step.now && isStatement(step.was))
      gone.set(placeOf(step.was), [...(gone.get(placeOf(step.was)) ?? []), step]);
  for (const step of steps) {
    const from = step.now && !step.was ? gone.get(placeOf(step.now))?.shift() : undefined;
    if (from) [step.was, from.was] = [from.was, undefined];
  }
}

function isStatement({ key, block }: Line): boolean {
  return block.kind === 'table' || key.length >= SHORTEST_STATEMENT;
}

function isSameHeading(one: Block, other: Block | undefined): boolean {
  return headingText(one) === headingText(other);
}

function headingText(heading: Block | undefined): string {
  return heading?.kind === 'heading' ? heading.text : '';
}

function withoutCounts(text: string): string {
  return text.replace(/ \(\d+\)/g, '');
}

function quote({ block, text }: Line): string {
  return block.kind === 'code' ? escapeInline(text.trim()) : text.replace(/^\s*- /, '').replaceAll('\n', '\n  ');
}

/** A row has changed, rather than gone and come, if a column that tells all rows apart says that it is the same one. */
function changedRows(before: Table | undefined, after: Table | undefined): Table | undefined {
  const [gone, added] = [surplus(before?.rows, after?.rows), surplus(after?.rows, before?.rows)];
  if (gone.length + added.length === 0) return undefined;
  const header = headerOf((after ?? before) as Table);
  const at = before && after && gone.length > 0 && added.length > 0 ? identifyingColumn(before, after) : undefined;
  const isSingle = before?.rows.length === 1 && after?.rows.length === 1;
  const idOf = (cells: string[], count: number): unknown =>
    isSingle || (at === undefined ? count : cells[at]?.replace(PASSING, ''));
  const earlier = new Map(gone.map((cells, count) => [idOf(cells, count), cells]));
  const rows = added.map((cells) => {
    const was = earlier.get(idOf(cells, -1));
    if (!was) return ['new', ...cells];
    earlier.delete(idOf(cells, -1));
    const isSame = (cell: string, column: number): boolean =>
      cell.replace(PASSING, '') === was[column]?.replace(PASSING, '');
    return [
      'changed',
      ...cells.map((cell, column) => (isSame(cell, column) ? cell : `${cell} (was ${was[column] || 'empty'})`)),
    ];
  });
  return tableBlock(['', ...header], [...rows, ...[...earlier.values()].map((cells) => ['gone', ...cells])]);
}

/** The rows that the others lack, each as often as they lack it. */
function surplus(rows: string[] = [], others: string[] = []): string[][] {
  const counts = new Map<string, number>();
  for (const key of others.map((row) => row.replace(PASSING, ''))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return rows.flatMap((row) => {
    const key = row.replace(PASSING, '');
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count > 0 ? [] : [cellsOf(row)];
  });
}

/** The first column that is not the same in every row, if no two rows share a value in it. */
function identifyingColumn(...tables: Table[]): number | undefined {
  const grids = tables.map(({ rows, remarks }) => rows.filter((row) => !remarks?.includes(row)).map(cellsOf));
  const distinct = (grid: string[][], at: number): number => new Set(grid.map((cells) => cells[at])).size;
  const at =
    grids[0]?.[0]?.findIndex((_, column) => grids.some((grid) => distinct(grid, column) > 1 || grid.length === 1)) ??
    -1;
  return at >= 0 && grids.every((grid) => distinct(grid, at) === grid.length) ? at : undefined;
}
