import type { Span } from '../../../core/redact/span.ts';
import { keyNamed } from '../../chromium/keys.ts';
import { inputOf, linesInView } from './code-editors.ts';
import { deepActiveElement } from './deep.ts';

const IS_MAC = navigator.userAgent.includes('Macintosh');
const COMMAND: KeyboardEventInit = IS_MAC ? { metaKey: true } : { ctrlKey: true };
const SHIFT: KeyboardEventInit = { shiftKey: true };
/** Wrapped and folded lines make a move fall short or go too far, by less each time. */
const MOST_MOVES = 40;

interface Reading {
  text: string;
  /** What the editor looked like then. */
  look: string;
  /** The file that it showed. */
  uri: string | undefined;
}

const readings = new WeakMap<Element, Reading>();
let inputs = 0;

function countInput({ isTrusted }: Event): void {
  if (isTrusted) inputs++;
}

function press(editor: Element, name: string, held: KeyboardEventInit = {}, times = 1): void {
  const { key, code, windowsVirtualKeyCode: keyCode } = keyNamed(name);
  const input = inputOf(editor);
  for (let count = 0; count < times; count++)
    for (const type of ['keydown', 'keyup'])
      input.dispatchEvent(
        new KeyboardEvent(type, { key, code, keyCode, ...held, bubbles: true, cancelable: true, composed: true }),
      );
}

/** What the editor would put on the clipboard, which is never touched. Undefined if it does not answer. */
function copy(editor: Element): { text: string; isOfCaret: boolean } | undefined {
  const clipboardData = new DataTransfer();
  const event = new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (inputOf(editor).dispatchEvent(event)) return undefined;
  return {
    text: clipboardData.getData('text/plain').replace(/\r\n?/g, '\n'),
    // With nothing selected, the caret's line is copied.
    isOfCaret: clipboardData.getData('vscode-editor-data').includes('"isFromEmptySelection":true'),
  };
}

export function selectedByCopy(editor: Element): string {
  const copied = copy(editor);
  return !copied || copied.isOfCaret ? '' : copied.text;
}

function lookOf(editor: Element): string {
  const height = editor.querySelector<HTMLElement>('.view-lines')?.style.height;
  return [inputs, editor.parentElement?.dataset.uri, height, ...linesInView(editor)].join('\n');
}

/** The file's text as it was last read, which may have been typed in since. */
export function earlierText(editor: Element): string | undefined {
  const reading = readings.get(editor);
  return reading?.uri === editor.parentElement?.dataset.uri ? reading?.text : undefined;
}

/** The text as it was last read, if there has been no input since and the editor still looks as it did. */
export function lastRead(editor: Element): string | undefined {
  const reading = readings.get(editor);
  return reading?.look === lookOf(editor) ? reading.text : undefined;
}

/** Reads an editor whose library is out of reach as a person would: select all, and copy. Selection and focus are put back. */
export function readByKeys(editor: Element): string | undefined {
  // With nothing in it, it has nothing to copy.
  if (linesInView(editor).join('\n') === '' && editor.querySelector('.view-line')) return '';
  const focused = deepActiveElement() as HTMLElement | null;
  const input = inputOf(editor);
  input.focus({ preventScroll: true });
  const before = copy(editor);
  press(editor, 'a', COMMAND);
  const all = copy(editor);
  if (before?.isOfCaret || all?.text !== before?.text) {
    press(editor, 'u', COMMAND);
    // The next key would replace all of the text.
    if (selectedByCopy(editor) === all?.text) press(editor, 'ArrowLeft');
  }
  if (focused !== input) {
    input.blur();
    focused?.focus({ preventScroll: true });
  }
  const text = all?.isOfCaret ? undefined : all?.text;
  if (text !== undefined) readings.set(editor, { text, look: lookOf(editor), uri: editor.parentElement?.dataset.uri });
  for (const type of ['keydown', 'pointerup']) addEventListener(type, countInput, true);
  return text;
}

/** Moves the free end of a selection that starts at `anchor` to `goal`, measuring by the length of what is selected. */
function extend(editor: Element, text: string, anchor: number, goal: number): void {
  const drawn = Math.max(linesInView(editor).length, 1);
  for (let move = 0; move < MOST_MOVES; move++) {
    const at = anchor + selectedByCopy(editor).length;
    if (at === goal) return;
    const between = text.slice(Math.min(at, goal), Math.max(at, goal));
    const lines = between.split('\n').length - 1;
    // A page is no more lines than are drawn. The last break is crossed sideways, since a move down keeps its column.
    if (lines > drawn && move < MOST_MOVES / 2)
      press(editor, at < goal ? 'PageDown' : 'PageUp', SHIFT, Math.floor(lines / drawn));
    else if (lines > 1) press(editor, at < goal ? 'ArrowDown' : 'ArrowUp', SHIFT, lines - 1);
    else
      press(editor, at < goal ? 'ArrowRight' : 'ArrowLeft', SHIFT, [...new Intl.Segmenter().segment(between)].length);
  }
}

/** Selects a stretch of a focused editor's text with the arrow keys. Tells whether the caret got there. */
export function selectByKeys(editor: Element, text: string, { start, end }: Span): boolean {
  press(editor, 'a', COMMAND);
  if (start === 0 && end === text.length) return true;
  press(editor, start === text.length ? 'ArrowRight' : 'ArrowLeft');
  if (start === text.length) return true;
  extend(editor, text, 0, start);
  if (selectedByCopy(editor).length !== start) return false;
  if (start > 0) press(editor, 'ArrowRight');
  extend(editor, text, start, end);
  return true;
}
