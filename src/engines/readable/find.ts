import type { Block } from './document.ts';
import { type Part, partsOf, withParts } from './parts.ts';
import { LINK_TAG } from './run-redactor.ts';

/** The parts that answer a search, in order, and how many places matched. */
export interface Found {
  parts: Part[];
  matches: number;
}

const LINK_TARGET = new RegExp(String.raw`(?<!\\)\]\([^\s()]*\)|${LINK_TAG.source}`, 'g');
const MARKUP = /[\\*_`~[\]\p{M}\p{Cf}]/gu;
const SPACING = /(?:\s|\||<br>)+/g;
const NOT_ASCII = /[^ -~]/;
/** Letters and punctuation that Unicode does not decompose, with what people type for them. */
const TYPED_AS: Record<string, string> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' },
  ...{ '‘': "'", '’': "'", '“': '"', '”': '"', '‐': '-', '–': '-', '—': '-', '−': '-' },
};
const TYPED_DIFFERENTLY = new RegExp(`[${Object.keys(TYPED_AS).join('')}]`, 'g');

/** Markdown as a person sees it, without case, accents, markup or link targets. */
function fold(markdown: string): string {
  let text = markdown.replace(LINK_TARGET, '').toLowerCase();
  if (NOT_ASCII.test(text)) text = text.normalize('NFKD').replace(TYPED_DIFFERENTLY, (sign) => TYPED_AS[sign] ?? sign);
  return text.replace(MARKUP, '').replace(SPACING, ' ');
}

/**
 * Finds the rows, items, lines and paragraphs that hold the query, or failing that all of its words, each under its
 * headings. A matching heading brings its section, and a matching column name its table.
 */
export function findParts(blocks: Block[], query: string): Found {
  const phrase = fold(query).trim();
  if (phrase === '') return select(blocks, (text) => text.includes(query));
  const found = select(blocks, (text) => fold(text).includes(phrase));
  const words = phrase.split(' ');
  if (found.matches > 0 || words.length === 1) return found;
  return select(blocks, (text) => {
    const folded = fold(text);
    return words.every((word) => folded.includes(word));
  });
}

/** The same, as a document of its own. */
export function foundBlocks(blocks: Block[], query: string): Block[] {
  const texts = new Map<Block, string[]>();
  for (const { block, text } of findParts(blocks, query).parts)
    texts
      .set(block, texts.get(block) ?? [])
      .get(block)
      ?.push(text);
  return [...texts].map(([block, found]) => withParts(block, found));
}

function select(blocks: Block[], test: (text: string) => boolean): Found {
  const found: Found = { parts: [], matches: 0 };
  const wholeTables = new Set(blocks.filter((block) => isNamedOnlyInHeader(block, test)));
  found.matches += wholeTables.size;
  let headings: Part[] = [];
  /** The level of the matching heading whose section is being taken whole, or 0. */
  let section = 0;
  for (const part of partsOf(blocks)) {
    const matched = test(part.text);
    const level = levelOf(part);
    if (matched) found.matches++;
    if (level > 0) {
      if (section === 0 || level <= section) section = matched ? level : 0;
      headings = headings.filter((heading) => levelOf(heading) < level);
    }
    if (matched || section > 0 || wholeTables.has(part.block)) found.parts.push(...headings.splice(0), part);
    else if (level > 0) headings.push(part);
  }
  return found;
}

function isNamedOnlyInHeader(block: Block, test: (text: string) => boolean): boolean {
  return block.kind === 'table' && test(block.header) && !block.rows.some(test);
}

function levelOf({ block }: Part): number {
  return block.kind === 'heading' ? block.level : 0;
}
