import { Parser } from 'htmlparser2';
import type { Mail } from '../../contract/api/mail.ts';
import { LIMITS } from '../../contract/limits.ts';
import { MAIL_LIMITS } from './limits.ts';

const UNSEEN = new Set(['script', 'style', 'title', 'template', 'xml']);
const BREAKS = /^(?:p|div|br|hr|tr|li|h[1-6]|table|ul|ol|dt|dd|blockquote|pre|section|article|header|footer|center)$/;
const CELLS = /^t[dh]$/;
const BARE_URL = /https?:\/\/[^\s<>"\u3000-\u303f\uff01-\uff65]+/gi;
const CLOSERS: Record<string, string> = { ')': '(', ']': '[' };
/** Newsletters pad their previews with these. */
const FILLER = /\u034f|[\u00ad\u200b\ufeff]|\u200c(?=\s)/g;
const LONGEST_LABEL = 200;
/** The parser's work for each tag grows with the depth. */
const DEEPEST = 500;

/** Numbers a message's links from 1, in the order in which they first appear. */
class Links {
  readonly #byUrl = new Map<string, { label: string; number: number }>();

  /** What stands for the link in the text. Nothing, if it leads to no web page. */
  mark(href: string, label = ''): string | undefined {
    const url = href.length > LIMITS.urlLength ? null : URL.parse(href);
    if (!url || !/^https?:$/.test(url.protocol)) return undefined;
    const link = this.#byUrl.get(url.href) ?? { label: '', number: this.#byUrl.size + 1 };
    if (link.number > MAIL_LIMITS.links) return undefined;
    link.label ||= label.length > LONGEST_LABEL ? '' : label;
    this.#byUrl.set(url.href, link);
    return `[link ${link.number}]`;
  }

  /** Replaces the addresses that are written out in a text. */
  markIn(text: string): string {
    return text.replace(BARE_URL, (written) => {
      const href = withoutPunctuation(written);
      return (this.mark(href) ?? href) + written.slice(href.length);
    });
  }

  list(): Mail['links'] {
    return [...this.#byUrl].map(([url, { label }]) => ({ label, url }));
  }
}

/** A message's text and links. The HTML part comes first, since it names its links and is what a person would see. */
export function readBody(parts: { html?: string; text?: string }): Pick<Mail, 'text' | 'links'> {
  const links = new Links();
  const drawn = tidy(htmlText(parts.html?.slice(0, MAIL_LIMITS.bodyRead) ?? '', links));
  const plain = tidy(links.markIn(parts.text?.slice(0, MAIL_LIMITS.bodyRead) ?? ''));
  return { text: (drawn || plain).slice(0, MAIL_LIMITS.textKept), links: links.list() };
}

function htmlText(html: string, links: Links): string {
  let text = '';
  /** The text since the last link began or ended. */
  let pending = '';
  let href: string | undefined;
  let unseen = 0;
  let depth = 0;
  const flush = (): void => {
    const label = pending.replace(/\s+/g, ' ').trim();
    const isAddress = /^https?:\/\/\S+$/i.test(label);
    const mark = href === undefined ? undefined : links.mark(href, isAddress ? '' : label);
    text += mark === undefined ? links.markIn(pending) : isAddress ? mark : `${pending.trimEnd()} ${mark}`;
    pending = '';
    href = undefined;
  };
  const atEdge = (name: string): void => {
    if (name === 'a') flush();
    pending += BREAKS.test(name) ? '\n' : CELLS.test(name) ? ' ' : '';
  };
  const parser = new Parser({
    onopentag(name, attributes) {
      if (++depth > DEEPEST) parser.pause();
      if (UNSEEN.has(name)) unseen++;
      atEdge(name);
      if (name === 'a') href = attributes.href;
      if (name === 'img' && href !== undefined) pending += attributes.alt ?? '';
    },
    ontext(piece) {
      if (unseen === 0) pending += piece.replace(/\s+/g, ' ');
    },
    onclosetag(name) {
      depth--;
      if (UNSEEN.has(name)) unseen--;
      atEdge(name);
    },
  });
  parser.end(html);
  flush();
  return text;
}

/** The full stop or bracket after an address belongs to the sentence. */
function withoutPunctuation(written: string): string {
  const opened = Object.keys(CLOSERS).filter((closer) => written.includes(CLOSERS[closer] as string));
  let end = written.length;
  while (/[.,;:!?'*)\]»”]/.test(written.charAt(end - 1)) && !opened.includes(written.charAt(end - 1))) end--;
  return written.slice(0, end);
}

function tidy(text: string): string {
  const lines = text.replace(FILLER, '').split(/\r\n?|\n/);
  return lines
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}
