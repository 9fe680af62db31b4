import type { PageSignals, ReadMode } from '../document.ts';
import type { Element } from './element.ts';
import type { Metadata } from './metadata.ts';
import type { Page } from './tree.ts';

export function selectContent(page: Page, _mode: ReadMode, _metadata: Metadata, _signals: PageSignals): { parts: Element[]; pruned: boolean } {
  return { parts: [page.root], pruned: false };
}
