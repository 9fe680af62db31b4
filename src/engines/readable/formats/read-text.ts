import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { maskLines } from '../../../core/redact/pieces.ts';
import { codeBlock } from '../blocks.ts';
import type { Block, ReadInput } from '../document.ts';
import type { Content } from './content.ts';
import { type FileType, textFormatOf } from './file-type.ts';
import { jsonBlocks } from './json.ts';

function decode(bytes: Uint8Array, { charset, head }: FileType): string {
  const label = charset ?? /^<\?xml\s[^>]*encoding=["'](?!utf-16)([\w-]+)/i.exec(head)?.[1] ?? '';
  return legacyHookDecode(bytes, normalizeEncoding(label) ?? 'utf-8');
}

async function readXml(text: string, input: ReadInput): Promise<Content> {
  const [{ parseXml }, { readFeed }, { xmlBlocks }] = await Promise.all([
    import('./xml-tree.ts'),
    import('./feed.ts'),
    import('./xml.ts'),
  ]);
  const root = parseXml(text);
  return readFeed(root, input) ?? { blocks: xmlBlocks(root, input.redactor) };
}

/** Reads a file of text. One that is not the JSON or CSV that it claims to be is shown as it is, so nothing is lost. */
export async function readText(input: ReadInput, type: FileType): Promise<Content> {
  const { redactor } = input;
  const text = decode(input.bytes, type);
  if (text.trim() === '') return { blocks: [] };
  const format = textFormatOf(type, text);
  if (format === 'xml') return readXml(text, input);
  let blocks: Block[] | undefined;
  if (format === 'json') blocks = jsonBlocks(text, redactor);
  if (format === 'csv') blocks = (await import('./csv.ts')).csvBlocks(text, redactor);
  return { blocks: blocks ?? [codeBlock(maskLines(text, redactor).join('\n').trimEnd())] };
}
