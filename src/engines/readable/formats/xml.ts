import { codeBlock } from '../blocks.ts';
import type { Block, Content, ReadInput } from '../document.ts';
import { maskPieces } from '../pieces.ts';
import { readFeed } from './feed.ts';
import { maskValue, type Source } from './mask-value.ts';
import { branch, type NestedValue, nestedLines } from './nested-value.ts';
import { childrenOf, parseXml, type XmlElement } from './xml-tree.ts';

/** Only what would be misread as markup, so that `find` matches `R&D` as it is typed. */
function escapeText(text: string): string {
  return text.replace(/&(?=#?\w+;)/g, '&amp;').replaceAll('<', '&lt;');
}

function textsIn(element: XmlElement, texts: string[] = []): string[] {
  for (const child of element.children) {
    if (typeof child === 'string') texts.push(child);
    else textsIn(child, texts);
  }
  return texts;
}

function openingTag({ tag, attributes }: XmlElement, source: Source): string {
  const written = Object.entries(attributes).map(([name, value]) => {
    const masked = maskValue(name === 'value' ? (attributes.name ?? attributes.key ?? tag) : name, value, source);
    return ` ${name}="${escapeText(masked).replaceAll('"', '&quot;').replace(/\s/g, ' ')}"`;
  });
  return `<${tag}${written.join('')}`;
}

/** Any XML, with a record on each line. A record is an element that has a sibling of the same name. */
function xmlBlocks(root: XmlElement, source: Source): Block[] {
  const { redactor } = source;
  const texts = maskPieces(textsIn(root), redactor).values();
  const partsOf = (parent: XmlElement): NestedValue[] => {
    const counts = new Map<string, number>();
    for (const { tag } of childrenOf(parent)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
    return parent.children.flatMap((child): NestedValue[] => {
      if (typeof child !== 'string') return [nestedValueOf(child, counts.get(child.tag) !== 1)];
      const text = texts.next().value ?? '';
      if (text.trim() === '') return counts.size > 0 && text === ' ' ? [text] : [];
      // An address is masked anew, so that it can be followed, unless a secret runs on into another element.
      const whole = text !== child && text === maskPieces([child], redactor)[0] ? child : text;
      return [escapeText(maskValue(parent.name, whole, source)).replace(/\s+/g, ' ')];
    });
  };
  const nestedValueOf = (element: XmlElement, isRepeated: boolean): NestedValue => {
    const open = openingTag(element, source);
    const parts = partsOf(element);
    if (parts.length === 0) return `${open}/>`;
    const isRecord = isRepeated || childrenOf(element).length === 0;
    return branch({ open: `${open}>`, close: `</${element.tag}>`, separator: '', parts, isRecord });
  };
  return [codeBlock(redactor.text(partsOf(root).flatMap(nestedLines).join('\n')), 'xml')];
}

export function readXml(text: string, input: ReadInput): Content {
  const root = parseXml(text);
  return readFeed(root, input) ?? { blocks: xmlBlocks(root, input) };
}
