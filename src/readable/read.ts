import { Parser } from 'htmlparser2';
import { textBlock } from './blocks.ts';
import { noSignals, type ReadInput, type Reading } from './document.ts';
import { escapeMarkdown } from './escape.ts';

/** Turns a response body into masked Markdown blocks. */
export async function readDocument(input: ReadInput): Promise<Reading> {
  let text = '';
  new Parser({ ontext: (data) => (text += data) }).end(Buffer.from(input.bytes).toString());
  const blocks = [textBlock(escapeMarkdown(input.redactor.text(text)))];
  return { kind: 'text', title: '', blocks, pruned: false, signals: noSignals(text.length) };
}
