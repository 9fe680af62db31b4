import { escapeUTF8 } from 'entities/escape';
import { headingBlock, textBlock } from '../blocks.ts';
import type { Block, Content, ReadInput } from '../document.ts';
import { escapeInline, escapeMarkdown, oneLine } from '../escape.ts';
import { readHtml } from '../html/read-html.ts';
import { type Linker, linkerFor, nextPageAt } from './link.ts';
import { childAt, childrenOf, textOf, type XmlElement, type XmlNode } from './xml-tree.ts';

const BODY = ['encoded', 'content', 'description', 'summary', 'subtitle'];
const DATE = ['pubDate', 'published', 'date', 'updated'];
const ENTRY_LEVEL = 2;

function markupOf(node: XmlNode): string {
  if (typeof node === 'string') return escapeUTF8(node);
  const attributes = Object.entries(node.attributes).map(([name, value]) => ` ${name}="${escapeUTF8(value)}"`);
  const end = node.name === 'br' ? '' : `</${node.name}>`;
  return `<${node.name}${attributes.join('')}>${node.children.map(markupOf).join('')}${end}`;
}

/** The first of several elements that has text in it. */
function firstOf(parent: XmlElement, names: string[]): XmlElement | undefined {
  return names.flatMap((name) => childrenOf(parent, name)).find((element) => textOf(element).trim() !== '');
}

/** RSS holds escaped HTML. Atom says whether it holds that, XHTML or plain text. */
function bodyOf(entry: XmlElement, input: ReadInput): Block[] {
  const body = firstOf(entry, BODY);
  if (!body) return [];
  const isRss = body.name === 'description' || body.name === 'encoded';
  const isEscaped = childrenOf(body).length === 0 && (isRss || /^(?:text\/)?html$/.test(body.attributes.type ?? ''));
  const reading = readHtml(isEscaped ? textOf(body) : body.children.map(markupOf).join(''), { ...input, mode: 'full' });
  // An entry's own headings go under its title, so that `find` gives the entry whole.
  return (reading.kind === 'text' ? reading.blocks : []).map((block) =>
    block.kind === 'heading' ? headingBlock(Math.min(6, block.level + ENTRY_LEVEL), block.text) : block,
  );
}

function linkTarget(parent: XmlElement, relation: string): string | undefined {
  return childrenOf(parent, 'link').find(({ attributes: { href, rel = 'alternate' } }) => href && rel === relation)
    ?.attributes.href;
}

function entryBlocks(entry: XmlElement, input: ReadInput, link: Linker): Block[] {
  const line = (element?: XmlElement): string => oneLine(input.redactor.text(textOf(element)));
  const author = firstOf(entry, ['creator', 'author']);
  const categories = childrenOf(entry, 'category').map(
    (tag) => line(tag) || input.redactor.text(tag.attributes.term ?? ''),
  );
  const facts = [line(firstOf(entry, DATE)), line(childAt(author, 'name') ?? author), ...categories].filter(Boolean);
  const file = childAt(entry, 'enclosure')?.attributes.url ?? linkTarget(entry, 'enclosure');
  const target = linkTarget(entry, 'alternate') ?? textOf(firstOf(entry, ['link'])).trim();
  return [
    headingBlock(ENTRY_LEVEL, link(escapeInline(line(childAt(entry, 'title')) || 'Untitled'), target)),
    ...(facts.length > 0 ? [textBlock(escapeMarkdown(facts.join(' · ')))] : []),
    ...bodyOf(entry, input),
    ...(file ? [textBlock(link('Attachment', file))] : []),
  ];
}

/** An RSS or Atom feed with a section for each entry. Nothing for other XML, or for entries that hold data. */
export function readFeed(root: XmlElement, input: ReadInput): Content | undefined {
  const [top] = childrenOf(root);
  const channel = top?.name === 'feed' ? top : childAt(top, 'channel');
  if (!top || !channel || !['rss', 'RDF', 'feed'].includes(top.name)) return undefined;
  const entries = [...new Set([channel, top])].flatMap((parent) =>
    childrenOf(parent, top === channel ? 'entry' : 'item'),
  );
  // OData and product feeds keep their records in elements that this view would drop.
  if (entries.some((entry) => childAt(entry, 'content', 'properties') || childAt(entry, 'price'))) return undefined;
  if (!entries.every((entry) => firstOf(entry, ['title', ...BODY]))) return undefined;
  const link = linkerFor(input);
  const next = linkTarget(channel, 'next');
  const blocks = [
    ...bodyOf(channel, input),
    ...entries.flatMap((entry) => entryBlocks(entry, input, link)),
    ...(next ? [textBlock(link('Next page', next))] : []),
  ];
  return { title: textOf(childAt(channel, 'title')), blocks, next: nextPageAt(next, input) };
}
