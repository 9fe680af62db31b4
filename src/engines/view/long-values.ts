import type { Redactor } from '../../core/redact/redactor.ts';
import { codeBlock, headingBlock, textBlock } from '../readable/blocks.ts';
import type { Block } from '../readable/document.ts';
import { LONG_VALUE } from './control-text.ts';
import type { NamedControl } from './render.ts';
import { differenceOf } from './same-text.ts';

/** How much of a changed value a step's result shows. */
const CHANGE_SHOWN = { lines: 20, stretches: 5, lineLength: 300 };

/** A field's value that is given after the page, so that it crowds nothing out. It is masked. */
export interface LongValue {
  ref: string;
  text: string;
}

export function longValuesOf(controls: NamedControl[], redactor: Redactor): LongValue[] {
  return controls.flatMap(({ ref, control: { value = '', field = '' } }) => {
    const text = redactor.field(field, value);
    return text.length > LONG_VALUE ? { ref, text } : [];
  });
}

/** Each value in full, to be paged and searched like the rest of the page. */
export function wholeValues(values: LongValue[]): Block[] {
  return values.flatMap(({ ref, text }) => [headingBlock(1, `Text of ${ref}`), codeBlock(text)]);
}

function changeIn({ ref, text }: LongValue, before: string): Block[] {
  const [lines, old] = [text.split('\n'), new Set(before.split('\n'))];
  const { start } = differenceOf(text, before);
  const first = text.slice(0, start).split('\n').length - 1;
  const added = lines.flatMap((line, place) => (place >= first && !old.has(line) ? place : []));
  // Where lines have only gone or moved, the place is shown.
  const places = added.length > 0 ? added : [first];
  const stretches: number[][] = [];
  for (const place of places.slice(0, CHANGE_SHOWN.lines)) {
    const last = stretches.at(-1);
    const end = last?.at(-1) ?? 0;
    if (!last || place > end + 2) stretches.push([place]);
    else last.push(...(place > end + 1 ? [end + 1, place] : [place]));
  }
  const shown = stretches.slice(0, CHANGE_SHOWN.stretches);
  const column = start - (text.lastIndexOf('\n', start - 1) + 1);
  const lineAt = (place: number): string => cutAround(lines[place] ?? '', place === first ? column : 0);
  const blocks = shown.flatMap((stretch) => [
    headingBlock(1, `Text of ${ref}, from line ${(stretch[0] ?? 0) + 1} of ${lines.length}`),
    codeBlock(stretch.map(lineAt).join('\n')),
  ]);
  const isAll = shown.at(-1)?.at(-1) === places.at(-1);
  return isAll ? blocks : [...blocks, textBlock('More has changed: browser_read has all of it.')];
}

function cutAround(line: string, column: number): string {
  const from = Math.max(0, Math.min(column - CHANGE_SHOWN.lineLength / 2, line.length - CHANGE_SHOWN.lineLength));
  const to = from + CHANGE_SHOWN.lineLength;
  return (from > 0 ? '…' : '') + line.slice(from, to) + (to < line.length ? '…' : '');
}

/** The start of what differs in each value. An agent that has just typed a file needs no echo of it. */
export function changedValues(before: LongValue[], after: LongValue[]): Block[] {
  return after.flatMap((value) => {
    const earlier = before.find(({ ref }) => ref === value.ref);
    return earlier?.text === value.text ? [] : changeIn(value, earlier?.text ?? '');
  });
}
