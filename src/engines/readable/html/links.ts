import type { Redactor } from '../../../core/redact/redactor.ts';
import type { Spend } from '../limits.ts';

/** A path that resolving would leave as it is, which most links are. */
const PLAIN_PATH = /^(?:\/[\w~%+=,:@-][\w.~%+=,:@-]*)*\/?(?:\?[\w.~%+=,:@&/-]*)?$/;
const FOLLOWABLE = /^(?:https?|mailto|tel):$/;
const BREAKS_MARKDOWN = /[\s()<>|\\]/g;

/** Parses an address as a browser would, or gives nothing. */
export function resolve(href: string, base: URL | undefined): URL | undefined {
  return URL.parse(href, base?.href) ?? undefined;
}

/** Gives the masked target, or nothing when there is nowhere to go: a script, inline data or a place on this page. */
export type LinkWriter = (href: string | undefined) => string | undefined;

/** Writes a page's addresses in few tokens: a path for its own origin, and a whole URL for any other. */
export function linkWriter(page: URL | undefined, base: URL | undefined, redactor: Redactor, spend: Spend): LinkWriter {
  const origin = page?.origin;
  const keepsPaths = base?.origin === origin;
  return (href) => {
    if (!href || (href.startsWith('#') && !/^#[/!]./.test(href))) return undefined;
    // Resolving rewrites and drops characters, after which a secret would no longer be recognised.
    const masked = redactor.url(href);
    if (keepsPaths && masked.startsWith('/') && PLAIN_PATH.test(masked)) return masked;
    const url = resolve(masked, base);
    if (!url || !FOLLOWABLE.test(url.protocol)) return undefined;
    if (url.username || url.password) url.username = url.password = '';
    const isOwn = url.origin === origin && !url.pathname.startsWith('//');
    const target = isOwn ? url.href.slice(url.origin.length) : url.href;
    spend(target.length);
    // The base may bring a secret of its own.
    return (masked.endsWith(target) ? target : redactor.url(target)).replace(BREAKS_MARKDOWN, percentEncode);
  };
}

function percentEncode(character: string): string {
  return character === '(' ? '%28' : character === ')' ? '%29' : encodeURIComponent(character);
}
