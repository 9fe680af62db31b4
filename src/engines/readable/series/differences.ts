import { diffArrays } from 'diff';
import { listBlock } from '../blocks.ts';
import { columnNames, headerOf } from '../cells.ts';
import type { Block, Table } from '../document.ts';
import { escapeInline } from '../escape.ts';
import { partsOf } from '../parts.ts';
import { changedRows, withGroups } from './changed-rows.ts';
import { PASSING, withoutCounts } from './passing.ts';

/** A heading, paragraph, item or line of code, or a table with all of its rows. */
interface Line {
  text: string;
  /** Equal for lines that say the same. */
  key: string;
  heading: Block | undefined;
  /** The label of its list, or the key of JSON that it is in. */
  group: string;
  block: Block;
}

/** What is shorter is a value, which means something only after its label and in its place. */
const SHORTEST_STATEMENT = 40;
const MOST_EDITS = 2000;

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
  let group = '';
  for (const { was, now } of steps) {
    const line = now ?? was;
    // A table without rows says what it has to say in its header.
    if (line?.block.kind === 'table' && (line.block.rows.length > 0 || (was && now))) {
      const table = changedRows(...withGroups(was?.block as Table | undefined, now?.block as Table | undefined));
      if (table) show(line, table);
    } else if (was && now) label = now.block.kind === 'heading' ? undefined : now;
    else if (line) {
      const context = label && !isStatement(line) ? [`- After: ${quote(label).slice(-200)}`] : [];
      if (isStatement(line) && line.group && line.group !== group) context.push(`- In: ${line.group.slice(0, 200)}`);
      group = line.group;
      show(line, listBlock([...context, `- ${now ? 'New' : 'Gone'}: ${quote(line)}`]));
      label = undefined;
    }
  }
  return shown;
}

function linesOf(blocks: Block[]): Line[] {
  const lines: Line[] = [];
  let heading: Block | undefined;
  let label = '';
  for (const [at, block] of blocks.entries()) {
    const isShort = block.kind === 'text' && block.text.length < SHORTEST_STATEMENT;
    if (block.kind === 'heading') label = '';
    else if (isShort && (/^\*\*.*\*\*/.test(block.text) || blocks[at + 1]?.kind === 'list')) label = block.text;
    /** The latest line at each depth of indentation. */
    const outer: string[] = [];
    for (const { text } of block.kind === 'table' ? [] : partsOf([block])) {
      outer.length = Math.max(0, text.search(/\S/));
      const around = outer.findLast(Boolean);
      const group = around ? quote({ block, text: around }) : text === label ? '' : label;
      lines.push({ block, heading, group, text, key: withoutTimings(text.replace(PASSING, '')) });
      outer.push(text);
    }
    if (block.kind === 'table') {
      const text = headerOf(block).join(' | ');
      lines.push({ block, heading, group: label, text, key: `|${withoutCounts(columnNames(block).join('|'))}` });
    }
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

/** A statement that is gone from one place and new in another, under the same heading and label, has only moved. */
function pairMoved(steps: { was?: Line | undefined; now?: Line | undefined }[]): void {
  const placeOf = (line: Line): string => `${headingText(line.heading)}\n${withoutCounts(line.group)}\n${line.key}`;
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

function quote({ block, text }: Pick<Line, 'block' | 'text'>): string {
  return block.kind === 'code' ? escapeInline(text.trim()) : text.replace(/^\s*- /, '').replaceAll('\n', '\n  ');
}
