import type { Span } from '../../../core/redact/span.ts';
import type { FocusedField, Obstacle, OpenField, ReadBack } from '../traits.ts';
import { addressed } from './addressed.ts';
import { askEditor, editorOrSelf } from './code-editors.ts';
import { isDisabled } from './controls.ts';
import { deepActiveElement, deepClosest, deepElementAt, deepParent } from './deep.ts';
import { overlayOver } from './editing.ts';
import { type FieldText, shownText, textOfField } from './field-text.ts';
import { guardKeys, releaseKeys } from './key-guard.ts';
import { takesRoom } from './layout.ts';
import { Labels } from './names.ts';
import { aimAt } from './pointer.ts';
import { RichText } from './rich-text.ts';
import { codeIn, isCodeBox, isSecretField, typedInto } from './secret-fields.ts';
import { isVisible } from './visible.ts';
import { hasListener } from './watched.ts';

const KEY_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput'];
const LEVELS_AROUND = 4;
const MOST_ELEMENTS_AROUND = 300;
const COMPLAINT = '[role=alert], [class*=error i], [class*=invalid i]';

interface Entry {
  field: Element;
  text: FieldText;
  around: Element;
  shownAround: string;
}

/** The field that is being edited. It is kept here since typing may change what its ref stands for. */
let entry: Entry | undefined;
let focusedBefore: Element | null = null;

function current(): Entry {
  if (!entry) throw new Error('No field is open');
  // A framework may put an equal field in the place of the one that was typed into.
  const successor = entry.field.isConnected ? undefined : focusedElement();
  const text = successor && textOfField(successor);
  if (successor && text) entry = { ...entry, field: successor, text };
  return entry;
}

export function focusedElement(): Element | undefined {
  const active = deepActiveElement();
  return active && document.hasFocus() ? editorOrSelf(active) : undefined;
}

function surroundingsOf(field: Element): Element {
  let around = field;
  for (let level = 0; level < LEVELS_AROUND; level++) {
    const parent = deepParent(around);
    if (!parent || parent.getElementsByTagName('*').length > MOST_ELEMENTS_AROUND) break;
    around = parent;
  }
  return around;
}

/** A complaint may quote what was refused. */
function shownIn(around: Element): string {
  return new RichText(around, COMPLAINT).text;
}

/** Whether a field needs a click before it is edited, and can be given one. */
export const wantsClick = addressed((field, always: boolean): boolean | Obstacle => {
  const kind = textOfField(field)?.kind;
  if (!kind) return { problem: 'unsuitable' };
  if (isDisabled(field)) return { problem: 'disabled' };
  focusedBefore = focusedElement() ?? null;
  if (focusedBefore === field && !(always && kind === 'line')) return false;
  const point = aimAt(field, false);
  if ('problem' in point) return overlayOver(field) ?? false;
  // A click would select a picture, or press one of the buttons around it.
  return kind !== 'rich' || !deepElementAt(point.x, point.y)?.closest('img, [contenteditable=false]');
});

/** A search box may open a dialog with a box of its own. A field that takes the focus back to complain is no such box. */
function standIn(field: Element): Element {
  const focused = focusedElement();
  const text = focused && focused !== field && focused !== focusedBefore ? textOfField(focused) : undefined;
  return focused && text && text.kind !== 'code' && ['', textOfField(field)?.read()].includes(text.read())
    ? focused
    : field;
}

export function listensToKeys(element: Element): boolean {
  const listens = (target: Element | Document | Window): boolean => hasListener(target, KEY_EVENTS);
  return deepClosest(element, listens) !== null || listens(document) || listens(window);
}

/** What keys in a field would edit. A relay holds nothing itself, and a password stays in the page. */
export function contentOf(field: Element, text: FieldText): FocusedField & Pick<OpenField, 'isSecret'> {
  const isSecret = isSecretField(field, new Labels());
  const read = (): string | undefined => (isRelay(text) ? shownIn(surroundingsOf(text.input)) : text.read());
  return {
    kind: text.kind,
    name: field.getAttribute('name') ?? '',
    text: isSecret ? undefined : read(),
    isSecret,
    isSealed: isSecret && text.read() !== '' && !typedInto.has(field),
  };
}

function describe(field: Element, text: FieldText): OpenField {
  const content = contentOf(field, text);
  return {
    ...content,
    selected: content.isSecret ? '' : text.selected(),
    listensToKeys: (field instanceof HTMLInputElement && isCodeBox(field)) || listensToKeys(text.input),
    isRelay: isRelay(text),
  };
}

function isRelay({ kind, input }: FieldText): boolean {
  return kind === 'area' && !(isVisible(input) && takesRoom(input));
}

/** Whether what is typed now would follow all that a rich-text editor holds, and replace none of it. */
export function isCaretFree(): boolean {
  const selection = getSelection();
  const node = selection?.focusNode;
  const isNoPlace = (each: Element): boolean =>
    each.matches('td, th, figcaption') || getComputedStyle(each).position === 'fixed';
  const holder = deepClosest(node instanceof Element ? node : (node?.parentElement ?? null), isNoPlace);
  const { field } = current();
  if (!node || !selection.isCollapsed || (holder !== field && field.contains(holder))) return false;
  const shown = new RichText(field);
  const { length } = shown.text;
  return shown.rangeOf({ start: length, end: length }).comparePoint(node, selection.focusOffset) >= 0;
}

function open(field: Element, text: FieldText): OpenField {
  const around = surroundingsOf(field);
  entry = {
    field,
    text,
    around,
    shownAround: text.kind === 'line' || text.kind === 'area' ? shownIn(around) : '',
  };
  return describe(field, text);
}

/** Gives a field the focus, or follows the focus to the one that a click on it has brought up. */
export const openField = addressed((target): OpenField | Obstacle => {
  const field = standIn(target);
  const text = textOfField(field);
  if (!text) return { problem: 'unsuitable' };
  text.input.focus();
  // Some fields are read-only until they are focused, to keep autofill out.
  if (text.kind === 'code' ? askEditor(field)?.isReadOnly : field.hasAttribute('readonly'))
    return { problem: 'readonly' };
  return focusedElement() === field ? open(field, text) : { problem: 'hidden' };
});

/** The field that has the focus in this document, if there is one. */
export function openFocused(): OpenField | undefined {
  releaseKeys();
  focusedBefore = null;
  const field = focusedElement();
  const text = field && textOfField(field);
  return field && text && open(field, text);
}

/** Like `openField`, for selecting alone, which any text allows. */
export const openText = addressed((element): OpenField => {
  const text = textOfField(element);
  text?.input.focus();
  // A secret may run on past the element, and is known only when it is whole.
  return text ? open(element, text) : { ...openPageText(), within: new RichText(document.body).spanOf(element) };
});

export function openPageText(): OpenField {
  return open(document.body, shownText(document.body));
}

/** Selects a stretch of the open field's text, or all of it. Gives what is then selected, or nothing if it failed. */
export function selectInField(span?: Span): string | undefined {
  const { field, text } = current();
  text.input.focus({ preventScroll: true });
  if (!text.select(span ?? { start: 0, end: text.read()?.length ?? 0 })) return undefined;
  // A page offers what can be done with a selection when the mouse lets go of it.
  if (!textOfField(field))
    getSelection()?.focusNode?.parentElement?.dispatchEvent(
      new MouseEvent('mouseup', { bubbles: true, composed: true }),
    );
  return span ? text.selected() : '';
}

/** Text is about to come for the open field. A password that is typed there is the agent's own from now on. */
export function expectText(): void {
  const { field } = current();
  if (isSecretField(field, new Labels())) typedInto.add(field);
  guardKeys(field, focusedBefore);
}

/** Offers text to the page's own handling of a paste, without the clipboard. Tells whether the page took it. */
export function offerPaste(pasted: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', pasted);
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  const { input } = current().text;
  const active = deepActiveElement();
  const anchor = getSelection()?.anchorNode;
  const isCancelled = !(active && input.contains(active) ? active : input).dispatchEvent(event);
  // An editor that moves the caret aside for a paste puts the text in by itself a moment later.
  return isCancelled || (input.isContentEditable && getSelection()?.anchorNode !== anchor);
}

/** Chromium inserts text line by line, at a cost that grows with the square of their number. Tells whether it is in. */
export function setSelected(inserted: string, isAll: boolean): boolean {
  const { input, kind } = current().text;
  if (kind === 'rich') return document.execCommand('insertHTML', false, inserted.split('\n').map(lineAsHtml).join(''));
  if (!(input instanceof HTMLTextAreaElement) || input.maxLength >= 0) return false;
  input.setRangeText(inserted, input.selectionStart, input.selectionEnd, 'end');
  if (isAll)
    input.dispatchEvent(new InputEvent('input', { inputType: 'insertFromPaste', bubbles: true, composed: true }));
  return true;
}

function lineAsHtml(line: string): string {
  const block = document.createElement('div');
  block.style.whiteSpace = /^\s|\s\s|\t|\s$/.test(line) ? 'pre-wrap' : '';
  block.append(line || document.createElement('br'));
  return block.outerHTML;
}

export function readBack(): ReadBack {
  const filled = releaseKeys().filter(({ isConnected }) => isConnected);
  const { field, text } = current();
  if ([field, ...filled].some((each) => isSecretField(each, new Labels()))) return { text: undefined };
  if (filled.length > 1) return { text: filled.map((each) => textOfField(each)?.read()).join(' ') };
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return { text: text.read() };
  const { value, selectionStart, selectionEnd, maxLength } = field;
  return {
    text: value,
    beforeSuggestion: selectionEnd === value.length ? value.slice(0, selectionStart ?? undefined) : undefined,
    maxLength: maxLength < 0 ? undefined : maxLength,
  };
}

/** A password or a code never leaves the page, so it is compared here. */
export function holdsSecret(typed: string, isWhole: boolean): boolean {
  releaseKeys();
  const field = current().field as HTMLInputElement;
  const bare = (text: string): string => (field.type === 'password' ? text : text.replace(/[\s-]/g, '').toLowerCase());
  const held = bare(codeIn(field, bare(typed).length) ?? field.value);
  return isWhole ? held === bare(typed) : held.includes(bare(typed));
}

/** What stood around the open field before it was edited, and what does now. */
export function surroundings(): [before: string, after: string] {
  const { around, shownAround } = current();
  return [shownAround, shownIn(around)];
}
