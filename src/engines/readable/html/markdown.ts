import { numbering } from '../../meaning/notation.ts';
import { releaseSpaces } from '../../meaning/white-space.ts';
import { codeBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import type { Spend } from '../limits.ts';
import { type Child, type Element, findAll } from './element.ts';
import { Flow } from './flow.ts';
import type { Inline } from './inline.ts';
import { sourceOf } from './source.ts';
import { collectTable, holdsData, writeTable } from './table.ts';
import { BLOCK, CORE, FIELD, HEADING, LINK, LIST, PREFORMATTED, TABLE } from './tags.ts';

const LONGEST_LABEL = 160;
const LONGEST_RECORD = 300;
const LANGUAGE = /(?:^|\s)(?:language|lang|highlight(?:-source)?)-([\w+#-]{1,20})(?:\s|$)/;

/** Writes the parts of a page as Markdown blocks. */
export function writeBlocks(parts: Child[], inline: Inline, spend: Spend): Block[] {
  const flow = new Flow();

  function write(child: Child, siblings: Child[] = [], at = 0): void {
    if (typeof child === 'string' || isInline(child)) flow.line += inline.write(child);
    else if (child.traits & LINK) writeLinkAroundBlocks(child);
    else if (child.traits & BLOCK) {
      flow.endParagraph();
      if (isRecord(child, siblings[at - 1]) || isRecord(child, siblings[at + 1]))
        flow.line = inline.label(child, ' · ');
      else writeBlock(child);
      flow.endParagraph();
    } else writeAll(child.children);
  }

  function writeAll(children: Child[]): void {
    for (let at = 0; at < children.length; at++) write(children[at] as Child, children, at);
  }

  function writeBlock(element: Element): void {
    const { name, traits, children } = element;
    if (traits & HEADING && !(element.holds & (TABLE | LIST))) {
      flow.addHeading(Number(name[1]), element.children.length > 0 ? inline.label(element, ' ') : '');
    } else if (traits & TABLE) writeTableOrLayout(element);
    else if (traits & LIST) writeList(element);
    else if (traits & PREFORMATTED) writeCode(element);
    else if (name === 'li') flow.item('- ', () => writeAll(children));
    else if (name === 'dl') writeDefinitions(element);
    else if (name === 'blockquote') flow.quote(() => writeAll(children));
    else writeAll(children);
  }

  function writeLinkAroundBlocks(link: Element): void {
    flow.endParagraph();
    const target = inline.targetOf(link);
    if (target) flow.link = { target, waitsForHeading: (link.holds & HEADING) !== 0 };
    writeAll(link.children);
    flow.endParagraph();
    if (flow.link) flow.line = `[link](${flow.link.target})`;
    flow.link = undefined;
    flow.endParagraph();
  }

  function writeTableOrLayout(element: Element): void {
    const table = collectTable(element);
    const isData = holdsData(element, table);
    writeAll(isData ? table.strays : element.children);
    flow.endParagraph();
    const block = isData && writeTable(table, inline, spend);
    if (block) flow.add(block);
  }

  function writeList(list: Element): void {
    const numberOf = numbering(list, list.children.filter((child) => typeof child !== 'string').length);
    for (const child of list.children) {
      if (typeof child === 'string' || child.name !== 'li') {
        write(child);
        continue;
      }
      flow.endParagraph();
      flow.item(list.name === 'ol' ? `${numberOf(child)}. ` : '- ', () => writeAll(child.children));
    }
    flow.endList();
  }

  /** Each term and what follows it make one item, so that a search for either finds both. */
  function writeDefinitions(list: Element): void {
    const unwrap = (child: Child): Child[] =>
      typeof child !== 'string' && child.name === 'div' ? child.children : [child];
    const entries: Child[][] = [];
    for (const child of list.children.flatMap(unwrap)) {
      const last = entries.at(-1);
      if (last && !isTerm(child)) last.push(child);
      else entries.push([child]);
    }
    for (const entry of entries) flow.item('- ', () => writeDefinition(entry));
    flow.endList();
  }

  function writeDefinition(entry: Child[]): void {
    const [term = '', ...rest] = entry;
    if (!isTerm(term)) {
      writeAll(entry);
      return;
    }
    const name = inline.label(term, ' ');
    flow.line = /^$|:\**$/.test(name) || rest.length === 0 ? `${name} ` : `${name}: `;
    const [value] = rest;
    const isFirstValue = typeof value === 'object' && value.name === 'dd';
    writeAll(isFirstValue ? [...value.children, ...rest.slice(1)] : rest);
  }

  function writeCode(element: Element): void {
    const text = releaseSpaces(sourceOf(element, (words) => inline.mask(words)))
      .replace(/^\s*\n/, '')
      .trimEnd();
    if (text === '') return;
    const hints = [...findAll(element, ({ name }) => name === 'code').slice(0, 1), element, element.parent];
    const language = hints.map((hint) => LANGUAGE.exec(hint?.className ?? '')?.[1]).find(Boolean);
    flow.add(codeBlock(text, language && inline.mask(language)));
  }

  for (const part of parts) {
    write(part);
    flow.endParagraph();
  }
  return flow.blocks;
}

function isTerm(child: Child): child is Element {
  return typeof child !== 'string' && child.name === 'dt';
}

function isInline({ traits, holds, text, name }: Element): boolean {
  if (traits & BLOCK) return false;
  if (!(holds & BLOCK) || traits & FIELD) return true;
  const isControl = (traits & LINK) !== 0 || name === 'button';
  return isControl && text <= LONGEST_LABEL && !(holds & (HEADING | TABLE | PREFORMATTED | LINK));
}

/** A row made of `div`s: one of several short ones of the same kind. On one line it is found and paged as a whole. */
function isRecord({ name, holds, text, prose, kind }: Element, neighbour: Child | undefined): boolean {
  if (name !== 'div' || text > LONGEST_RECORD || !(holds & BLOCK)) return false;
  if (holds & (HEADING | TABLE | LIST | PREFORMATTED | CORE) || typeof neighbour !== 'object') return false;
  return neighbour.name === name && neighbour.kind === kind && (kind !== '' || prose === 0);
}
