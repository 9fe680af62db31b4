import type { Redactor } from '../../../core/redact/redactor.ts';
import { headingBlock, listBlock, tableBlock, textBlock } from '../blocks.ts';
import { Layout } from '../credentials/layout.ts';
import type { Block, ReadInput } from '../document.ts';
import { escapeInline, escapeLineStart } from '../escape.ts';
import { maskPieces } from '../pieces.ts';
import { credentialsOf } from '../run-redactor.ts';
import { DocxStyles, settingAt } from './docx-styles.ts';
import { type Linker, linkerFor } from './link.ts';
import type { OfficePackage } from './office-package.ts';
import { attributeOf, childAt, childrenOf, textOf, type XmlElement } from './xml-tree.ts';

interface PackagePart {
  redactor: Redactor;
  link: Linker;
  styles: DocxStyles;
  targets: Map<string | undefined, string>;
}

/** A stretch of a paragraph, with the target of the link that it lies in. */
interface TextRun {
  text: string;
  target: string | undefined;
}

/** Word's own limit. */
const MAX_COLUMNS = 63;
/** Tracked deletions, settings, and the second copy of a drawing that is kept for older programs. */
const SKIPPED = new Set(['del', 'moveFrom', 'pPr', 'rPr', 'sdtPr', 'Fallback']);
const CHARACTERS = new Map(Object.entries({ tab: '\t', br: '\n', cr: '\n', p: '\n', noBreakHyphen: '-' }));

function isHidden(element: XmlElement): boolean {
  const vanish = element.name === 'r' && childAt(element, 'rPr', 'vanish');
  return vanish ? !/^(?:0|false)$/.test(attributeOf(vanish, 'val') ?? '') : SKIPPED.has(element.name);
}

function ownText(element: XmlElement): string {
  const { name, attributes } = element;
  if (name === 't') return textOf(element);
  if (name === 'docPr' && attributes.descr) return `(image: ${attributes.descr})`;
  if (/^(?:foot|end)noteReference$/.test(name))
    return ` (${name.replace('Reference', '')} ${attributeOf(element, 'id')})`;
  return CHARACTERS.get(name) ?? '';
}

function collect(parent: XmlElement, target: string | undefined, part: PackagePart, pieces: TextRun[]): TextRun[] {
  for (const child of childrenOf(parent).filter((element) => !isHidden(element))) {
    const text = ownText(child);
    const last = pieces.at(-1);
    if (last && last.target === target) last.text += text;
    else if (text) pieces.push({ text, target });
    collect(child, child.name === 'hyperlink' ? part.targets.get(attributeOf(child, 'id')) : target, part, pieces);
  }
  return pieces;
}

/** The Markdown of a paragraph or cell. Word splits text into runs anywhere, so they are joined before masking. */
function inline(element: XmlElement, part: PackagePart, fieldName = ''): string {
  const { redactor, link } = part;
  const pieces = collect(element, undefined, part, []);
  const texts = pieces.map((piece) => piece.text);
  return maskPieces(texts, redactor)
    .map((text, at) => link(escapeInline(redactor.field(fieldName, text)), pieces[at]?.target))
    .join('')
    .trim();
}

/** The elements of some names, also where content controls and tracked insertions wrap them. */
function within(parent: XmlElement, ...names: string[]): XmlElement[] {
  return childrenOf(parent).flatMap((child) =>
    names.includes(child.name) ? [child] : isHidden(child) ? [] : within(child, ...names),
  );
}

function blanks(count: number): string[] {
  return Array.from({ length: Math.min(count, MAX_COLUMNS) }, () => '');
}

function table(element: XmlElement, part: PackagePart): Block {
  const rows: string[][] = [];
  for (const row of within(element, 'tr').filter((candidate) => !childAt(candidate, 'trPr', 'del'))) {
    const cells = blanks(Number(settingAt(row, 'trPr', 'gridBefore')));
    for (const cell of within(row, 'tc')) {
      const continues = childAt(cell, 'tcPr', 'vMerge') && settingAt(cell, 'tcPr', 'vMerge') !== 'restart';
      const label = rows.length > 0 && cells.length !== 1 ? rows[0]?.[cells.length] : cells.at(-1);
      cells.push(inline(cell, part, label) || (continues && rows.at(-1)?.[cells.length]?.slice(0, 200)) || '');
      cells.push(...blanks(Number(settingAt(cell, 'tcPr', 'gridSpan')) - 1));
    }
    rows.push(cells);
  }
  return tableBlock(rows[0] ?? [], rows.slice(1));
}

function blocksIn(parent: XmlElement, part: PackagePart): Block[] {
  const blocks: Block[] = [];
  for (const element of within(parent, 'p', 'tbl')) {
    if (element.name === 'tbl') blocks.push(table(element, part));
    const text = element.name === 'p' && inline(element, part);
    if (!text) continue;
    const level = part.styles.headingLevel(element);
    const marker = level === 0 && part.styles.nextMarker(element);
    const last = blocks.at(-1);
    const line = text.replaceAll('\n', ' ');
    if (level > 0) blocks.push(headingBlock(level, line));
    else if (!marker) blocks.push(textBlock(text.split('\n').map(escapeLineStart).join('\n')));
    else if (last?.kind === 'list') last.items.push(marker + line);
    else blocks.push(listBlock([marker + line]));
  }
  return blocks;
}

/** A label is often the paragraph before its value. Those in tables are found cell by cell. */
function layoutOf(paragraphs: XmlElement[], part: PackagePart): string {
  const layout = new Layout();
  for (const paragraph of paragraphs) {
    if (part.styles.headingLevel(paragraph) > 0) layout.heading();
    layout.text(
      collect(paragraph, undefined, part, [])
        .map(({ text }) => text)
        .join(''),
    );
    layout.line();
  }
  return layout.toString();
}

/** A document's body, then its notes, comments, page headers and footers. Tracked changes count as accepted. */
export function docxBlocks(file: OfficePackage, path: string, input: ReadInput): Block[] {
  const styles = new DocxStyles(file);
  const link = linkerFor(input);
  const partAt = (at: string): PackagePart => ({ redactor: input.redactor, link, styles, targets: file.targetsOf(at) });
  const main = partAt(path);
  const bodies = childrenOf(file.take(path), 'body');
  credentialsOf(input.redactor)?.learnPage(
    layoutOf(
      bodies.flatMap((element) => within(element, 'p')),
      main,
    ),
  );
  const body = bodies.flatMap((element) => blocksIn(element, main));
  const extras = [...main.targets.values()].sort().flatMap((target) => {
    const kind = /^word\/(footnote|endnote|comment|header|footer)s?\d*\.xml$/.exec(target)?.[1];
    const top = kind && file.take(target);
    if (!top) return [];
    const part = partAt(target);
    return (top.name === `${kind}s` ? childrenOf(top) : [top]).map((note) => {
      const text = inline(note, part).replaceAll('\n', ' ');
      return text && `- ${kind}${note === top ? '' : ` ${Number(attributeOf(note, 'id'))}`}: ${text}`;
    });
  });
  const notes = [...new Set(extras)].filter((note) => note !== '');
  return notes.length > 0 ? [...body, headingBlock(2, 'Notes'), listBlock(notes)] : body;
}
