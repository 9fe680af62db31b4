import type { Redactor } from '../../../core/redact/redactor.ts';
import type { GrowthLimit } from '../limits.ts';

/** A path that resolving would leave as it is, which most links are. */
const PLAIN_PATH = /^(?:\/[\w~%+=,:@-][\w.~%+=,:@-]*)*\/?(?:\?[\w.~%+=,:@&/-]*)?$/;
const FOLLOWABLE = /^(?:https?|mailto|tel):$/;
const BREAKS_MARKDOWN = /[\s()<>|\\]/g;

/** Parses an address as a browser would, or gives nothing. */
export function resolve(href: string, base: URL | undefined): URL | undefined {
  return URL.parse(href, base?.href) ?? undefined;
}

/** Writes a page's addresses in few tokens: a path for its own origin, and a whole URL for any other. */
export class LinkWriter {
  readonly #origin: string | undefined;
  readonly #base: URL | undefined;
  readonly #keepsPaths: boolean;
  readonly #redactor: Redactor;
  readonly #growth: GrowthLimit;

  constructor(url: URL | undefined, base: URL | undefined, redactor: Redactor, growth: GrowthLimit) {
    this.#origin = url?.origin;
    this.#base = base;
    this.#keepsPaths = base?.origin === url?.origin;
    this.#redactor = redactor;
    this.#growth = growth;
  }

  /** The masked target, or nothing when there is nowhere to go: a script, inline data or a place on this page. */
  target(href: string | undefined): string | undefined {
    if (!href || (href.startsWith('#') && !/^#[/!]./.test(href))) return undefined;
    // Resolving rewrites and drops characters, after which a secret would no longer be recognised.
    const masked = this.#redactor.url(href);
    if (this.#keepsPaths && masked.startsWith('/') && PLAIN_PATH.test(masked)) return masked;
    const url = resolve(masked, this.#base);
    if (!url || !FOLLOWABLE.test(url.protocol)) return undefined;
    if (url.username || url.password) url.username = url.password = '';
    const isOwn = url.origin === this.#origin && !url.pathname.startsWith('//');
    const target = isOwn ? url.href.slice(url.origin.length) : url.href;
    this.#growth.spend(target.length);
    // The base may bring a secret of its own.
    return (masked.endsWith(target) ? target : this.#redactor.url(target)).replace(BREAKS_MARKDOWN, percentEncode);
  }
}

function percentEncode(character: string): string {
  return character === '(' ? '%28' : character === ')' ? '%29' : encodeURIComponent(character);
}
