import { tableBlock, textBlock } from '../blocks.ts';
import { cellsOf, columnNames, headerOf, LINK } from '../cells.ts';
import type { Block, Table } from '../document.ts';
import { escapeInline } from '../escape.ts';

interface KeyedLink {
  label: string;
  target: string;
  rule: string;
}

/** With fewer, the links cost less than the rule. */
const FEWEST_ROWS = 4;
/** A link whose words can stand in an address as they are. */
const KEYED_LINK = /^\[(#?([A-Za-z\d][A-Za-z\d.-]*))\]\(([^\s()]+)\)$/;

/**
 * Gives the links of a column once, where each has its cell's text at the same place of one address. In a table
 * that was joined, each page's rows may have their own. A header's links sort the table, and leave only their words.
 *
 * @param origin What a path is on, unless the reader can tell.
 */
export function withColumnLinks(block: Block, origin: string): Block[] {
  if (block.kind !== 'table') return [block];
  const rows = block.rows.map(cellsOf);
  const rules = columnNames(block).flatMap((name, at) => {
    const links = name ? keyedLinksIn(rows, at) : [];
    const [first, ...later] = links.filter(({ rule }, place) => rule !== links[place - 1]?.rule);
    if (!first || links.length < FEWEST_ROWS * (1 + later.length)) return [];
    for (const [place, row] of rows.entries()) row[at] = links[place]?.label ?? '';
    const example = ({ label, target }: KeyedLink): string =>
      `as ${label} is to ${target.startsWith('/') ? origin : ''}${target}`;
    const rest = later.map((link) => ` , and from ${link.label} down ${example(link)}`);
    return textBlock(`Each ${escapeInline(name)} is a link, ${example(first)}${rest.join('')}`);
  });
  const table = tableBlock(headerOf(block).map(withoutLinks), rules.length > 0 ? rows : []) as Table;
  return [...rules, { ...block, header: table.header, rows: rules.length > 0 ? table.rows : block.rows }];
}

function withoutLinks(cell: string): string {
  return cell.includes('`') ? cell : cell.replace(LINK, '$1');
}

/** All of a column's links, or none if one cell is anything else. */
function keyedLinksIn(rows: string[][], column: number): KeyedLink[] {
  const links: KeyedLink[] = [];
  for (const row of rows) {
    const [, label, key = '', target = ''] = KEYED_LINK.exec(row[column] ?? '') ?? [];
    const last = links.at(-1)?.rule;
    const rule = last?.replace(' ', key) === target ? last : ruleOf(key, target);
    if (!label || !rule) return [];
    links.push({ label, target, rule });
  }
  return links;
}

/** The address with a space in the place of the key, if that is one whole part of it. */
function ruleOf(key: string, target: string): string | undefined {
  const parts = target.split(/([/?&=#])/);
  const at = parts.indexOf(key);
  return at >= 0 && at === parts.lastIndexOf(key) ? parts.with(at, ' ').join('') : undefined;
}
