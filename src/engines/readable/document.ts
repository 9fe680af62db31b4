import type { Redactor } from '../../core/redact/redactor.ts';
import type { PageFacts } from '../walls/facts.ts';

/** `auto` prunes to the main content where that is safe, `article` always does, and `full` never does. */
export type ReadMode = 'auto' | 'article' | 'full';

/** A response body, with what is known about it. */
export interface ReadInput {
  bytes: Uint8Array;
  contentType: string | undefined;
  url: string;
  fileName?: string;
  mode: ReadMode;
  redactor: Redactor;
  signal?: AbortSignal;
  /** What a browser has shown of the site's style sheets, by `Template.styles`. */
  styles?: ReadonlyMap<string, DrawnStyles> | undefined;
  /** The browser found a way to sign out, which may be in a closed menu and so not in what it shows. */
  hasSignOut?: boolean;
  /** Gives the reading its `gist`. */
  isCompared?: boolean;
}

/** A piece of Markdown, in the parts between which a page may break. blocks.ts makes them. */
export type Block =
  | { kind: 'text'; text: string }
  | { kind: 'heading'; level: number; text: string }
  | { kind: 'list'; items: string[] }
  | { kind: 'code'; fence: string; language: string; lines: string[] }
  | Table;

export interface Table {
  kind: 'table';
  header: string;
  rows: string[];
  /** Those of its rows that are no records: a footer's, and ones that begin with a cell across several columns. */
  remarks?: string[];
  /** The headers of the columns in which a cell spans rows. */
  spanned?: string[];
  /** How many pages it was joined from. */
  pages?: number;
}

/** Where a list or a text goes on: a masked address as its links have it, or `unclear` if no one link says so. */
export type NextPage = { target: string } | 'unclear';

/** What the whole page, before pruning, says about being signed in. */
export interface PageSignals extends PageFacts {
  /** The absolute target of an immediate meta refresh. It is there to be followed, so it is not masked. */
  refresh?: string;
  /** The page says that it holds back the rest of its text. */
  teaser?: boolean;
  /** Its first heading says that the site is closed for a while. */
  maintenance?: boolean;
  /** Characters of visible text. */
  textLength: number;
}

/** What the reader of one format gives. The blocks are masked; `readFormat` masks the title. */
export interface Content {
  title?: string;
  blocks: Block[];
  next?: NextPage | undefined;
}

/** A document as an agent gets it. The title and the blocks are already masked. */
export type Reading =
  | (Content & { kind: 'text'; title: string; pruned: boolean; signals: PageSignals } & Partial<OfWebPage>)
  | { kind: 'image'; mimeType: string; bytes: Uint8Array };

/** The signals of a document that is not a web page. */
export function noSignals(textLength: number): PageSignals {
  return { loginForm: false, signInLink: false, signOutLink: false, challenge: false, textLength };
}

/** The style sheets of a page as a browser had them. */
export interface DrawnStyles {
  /** Equal for equal styles. */
  id: string;
  /** The rules that bear on text, with imports and conditions resolved. */
  css: string;
  /** What the page's scripts did to the classes of `<html>`, as in `no-js` to `js`. */
  rootClasses: { added: string[]; removed: string[] };
}

/** What a page is built with, apart from its content. Nothing in it is masked, and none of it is for an agent. */
export interface Template {
  /** Digests of its style sheets and of its scripts. */
  styles: string;
  scripts: string;
  /** By these a browser tells its `<style>` elements from those that a script made, which may hold the page's own data. */
  sheetLengths: number[];
  hasScripts: boolean;
  /** What its scripts can take hold of: ids, empty containers, custom elements, data attributes, and words that they are given. */
  hooks: string[];
  rootClasses: string;
}

export interface OfWebPage {
  /** Absent where the HTML alone says what a person sees. */
  template: Template | undefined;
  /** The id of the drawn styles that it was read with. */
  styledWith: string | undefined;
  /** The style rules that applied to it, and whose effect only a browser can work out. */
  doubts: string[];
  /** `article`: its body was found. `prose`: it is mostly sentences. `screen`: anything else. */
  genre: 'article' | 'prose' | 'screen';
  /** What it says, for telling whether two readings of a page agree. */
  gist: string | undefined;
}
