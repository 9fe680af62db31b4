import type { Block } from '../document.ts';

/** What the reader of one format gives. The blocks are masked; `readFormat` masks the title. */
export interface Content {
  title?: string;
  blocks: Block[];
}
