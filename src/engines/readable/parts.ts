import type { Block } from './document.ts';

/** A paragraph, heading, list item, line of code or table row: what paging and `find` keep whole. */
export interface Part {
  block: Block;
  text: string;
  /** Where the part starts, counted in characters through all the parts of the document. */
  position: number;
}

function textsOf(block: Block): string[] {
  switch (block.kind) {
    case 'text':
      return [block.text];
    case 'heading':
      return [`${'#'.repeat(block.level)} ${block.text}`];
    case 'list':
      return block.items;
    case 'code':
      return block.lines;
    case 'table':
      return block.rows.length > 0 ? block.rows : [''];
  }
}

/** The parts of a document in order, from the one that holds the position `from`. */
export function* partsOf(blocks: Block[], from = 0): Generator<Part> {
  let position = 0;
  for (const block of blocks) {
    for (const text of textsOf(block)) {
      if (position + text.length >= from) yield { block, text, position };
      position += text.length + 1;
    }
  }
}

/** A block with only these of its parts. */
export function withParts(block: Block, texts: string[]): Block {
  if (block.kind === 'list') return { ...block, items: texts };
  if (block.kind === 'code') return { ...block, lines: texts };
  return block.kind === 'table' ? { ...block, rows: texts.filter(Boolean) } : block;
}

/** In characters. */
export function sizeOf(blocks: Block[]): number {
  let size = 0;
  for (const block of blocks) for (const text of textsOf(block)) size += text.length;
  return size;
}
