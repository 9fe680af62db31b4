import type { Span } from '../../../core/redact/span.ts';
import { EDITOR_EVENTS, type EditorRequest, type EditorState } from '../editor-events.ts';

/** A line and a column, both counted from 0. */
type Place = [line: number, column: number];

/** What Keyporter uses of a code editor. It changes no text this way: that is left to the editor's own input. */
interface Editor {
  state(): EditorState;
  select(from: Place, to: Place, span: Span): void;
}

interface CodeMirror5 {
  getValue(separator: string): string;
  getSelection(separator: string): string;
  getOption(name: 'readOnly'): unknown;
  setSelection(from: { line: number; ch: number }, to: { line: number; ch: number }): void;
}

interface CodeMirror6 {
  state: {
    doc: { toString(): string; sliceString(from: number, to: number): string };
    selection: { main: { from: number; to: number } };
    readOnly: boolean;
  };
  contentDOM: HTMLElement;
  dispatch(change: { selection: { anchor: number; head: number }; scrollIntoView: true }): void;
}

interface Ace {
  getValue(): string;
  getSelectedText(): string;
  getReadOnly(): boolean;
  selection: { setSelectionRange(range: Record<'start' | 'end', { row: number; column: number }>): void };
  renderer: { scrollCursorIntoView(): void };
}

type MonacoRange = Record<'startLineNumber' | 'startColumn' | 'endLineNumber' | 'endColumn', number>;

interface Monaco {
  getDomNode(): Element | null;
  getModel(): { getValue(): string; getValueInRange(range: MonacoRange): string };
  getSelection(): MonacoRange;
  getRawOptions(): { readOnly?: boolean };
  setSelection(range: MonacoRange): void;
  revealRange(range: MonacoRange): void;
}

/** Where each library keeps its editor. */
interface Host extends Element {
  CodeMirror?: CodeMirror5;
  env?: { editor?: Ace };
  cmTile?: { root?: { view?: CodeMirror6 } };
  cmView?: { view?: CodeMirror6 };
}

function codeMirror5({ CodeMirror: editor }: Host): Editor | undefined {
  return (
    editor && {
      state: () => ({
        text: editor.getValue('\n'),
        selected: editor.getSelection('\n'),
        isReadOnly: Boolean(editor.getOption('readOnly')),
      }),
      select: (from, to) => editor.setSelection({ line: from[0], ch: from[1] }, { line: to[0], ch: to[1] }),
    }
  );
}

function codeMirror6(host: Host): Editor | undefined {
  const content = host.querySelector<Host>(':scope > .cm-content');
  const view = content?.cmTile?.root?.view ?? content?.cmView?.view;
  return (
    view && {
      state() {
        const {
          doc,
          selection: { main },
          readOnly,
        } = view.state;
        return {
          text: doc.toString(),
          selected: doc.sliceString(main.from, main.to),
          isReadOnly: readOnly || !view.contentDOM.isContentEditable,
        };
      },
      select: (_from, _to, { start, end }) =>
        view.dispatch({ selection: { anchor: start, head: end }, scrollIntoView: true }),
    }
  );
}

function ace({ env }: Host): Editor | undefined {
  const editor = env?.editor;
  return (
    editor && {
      state: () => ({ text: editor.getValue(), selected: editor.getSelectedText(), isReadOnly: editor.getReadOnly() }),
      select(from, to) {
        editor.selection.setSelectionRange({
          start: { row: from[0], column: from[1] },
          end: { row: to[0], column: to[1] },
        });
        editor.renderer.scrollCursorIntoView();
      },
    }
  );
}

/** Only where the page has made the library global. */
function monaco(host: Host): Editor | undefined {
  const library = (globalThis as { monaco?: { editor?: { getEditors?(): Monaco[] } } }).monaco;
  const editor = library?.editor?.getEditors?.().find((each) => each.getDomNode() === host.parentElement);
  return (
    editor && {
      state: () => ({
        text: editor.getModel().getValue(),
        selected: editor.getModel().getValueInRange(editor.getSelection()),
        isReadOnly: editor.getRawOptions().readOnly === true,
      }),
      select(from, to) {
        const range = {
          startLineNumber: from[0] + 1,
          startColumn: from[1] + 1,
          endLineNumber: to[0] + 1,
          endColumn: to[1] + 1,
        };
        editor.setSelection(range);
        editor.revealRange(range);
      },
    }
  );
}

function placeOf(text: string, offset: number): Place {
  const lines = text.slice(0, offset).split('\n');
  return [lines.length - 1, lines.at(-1)?.length ?? 0];
}

function stateOf(editor: Editor): EditorState {
  const { text, selected, isReadOnly } = editor.state();
  return { text: text.replace(/\r\n?/g, '\n'), selected: selected.replace(/\r\n?/g, '\n'), isReadOnly };
}

/** Code editors draw only the lines in view, and keep their text where only the page's own world can ask for it. */
export function trackEditors(): void {
  const { parse, stringify } = JSON;
  const answer = (event: Event): void => {
    const host = event.composedPath()[0] as Host;
    const editor = codeMirror5(host) ?? codeMirror6(host) ?? ace(host) ?? monaco(host);
    if (!editor) return;
    const span: EditorRequest = parse((event as CustomEvent<string>).detail);
    if (span) {
      const { text } = stateOf(editor);
      editor.select(placeOf(text, span.start), placeOf(text, span.end), span);
    }
    dispatchEvent(new CustomEvent(EDITOR_EVENTS.answer, { detail: stringify(stateOf(editor)) }));
  };
  addEventListener(EDITOR_EVENTS.ask, answer, true);
}
