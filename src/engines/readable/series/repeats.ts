import { textBlock } from '../blocks.ts';
import { plainText } from '../cells.ts';
import type { Block } from '../document.ts';
import { escapeInline, oneLine } from '../escape.ts';
import { partsOf, withParts } from '../parts.ts';

/** Less than this is not worth the words that say where it is. */
const SHORTEST_REPEAT = 150;
const LONGEST_QUOTE = 25;

/** A list's item, or any other block. */
interface Unit {
  block: Block;
  text: string;
}

export interface NumberedPage {
  number: number;
  blocks: Block[];
}

/** Gives a passage that several pages share only on the first. The others say in its place that they have it too. */
export function withoutRepeats(pages: NumberedPage[]): Block[][] {
  const firsts = new Map<string, { number: number; units: Unit[]; at: number }>();
  return pages.map(({ number, blocks }) => {
    const units = blocks.flatMap(unitsOf);
    const kept: Unit[] = [];
    for (let at = 0; at < units.length; ) {
      const first = firsts.get(units[at]?.text as string);
      let end = at;
      while (first && end < units.length && units[end]?.text === first.units[first.at + end - at]?.text) end++;
      // A heading belongs with what follows it.
      while (end > at && end < units.length && units[end - 1]?.block.kind === 'heading') end--;
      const run = units.slice(at, Math.max(end, at + 1));
      const isRepeat = first && end > at && run.reduce((sum, { text }) => sum + text.length, 0) >= SHORTEST_REPEAT;
      for (const unit of isRepeat ? [pointerTo(first.number, run)] : run) kept.push(unit);
      at += run.length;
    }
    for (const [at, { text }] of units.entries()) if (!firsts.has(text)) firsts.set(text, { number, units, at });
    return blocksOf(kept);
  });
}

function unitsOf(block: Block): Unit[] {
  const texts = Array.from(partsOf([block]), ({ text }) => text);
  if (block.kind === 'list') return texts.map((text) => ({ block, text }));
  return [{ block, text: (block.kind === 'table' ? `${block.header}\n` : '') + texts.join('\n') }];
}

function blocksOf(units: Unit[]): Block[] {
  const runs: { block: Block; texts: string[] }[] = [];
  for (const { block, text } of units) {
    if (runs.at(-1)?.block === block) runs.at(-1)?.texts.push(text);
    else runs.push({ block, texts: [text] });
  }
  return runs.map(({ block, texts }) => (block.kind === 'list' ? withParts(block, texts) : block));
}

function pointerTo(number: number, run: Unit[]): Unit {
  const words = (unit: Unit | undefined): string => oneLine(plainText(unit?.text ?? '').replace(/^[\s#|>-]+/, ''));
  const [start, end] = [words(run[0]).slice(0, LONGEST_QUOTE), words(run.at(-1)).slice(-LONGEST_QUOTE)];
  const text = escapeInline(`(As on page ${number}: ${start.trim()} … ${end.trim()})`);
  return { block: textBlock(text), text };
}
