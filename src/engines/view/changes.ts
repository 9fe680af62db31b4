import type { Block } from '../readable/document.ts';

/** Above this share of new lines, the whole page is easier to read than its changes. */
const MOSTLY_NEW = 0.7;
/** How many of the lines that went away are quoted. */
export const REMOVED_SHOWN = 5;

export interface Changes {
  /** The new and changed lines, table rows under their header. */
  blocks: Block[];
  /** Lines that went away with nothing in their place. */
  removed: string[];
  isMostlyNew: boolean;
}

function linesOf(block: Block): string[] {
  if (block.kind === 'table') return [block.header, ...block.rows];
  return block.kind === 'list' ? block.items : block.kind === 'code' ? block.lines : [block.text];
}

function withLines(block: Block, isNew: boolean[]): Block {
  if (block.kind === 'table') return { ...block, rows: block.rows.filter((_, row) => isNew[row + 1]) };
  if (block.kind === 'list') return { ...block, items: block.items.filter((_, item) => isNew[item]) };
  return block.kind === 'code' ? { ...block, lines: block.lines.filter((_, line) => isNew[line]) } : block;
}

/** The place of each line, or -1 for one that occurs twice. */
function uniquePlaces(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [place, line] of lines.entries()) places.set(line, places.has(line) ? -1 : place);
  return places;
}

/** For each new line, the place of the old line that it is, or -1. One pass, so a line that moved up costs detail, not time. */
function align(before: string[], after: string[]): number[] {
  const [inBefore, inAfter] = [uniquePlaces(before), uniquePlaces(after)];
  let next = 0;
  return after.map((line) => {
    let place = next;
    while (place < before.length && !inAfter.has(before[place] as string)) place++;
    if (before[place] !== line) place = inAfter.get(line) === -1 ? -1 : (inBefore.get(line) ?? -1);
    if (place < next) return -1;
    next = place + 1;
    return place;
  });
}

/** The old lines that went away with nothing in their place, by the new line that they came after. */
function removals(old: string[], places: number[]): Map<number, string[]> {
  const removed = new Map<number, string[]>();
  let [next, replacements] = [0, 0];
  for (const [line, place] of [...places, old.length].entries()) {
    if (place < 0) replacements++;
    else {
      if (place - next > replacements) removed.set(line - 1, old.slice(next, place));
      [next, replacements] = [place + 1, 0];
    }
  }
  return removed;
}

/** What an agent that has read `before` must read to know `after`. */
export function changesBetween(before: Block[], after: Block[]): Changes {
  const old = before.flatMap(linesOf);
  const places = align(old, after.flatMap(linesOf));
  const removed = removals(old, places);
  let first = 0;
  const blocks = after.flatMap((block) => {
    const lines = linesOf(block).map(() => first++);
    // What a filter has left of a table says more than a list of what it took.
    const lost = lines.reduce((count, line) => count + (removed.get(line)?.length ?? 0), 0);
    if (lost > Math.max(lines.length, REMOVED_SHOWN)) return [block];
    const isNew = lines.map((line) => (places[line] as number) < 0);
    return isNew.includes(true) ? [withLines(block, isNew)] : [];
  });
  const isMostlyNew = places.filter((place) => place < 0).length > places.length * MOSTLY_NEW;
  return { blocks, removed: [...removed.values()].flat(), isMostlyNew };
}
