import { headingBlock, textBlock } from '../blocks.ts';
import type { Block, ReadInput, Reading } from '../document.ts';
import { escapeMarkdown, oneLine } from '../escape.ts';
import { growthLimit, LONGEST_TITLE, workLimit } from '../limits.ts';
import { total } from './element.ts';
import { gistOf } from './gist.ts';
import { Inline } from './inline.ts';
import { baseOf, linkWriter, resolve } from './links.ts';
import { selectContent } from './main-content.ts';
import { writeBlocks } from './markdown.ts';
import { maskTree } from './mask-tree.ts';
import { listed, type Metadata, readMetadata } from './metadata.ts';
import { nextPageOf } from './next-page.ts';
import { parsePage } from './parse.ts';
import { show } from './show.ts';
import { readSignals } from './signals.ts';
import { cascadeFor } from './styles.ts';
import { templateOf } from './template.ts';

/** The base is parsed again for every link. */
const LONGEST_BASE = 2048;

/** Converts a decoded page to masked Markdown blocks. */
export function readHtml(
  html: string,
  { url, mode, redactor, styles, hasSignOut = false, isCompared }: Omit<ReadInput, 'bytes' | 'contentType'>,
  maxWork = Infinity,
): Reading {
  const work = workLimit(maxWork);
  const page = parsePage(html, work);
  const address = resolve(url, undefined);
  const declaredBase = listed(page, 'base').find(({ href }) => href !== undefined && href.length < LONGEST_BASE);
  const base = baseOf(declaredBase?.href, address, redactor);
  const template = templateOf(page, base);
  const drawn = template && styles?.get(template.styles);
  const spend = growthLimit(html.length);
  const cascade = cascadeFor(page, template, drawn, work);
  show(page, cascade, (characters) => {
    work(characters);
    spend(characters);
  });
  const metadata = readMetadata(page, address);
  const signals = readSignals(page, metadata.title.slice(0, LONGEST_TITLE), base);
  signals.signOutLink ||= hasSignOut;
  maskTree(page.root, redactor);
  const writeLink = linkWriter(address, base, redactor, spend);
  const next = nextPageOf(page, address, base, writeLink);
  const { parts, pruned, isArticle } = selectContent(page, mode, metadata, signals);
  const blocks = writeBlocks(parts, new Inline(writeLink, redactor), spend);
  const asTitle = (text: string): string => oneLine(redactor.text(text)).slice(0, LONGEST_TITLE);
  return {
    kind: 'text',
    title: asTitle(metadata.title),
    blocks: mode === 'article' ? withByline(blocks, metadata, asTitle) : blocks,
    next,
    pruned,
    signals,
    template,
    styledWith: drawn?.id,
    doubts: Array.from(cascade.doubts, (order) => `rule ${order}`),
    genre: isArticle ? 'article' : total(parts, 'prose') > total(parts, 'text') / 2 ? 'prose' : 'screen',
    gist: isCompared ? gistOf(parts, isArticle, redactor) : undefined,
  };
}

function withByline(blocks: Block[], { title, author, date }: Metadata, show: (text: string) => string): Block[] {
  const byline = [author && `By ${show(author)}`, show(date)].filter(Boolean).join(', ');
  const [first] = blocks;
  const startsWithTitle = first?.kind === 'heading' && first.level === 1;
  const heading = startsWithTitle ? [first] : title ? [headingBlock(1, escapeMarkdown(show(title)))] : [];
  return [...heading, ...(byline ? [textBlock(escapeMarkdown(byline))] : []), ...blocks.slice(startsWithTitle ? 1 : 0)];
}
