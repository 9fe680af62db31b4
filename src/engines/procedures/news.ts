// What a page says after a write, and did not before.
import type { Block } from '../readable/document.ts';
import { oneLine } from '../readable/escape.ts';
import { partsOf, withParts } from '../readable/parts.ts';
import type { PageSnapshot } from '../view/snapshot.ts';

const REFS = /\]\(e\d+/g;

function textsIn(snapshot: PageSnapshot | undefined): string[] {
  return snapshot?.frames.flatMap(({ pieces }) => pieces.map(oneLine).filter(Boolean)) ?? [];
}

export function withAnyNumbers(text: string): string {
  return oneLine(text)
    .toLowerCase()
    .replace(/\d+(?:[.,:]\d+)*/g, '0');
}

export function newTexts(before: PageSnapshot | undefined, after: PageSnapshot | undefined): string[] {
  const counts = new Map<string, number>();
  for (const text of textsIn(before)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return textsIn(after).filter((text) => {
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0;
  });
}

export function newBlocks(before: Block[], after: Block[]): Block[] {
  const had = new Set(Array.from(partsOf(before), ({ text }) => text.replace(REFS, '')));
  return after.flatMap((block) => {
    const texts = Array.from(partsOf([block]), ({ text }) => text).filter((text) => !had.has(text.replace(REFS, '')));
    return texts.length > 0 ? withParts(block, texts) : [];
  });
}

/** Refs differ from run to run. */
export function withoutRefs(blocks: Block[]): Block[] {
  return JSON.parse(JSON.stringify(blocks).replace(/\]\(e\d+ ?/g, ']('));
}
