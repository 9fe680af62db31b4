import { headingBlock, textBlock } from '../blocks.ts';
import type { Block, ReadInput, Reading } from '../document.ts';
import { escapeMarkdown } from '../escape.ts';
import { GrowthLimit } from '../limits.ts';
import { Inline } from './inline.ts';
import { Links, resolve } from './links.ts';
import { selectContent } from './main-content.ts';
import { writeBlocks } from './markdown.ts';
import { maskText } from './mask.ts';
import { listed, type Metadata, readMetadata } from './metadata.ts';
import { parsePage } from './parse.ts';
import { readSignals } from './signals.ts';

const LONGEST_TITLE = 300;
/** The base is parsed again for every link. */
const LONGEST_BASE = 2048;

/** Converts a decoded page to masked Markdown blocks. */
export function readHtml(
  html: string,
  { url, mode, redactor }: Pick<ReadInput, 'url' | 'mode' | 'redactor'>,
  maxWork = Infinity,
): Reading {
  const page = parsePage(html, maxWork);
  const address = resolve(url, undefined);
  const declaredBase = listed(page, 'base').find(({ href }) => href !== undefined && href.length < LONGEST_BASE);
  const base = resolve(redactor.url(declaredBase?.href ?? ''), address) ?? address;
  const metadata = readMetadata(page, address);
  const signals = readSignals(page, metadata.title.slice(0, LONGEST_TITLE), base);
  maskText(page.root, redactor);
  const { parts, pruned } = selectContent(page, mode, metadata, signals);
  const growth = new GrowthLimit(html.length);
  const blocks = writeBlocks(parts, new Inline(new Links(address, base, redactor, growth), redactor), growth);
  const show = (text: string): string => redactor.text(text).replace(/\s+/g, ' ').trim().slice(0, LONGEST_TITLE);
  const title = show(metadata.title);
  return {
    kind: 'text',
    title,
    blocks: mode === 'article' ? withByline(blocks, metadata, show) : blocks,
    pruned,
    signals,
  };
}

function withByline(blocks: Block[], { title, author, date }: Metadata, show: (text: string) => string): Block[] {
  const byline = [author && `By ${show(author)}`, show(date)].filter(Boolean).join(', ');
  const [first] = blocks;
  const startsWithTitle = first?.kind === 'heading' && first.level === 1;
  const heading = startsWithTitle ? [first] : title ? [headingBlock(1, escapeMarkdown(show(title)))] : [];
  return [...heading, ...(byline ? [textBlock(escapeMarkdown(byline))] : []), ...blocks.slice(startsWithTitle ? 1 : 0)];
}
