import { tableBlock, textBlock } from '../blocks.ts';
import { cellsOf, columnNames, headerOf, LINK } from '../cells.ts';
import type { Block, Table } from '../document.ts';
import { escapeInline } from '../escape.ts';

/** With fewer, the links cost less than the rule. */
const FEWEST_ROWS = 4;
/** A link whose words can stand in an address as they are. */
const KEYED_LINK = /^\[(#?([A-Za-z\d][A-Za-z\d.-]*))\]\(([^\s()]+)\)$/;

/**
 * Gives the links of a column once, where each has its cell's text at the same place of one address. A header's links
 * sort the table, and leave only their words.
 *
 * @param origin What a path is on, unless the reader can tell.
 */
export function withColumnLinks(block: Block, origin: string): Block[] {
  if (block.kind !== 'table') return [block];
  const rows = block.rows.map(cellsOf);
  const rules = columnNames(block).flatMap((name, at) => {
    const links = name ? keyedLinksIn(rows, at) : [];
    const [first] = links;
    if (!first) return [];
    for (const [place, row] of rows.entries()) row[at] = links[place]?.label ?? '';
    const address = first.target.startsWith('/') ? origin + first.target : first.target;
    return textBlock(`Each ${escapeInline(name)} is a link, as ${first.label} is to ${address}`);
  });
  const table = tableBlock(headerOf(block).map(withoutLinks), rules.length > 0 ? rows : []) as Table;
  return [...rules, { ...block, header: table.header, rows: rules.length > 0 ? table.rows : block.rows }];
}

function withoutLinks(cell: string): string {
  return cell.includes('`') ? cell : cell.replace(LINK, '$1');
}

/** All of a column's links, or none if they follow no one rule. */
function keyedLinksIn(rows: string[][], column: number): { label: string; target: string }[] {
  const links = [];
  let rule: string | undefined;
  for (const row of rows) {
    const [, label, key, target] = KEYED_LINK.exec(row[column] ?? '') ?? [];
    if (!label || !key || !target) return [];
    rule ??= ruleOf(key, target);
    if (!rule || rule.replace(' ', key) !== target) return [];
    links.push({ label, target });
  }
  return links.length >= FEWEST_ROWS ? links : [];
}

/** The address with a space in the place of the key, if that is one whole part of it. */
function ruleOf(key: string, target: string): string | undefined {
  const parts = target.split(/([/?&=#])/);
  const at = parts.indexOf(key);
  return at >= 0 && at === parts.lastIndexOf(key) ? parts.with(at, ' ').join('') : undefined;
}
