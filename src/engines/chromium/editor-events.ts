import type { Span } from '../../core/redact/span.ts';

/** How Keyporter's world asks `page/editors.ts` about a code editor. Only text crosses between worlds, so details are JSON. */
export const EDITOR_EVENTS = {
  /** Sent to an editor's element, with a stretch to select or with null. */
  ask: 'askeditor',
  /** Sent to the window, with an `EditorState`, if the editor's library can be reached. */
  answer: 'iseditor',
} as const;

export type EditorRequest = Span | null;

export interface EditorState {
  /** All of it, with `\n` between lines. */
  text: string;
  selected: string;
  isReadOnly: boolean;
}
