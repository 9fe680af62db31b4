/** Why a page cannot do what was asked. `cover` is the text of what is in the way, unmasked. */
export type Obstacle =
  | { problem: 'stale' | 'hidden' | 'disabled' | 'readonly' | 'unsuitable' }
  | { problem: 'covered'; cover: string[]; isOverlay: boolean }
  | { problem: 'format'; example: string };

/** What decides how an action treats an element. */
export interface Traits {
  /** Where the link that it is, or is in, leads. */
  href?: string;
  /** Undefined unless it is a checkbox, radio button or switch. */
  checked?: boolean;
  /** Undefined unless it is a native list. Not masked yet. */
  options?: { label: string; value: string }[];
  isRadio: boolean;
  isFileInput: boolean;
  isTextInput: boolean;
  /** A click on it does something, where a click on a widget only opens it. */
  isCommand: boolean;
}
