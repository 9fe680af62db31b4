import type { Block } from './document.ts';
import { findParts } from './find.ts';
import { type Part, partsOf } from './parts.ts';
import { estimateTokens, fitTokens } from './tokens.ts';

export interface PageOptions {
  /** The `next` of the page before, for the same blocks and the same `find`. */
  from?: number;
  maxTokens: number;
  find?: string;
}

export interface ResultPage {
  text: string;
  /** Where the next page starts; absent on the last. */
  next?: number;
  /** With `find`: the matching places in the whole document. */
  matches?: number;
}

/**
 * Cuts one page of Markdown from a document. It breaks between blocks, items, lines or rows, and repeats a table's
 * header; only a part that is larger than a page is split.
 *
 * @example const { text, next } = paginate(blocks, { maxTokens: 5000, find: 'overdue' });
 */
export function paginate(blocks: Block[], { from = 0, maxTokens, find }: PageOptions): ResultPage {
  if (!find?.trim()) return fill(partsOf(blocks, from), from, maxTokens);
  const { parts, matches } = findParts(blocks, find.trim());
  const rest = parts.filter((part) => part.position + part.text.length >= from);
  return { ...fill(rest, from, maxTokens), matches };
}

function fill(parts: Iterable<Part>, from: number, maxTokens: number): ResultPage {
  let text = '';
  let left = maxTokens;
  let open: Block | undefined;
  /** The page as it would end here. It is not moved past a heading, which belongs with what follows it. */
  let page: ResultPage | undefined;
  for (const part of parts) {
    const { block, position } = part;
    if (open && open.kind !== 'heading') page = { text: text + closing(open), next: position };
    const lead = block === open ? '\n' : (open ? `${closing(open)}\n\n` : '') + opening(block, maxTokens, part);
    const start = Math.max(0, from - position);
    left -= estimateTokens(lead);
    const { end, tokens } = fitTokens(part.text, start, left);
    if (end < part.text.length || left < 0) {
      if (page) return page;
      if (open && left < maxTokens / 2) return { text, next: position };
      const cut = cutPoint(part.text, start, Math.max(left, maxTokens / 2));
      if (cut < part.text.length) {
        return { text: text + lead + part.text.slice(start, cut) + closing(block), next: position + cut };
      }
    }
    text += lead + part.text.slice(start);
    left -= tokens;
    open = block;
  }
  return { text: open ? text + closing(open) : '' };
}

function opening(block: Block, maxTokens: number, part: Part): string {
  if (block.kind === 'code') return `${block.fence}${block.language}\n`;
  if (block.kind !== 'table') return '';
  const { end } = fitTokens(block.header, 0, maxTokens);
  const header = end < block.header.length ? `${block.header.slice(0, end)}…` : block.header;
  return part.text === '' ? header : `${header}\n`;
}

function closing(block: Block): string {
  return block.kind === 'code' ? `\n${block.fence}` : '';
}

/** Where to split a part that is too large: after a line or a word if one ends nearby, never inside a character. */
function cutPoint(text: string, start: number, maxTokens: number): number {
  const end = Math.max(fitTokens(text, start, maxTokens).end, start + 1);
  if (end >= text.length) return text.length;
  const piece = text.slice(start, end);
  for (const gap of ['\n', ' ']) {
    const at = piece.lastIndexOf(gap);
    if (at > piece.length / 2) return start + at + 1;
  }
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end;
}
