import { headingBlock, textBlock } from '../blocks.ts';
import type { Block, ReadInput, Reading } from '../document.ts';
import { escapeMarkdown, oneLine } from '../escape.ts';
import { growthLimit, LONGEST_TITLE, workLimit } from '../limits.ts';
import { maskPieces, type Piece } from '../pieces.ts';
import { type Element, total } from './element.ts';
import { gistOf } from './gist.ts';
import { Inline } from './inline.ts';
import { baseOf, linkWriter, resolve } from './links.ts';
import { selectContent } from './main-content.ts';
import { writeBlocks } from './markdown.ts';
import { listed, type Metadata, readMetadata } from './metadata.ts';
import { parsePage } from './parse.ts';
import { show } from './show.ts';
import { readSignals } from './signals.ts';
import { cascadeFor } from './styles.ts';
import { ASIDE, BLOCK } from './tags.ts';
import { templateOf } from './template.ts';

/** The base is parsed again for every link. */
const LONGEST_BASE = 2048;

/** Converts a decoded page to masked Markdown blocks. */
export function readHtml(
  html: string,
  { url, mode, redactor, styles, isCompared }: Omit<ReadInput, 'bytes' | 'contentType'>,
  maxWork = Infinity,
): Reading {
  const work = workLimit(maxWork);
  const page = parsePage(html, work);
  const address = resolve(url, undefined);
  const declaredBase = listed(page, 'base').find(({ href }) => href !== undefined && href.length < LONGEST_BASE);
  const base = baseOf(declaredBase?.href, address, redactor);
  const template = templateOf(page, base);
  const drawn = template && styles?.get(template.styles);
  show(page, cascadeFor(page, template, drawn, work));
  const metadata = readMetadata(page, address);
  const signals = readSignals(page, metadata.title.slice(0, LONGEST_TITLE), base);
  const pieces = piecesOf(page.root, []);
  const masked = maskPieces(pieces, redactor, 'at breaks');
  if (masked !== pieces) replaceTexts(page.root, masked.filter((piece) => piece !== null).values());
  const { parts, pruned, isArticle } = selectContent(page, mode, metadata, signals);
  const spend = growthLimit(html.length);
  const blocks = writeBlocks(parts, new Inline(linkWriter(address, base, redactor, spend), redactor), spend);
  const asTitle = (text: string): string => oneLine(redactor.text(text)).slice(0, LONGEST_TITLE);
  return {
    kind: 'text',
    title: asTitle(metadata.title),
    blocks: mode === 'article' ? withByline(blocks, metadata, asTitle) : blocks,
    pruned,
    signals,
    template,
    isStyled: drawn !== undefined,
    genre: isArticle ? 'article' : total(parts, 'prose') > total(parts, 'text') / 2 ? 'prose' : 'screen',
    gist: isCompared ? gistOf(parts, isArticle, redactor) : undefined,
  };
}

/** The texts inside an element in order, with a break wherever a reader sees a gap. */
function piecesOf({ children }: Element, pieces: Piece[]): Piece[] {
  for (const child of children) {
    if (typeof child === 'string') pieces.push(child);
    else {
      const isBlock =
        (child.traits & BLOCK) !== 0 || child.name === 'br' || child.name === 'option' || (child.traits & ASIDE) !== 0;
      if ((isBlock || child.apart) && pieces.at(-1) !== null) pieces.push(null);
      piecesOf(child, pieces);
      if (isBlock && pieces.at(-1) !== null) pieces.push(null);
    }
  }
  return pieces;
}

function replaceTexts({ children }: Element, texts: Iterator<string>): void {
  for (const [at, child] of children.entries()) {
    if (typeof child === 'string') children[at] = texts.next().value;
    else replaceTexts(child, texts);
  }
}

function withByline(blocks: Block[], { title, author, date }: Metadata, show: (text: string) => string): Block[] {
  const byline = [author && `By ${show(author)}`, show(date)].filter(Boolean).join(', ');
  const [first] = blocks;
  const startsWithTitle = first?.kind === 'heading' && first.level === 1;
  const heading = startsWithTitle ? [first] : title ? [headingBlock(1, escapeMarkdown(show(title)))] : [];
  return [...heading, ...(byline ? [textBlock(escapeMarkdown(byline))] : []), ...blocks.slice(startsWithTitle ? 1 : 0)];
}
