import type { PageSignals, ReadMode } from '../document.ts';
import { dropFrame } from './application.ts';
import type { Element } from './element.ts';
import type { Metadata } from './metadata.ts';
import { findPublished } from './publication.ts';
import { Regions } from './regions.ts';
import type { Page } from './tree.ts';

export function selectContent(
  page: Page,
  mode: ReadMode,
  metadata: Metadata,
  signals: PageSignals,
): { parts: Element[]; pruned: boolean } {
  const { root } = page;
  if (mode === 'full') return { parts: [root], pruned: false };
  const total = root.text;
  const regions = new Regions();
  const isPublication =
    mode === 'article' || metadata.article || (!signals.signOutLink && (metadata.published || root.prose > 1500));
  let content = root;
  if (isPublication) content = findPublished(root, regions, metadata.article);
  else dropFrame(root, regions);
  (globalThis as any).dbg =
    `${isPublication ? 'pub' : 'APP'} art=${+metadata.article} ${content.name}.${content.className.slice(0, 30)}`;
  return { parts: [content], pruned: content.text < total };
}
