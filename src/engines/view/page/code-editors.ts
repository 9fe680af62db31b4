import { EDITOR_EVENTS, type EditorRequest, type EditorState } from '../../chromium/editor-events.ts';
import { deepClosest } from './deep.ts';

/** The part of an editor that holds its text and its gutter. Its suggestions and panels lie outside, and are read as usual. */
const TEXT_PART =
  '.monaco-editor > .overflow-guard, .cm-editor > .cm-scroller, .CodeMirror, .ace_editor:not(.ace_autocomplete)';
/** What takes the keys. */
const INPUT =
  '.native-edit-context, textarea.inputarea, .cm-content, .ace_text-input, .CodeMirror-code[contenteditable], :scope.CodeMirror > div > textarea';

export function isCodeEditor(element: Element): boolean {
  return element.matches(TEXT_PART);
}

export function inputOf(editor: Element): HTMLElement {
  return editor.querySelector<HTMLElement>(INPUT) ?? (editor as HTMLElement);
}

/** The editor whose keys an element takes, or else the element. A table's cells may be edited apart from what is around them. */
export function editorOrSelf(element: Element): Element {
  const editor = deepClosest(element, isCodeEditor);
  if (editor && inputOf(editor) === element) return editor;
  const outer = (element as HTMLElement).isContentEditable && element.parentElement?.closest('[contenteditable=true]');
  return outer ? editorOrSelf(outer) : element;
}

/** Asks the editor's own library, which may be out of reach. */
export function askEditor(editor: Element, request: EditorRequest = null): EditorState | undefined {
  let state: EditorState | undefined;
  const note = (event: Event): void => {
    state = JSON.parse((event as CustomEvent<string>).detail);
  };
  addEventListener(EDITOR_EVENTS.answer, note, true);
  editor.dispatchEvent(new CustomEvent(EDITOR_EVENTS.ask, { detail: JSON.stringify(request), composed: true }));
  removeEventListener(EDITOR_EVENTS.answer, note, true);
  return state;
}

/** The lines that a Monaco editor draws, in no order. */
export function linesInView(editor: Element): string[] {
  return Array.from(editor.querySelectorAll('.view-line'), (line) => line.textContent);
}
