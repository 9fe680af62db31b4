import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

const WITHIN_A_WORD = ['text', 'emphasis', 'strong', 'inlineCode'];

/** In lower case. A time such as `48ms` is one word whatever its number, since it differs with every load. */
export function wordsOf(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/\d+ms\b/g, 'ms')
      .replace(/\p{Cf}/gu, '')
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}

/** The words of Markdown, without its syntax, link targets and ticks. */
export function wordsOfMarkdown(markdown: string): string[] {
  const tree = fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  return wordsOf(textOf(tree).replaceAll('[x]', ' '));
}

function textOf(node: Nodes): string {
  const text = 'children' in node ? node.children.map(textOf).join('') : 'value' in node ? node.value : '';
  if (node.type === 'html') return text.replace(/<\/?(br|sup|sub|ins|del)>/g, ' ');
  if (node.type === 'image') return ` ${node.alt ?? ''} `;
  return WITHIN_A_WORD.includes(node.type) ? text : ` ${text} `;
}

/** The words that are left when each of the others has taken one away. */
export function without(words: string[], others: string[]): string[] {
  const left = tally(others);
  return words.filter((word) => {
    const count = left.get(word) ?? 0;
    left.set(word, count - 1);
    return count <= 0;
  });
}

export function tally(words: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}
