import type { Span } from '../../../core/redact/span.ts';
import type { FieldKind } from '../traits.ts';
import { askEditor, inputOf, isCodeEditor } from './code-editors.ts';
import { readByKeys, selectByKeys, selectedByCopy } from './editor-keys.ts';
import { RichText } from './rich-text.ts';

const TYPED = new Set(['text', 'search', 'email', 'url', 'tel', 'password', 'number']);

/** One way to read and select, for every kind of thing that holds text. */
export interface FieldText {
  kind: FieldKind;
  /** What has the focus while text is entered. */
  input: HTMLElement;
  /** Undefined if all of it cannot be had. */
  read(): string | undefined;
  selected(): string;
  /** Tells whether that could be done. */
  select(span: Span): boolean;
}

export function isRichEditor(element: Element): element is HTMLElement {
  if (!(element instanceof HTMLElement && element.isContentEditable)) return false;
  // In design mode all of a document can be edited.
  return element === document.body || !element.parentElement?.isContentEditable;
}

function formText(input: HTMLInputElement | HTMLTextAreaElement): FieldText {
  return {
    kind: input instanceof HTMLInputElement ? 'line' : 'area',
    input,
    read: () => input.value,
    selected: () =>
      input.selectionStart === null
        ? String(getSelection())
        : input.value.slice(input.selectionStart, input.selectionEnd ?? 0),
    select({ start, end }) {
      if (input.selectionStart !== null) input.setSelectionRange(start, end);
      else selectInUnranged(input, { start, end });
      return true;
    },
  };
}

/** Fields for numbers and e-mail addresses have no range to set. */
function selectInUnranged(input: HTMLInputElement | HTMLTextAreaElement, { start, end }: Span): void {
  input.select();
  if (start === 0 && end === input.value.length) return;
  getSelection()?.modify('move', 'backward', 'lineboundary');
  for (let at = 0; at < end; at++) getSelection()?.modify(at < start ? 'move' : 'extend', 'forward', 'character');
}

/** Of a rich-text editor, or of any part of a page. */
export function shownText(input: HTMLElement): FieldText {
  return {
    kind: 'rich',
    input,
    read: () => new RichText(input).text,
    selected: () => String(getSelection()),
    select(span) {
      const { startContainer, startOffset, endContainer, endOffset } = new RichText(input).rangeOf(span);
      getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
      endContainer.parentElement?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
      return true;
    },
  };
}

function editorText(editor: Element): FieldText {
  const read = (): string | undefined => askEditor(editor)?.text ?? readByKeys(editor);
  return {
    kind: 'code',
    input: inputOf(editor),
    read,
    selected: () => askEditor(editor)?.selected ?? selectedByCopy(editor),
    select: (span) => askEditor(editor, span) !== undefined || selectByKeys(editor, read() ?? '', span),
  };
}

/** Undefined for an element that takes no typed text. */
export function textOfField(field: Element): FieldText | undefined {
  if (field instanceof HTMLInputElement) return TYPED.has(field.type) ? formText(field) : undefined;
  if (field instanceof HTMLTextAreaElement) return formText(field);
  if (isCodeEditor(field)) return editorText(field);
  return isRichEditor(field) ? shownText(field) : undefined;
}
