import { listBlock } from '../readable/blocks.ts';
import type { Block } from '../readable/document.ts';
import { findParts } from '../readable/find.ts';
import { wholeValues } from './long-values.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';
import type { PageSnapshot, RenderedFrame } from './snapshot.ts';
import type { StepContext } from './step-context.ts';
import { beginScroll, readWhole } from './whole-page.ts';

export interface Searched {
  /** All of the page, with every row of its lists. */
  blocks: Block[];
  gaps: string[];
  /** The page as it is left. */
  now: PageSnapshot;
}

/** It looks at masked text only, so where a list ends up tells nothing about a secret. */
function firstMatch({ rows, pieces }: RenderedFrame, query: string): number {
  const texts = rows.map(({ start, length }) =>
    pieces
      .slice(start, start + length)
      .map((piece) => piece || ' ')
      .join(''),
  );
  const [first] = findParts([listBlock(texts)], query).parts;
  return first ? texts.indexOf(first.text) : -1;
}

/** Reads all of a page for a search, and leaves it scrolled to the first row of a list that matches. */
export async function searchPage(context: StepContext, query: string): Promise<Searched> {
  const { tab } = context;
  await Promise.all(tab.frames().map((frame) => unlessFrameFails(frame.call(inPage, 'readEditors'))));
  const { reading, gaps, wasScrolled } = await readWhole(tab, 'outline', (scope) => context.snapshot(scope));
  const { blocks, values, frames } = reading;
  for (const frame of frames) {
    const place = firstMatch(frame, query);
    if (place < 0) continue;
    beginScroll(tab);
    await unlessFrameFails(frame.frame.call(inPage, 'showRow', place));
    await tab.settle();
    break;
  }
  return { blocks: [...blocks, ...wholeValues(values)], gaps, now: wasScrolled ? await context.snapshot() : reading };
}
