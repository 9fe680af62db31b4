import type { Emphasis } from '../meaning/emphasis.ts';

/** Where the structure of a page changes. */
export const Mark = {
  /** Between things that stand side by side. */
  gap: 0,
  line: 1,
  /** A line break inside a paragraph or preformatted text. */
  wrap: 2,
  item: 3,
  dialog: 4,
  table: 5,
  row: 6,
  cell: 7,
  headerCell: 8,
  tableEnd: 9,
  /** Ends the name of the control before it. */
  nameEnd: 10,
  preformatted: 11,
  preformattedEnd: 12,
  itemEnd: 13,
  /** `heading + n` starts a heading of level n, and `heading` itself ends it. */
  heading: 20,
} as const;

/** Something that an agent can act on. Nothing in it is masked yet. */
export interface Control {
  /** Unique within the document, and replaced when the element comes to mean something else. Below zero in a swept row. */
  id: number;
  role: string;
  /** Its name, if the text up to the next `nameEnd` says nothing. */
  label?: string;
  /** The markup that the label was made from. A secret in it would no longer be recognised in the label. */
  labelSource?: string;
  value?: string;
  /** What a field for a key or a client's secret shows in clear. Only a grant that shows credentials gets it. */
  credential?: string;
  /** The name under which a form sends the value. */
  field?: string;
  states?: string;
  options?: string[];
  /** Equal for the links of one outline that lead to the same address. */
  destination?: number;
}

export interface FramePlaceholder {
  frame: number;
}

/** Words that are in no text node: an icon's, a style sheet's, a state or a whole value. They are not masked yet. */
export interface Aside {
  aside: string;
}

/** Starts a way of writing the text that follows, or with null ends the latest. */
export interface Manner {
  manner: Emphasis | 'code' | null;
}

/** Strings are text as the page has it, and numbers are marks. A flat list is the cheapest thing to send. */
export type Item = string | number | Control | FramePlaceholder | Aside | Manner;

/** How much of a list that draws only some of its rows was read. */
export interface ListCount {
  rows: number;
  /** An estimate, unless the list states it. */
  total: number;
  lacksColumns?: boolean | undefined;
  /** It has been scrolled through. */
  wasSwept?: boolean;
  /** It says that it has more rows, and has no room to scroll to them. */
  isStated?: boolean;
  isEditor?: boolean;
}

/** What a pass over a document has left unread. */
export interface Unread {
  lists: ListCount[];
  /** Some list is yet to be scrolled through. */
  canSweep: boolean;
  /** Scrolling may show or load more. */
  isLazy: boolean;
}

/** What a pass reads: the page as it is drawn, the same on the way to all of it, or with what scrolling has brought since. */
export type Scope = 'drawn' | 'whole' | 'again';
export type Form = 'outline' | 'html';
/** `waiting`: the page must come to rest before a list can be read on. */
export type Progress = 'moving' | 'waiting' | 'done';

/** One document as HTML. */
export interface Serialised extends Unread {
  title: string;
  head: string;
  parts: (string | FramePlaceholder)[];
}

/** A message that a page sets apart, with the tone that its markup gives it. */
export interface Notice {
  text: string;
  tone: 'error' | 'alert' | 'success' | 'status';
  /** For an `alert()`: which of its tab's it was. */
  serial?: number;
}

/** What one document shows. */
export interface Outline extends Unread {
  /** Tells this document from every other, also after a reload. */
  document: string;
  title: string;
  items: Item[];
  notices: Notice[];
  /** Where in `items` the swept rows are. */
  rows: { start: number; length: number }[];
}

/** An element, as its document knows it. */
export interface ElementAddress {
  document: string;
  id: number;
}
