import type { Span } from '../../core/redact/span.ts';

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
  options?: { label: string; value: string; group: string }[];
  isRadio: boolean;
  isFileInput: boolean;
  isTextInput: boolean;
  /** An input for a date, a time, a colour or a range. */
  isPicker: boolean;
  isNumber: boolean;
  isSlider: boolean;
  /** An input whose list the browser draws, outside the page. */
  hasSuggestions: boolean;
  /** A click on it does something, where a click on a widget only opens it. */
  isCommand: boolean;
}

/** What holds text: an input, a text area, a rich-text editor or a code editor. */
export type FieldKind = 'line' | 'area' | 'rich' | 'code';

/** A field that has the focus and is about to be edited. Nothing in it is masked yet. */
export interface OpenField {
  kind: FieldKind;
  /** The name under which a form sends the value. */
  name: string;
  /** Undefined for a password or a code, and where all of it cannot be had. */
  text: string | undefined;
  /** The stretch of the page's text that is meant, where the target is no field. */
  within?: Span;
  selected: string;
  /** It is for a password or a code. */
  isSecret: boolean;
  /** It holds a password or a code that the agent did not type itself. */
  isSealed: boolean;
  listensToKeys: boolean;
  /** It is out of sight, and only passes keys on to something that the page draws. */
  isRelay: boolean;
}

/** A field after an edit. Nothing in it is masked yet. */
export interface ReadBack {
  text: string | undefined;
  /** The text up to a selection that reaches its end, as when a field suggests the rest of a word. */
  beforeSuggestion?: string | undefined;
  /** The longest text that it takes, if it says so. */
  maxLength?: number | undefined;
}

export type FocusedField = Pick<OpenField, 'name' | 'kind' | 'text' | 'isSealed'>;
