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
}

/** A piece of Markdown, in the parts between which a page may break. blocks.ts makes them. */
export type Block =
  | { kind: 'text'; text: string }
  | { kind: 'heading'; level: number; text: string }
  | { kind: 'list'; items: string[] }
  | { kind: 'code'; fence: string; language: string; lines: string[] }
  | { kind: 'table'; header: string; rows: string[] };

/** What the whole page, before pruning, says about being signed in and about needing a browser. */
export interface PageSignals extends PageFacts {
  /** A script must draw the content: an empty shell, unrendered templates, a placeholder or a script redirect. */
  scriptDrawn: boolean;
  /** The absolute target of an immediate meta refresh. It is there to be followed, so it is not masked. */
  refresh?: string;
  /** Characters of visible text. */
  textLength: number;
}

/** What the reader of one format gives. The blocks are masked; `readFormat` masks the title. */
export interface Content {
  title?: string;
  blocks: Block[];
}

/** A document as an agent gets it. The title and the blocks are already masked. */
export type Reading =
  | { kind: 'text'; title: string; blocks: Block[]; pruned: boolean; signals: PageSignals }
  | { kind: 'image'; mimeType: string; bytes: Uint8Array };

/** The signals of a document that is not a web page. */
export function noSignals(textLength: number): PageSignals {
  return { loginForm: false, signInLink: false, signOutLink: false, challenge: false, scriptDrawn: false, textLength };
}
