import { LINK } from '../cells.ts';
import type { Block } from '../document.ts';

/**
 * Writes a page's links in fewer tokens. One that has been given already, with the same words, leaves only its words.
 *
 * @param given The links of the pages before, to which it adds this one's.
 * @param shorten Gives what stands for a target.
 */
export function withShortLinks(blocks: Block[], given: Set<string>, shorten: (target: string) => string): Block[] {
  const rewrite = (markdown: string): string =>
    // What looks like a link in a code span is its text.
    markdown.includes('`')
      ? markdown
      : markdown.replace(LINK, (link, label: string, target: string) => {
          if (!target) return link;
          const short = `${link.slice(0, -target.length - 1)}${shorten(target)})`;
          return given.size === given.add(short).size ? label : short;
        });
  return blocks.map((block) => {
    if (block.kind === 'code') return block;
    if (block.kind === 'list') return { ...block, items: block.items.map(rewrite) };
    if (block.kind !== 'table') return { ...block, text: rewrite(block.text) };
    return { ...block, header: rewrite(block.header), rows: block.rows.map(rewrite) };
  });
}
