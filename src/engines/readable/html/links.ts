import { MASK, type Redactor } from '../../../core/redact/redactor.ts';
import type { Spend } from '../limits.ts';
import { followable, maskHref } from '../run-redactor.ts';

/** A path that resolving would leave as it is, which most links are. */
const PLAIN_PATH = /^(?:\/[\w~%+=,:@-][\w.~%+=,:@-]*)*\/?(?:\?[\w.~%+=,:@&/-]*)?$/;
const FOLLOWABLE = /^(?:https?|mailto|tel):$/;
const BREAKS_MARKDOWN = /[\s()<>|\\]/g;

/** Parses an address as a browser would, or gives nothing. */
export function resolve(href: string, base: URL | undefined): URL | undefined {
  return URL.parse(href, base?.href) ?? undefined;
}

/** What a page's links are relative to. It is masked only if parsing would rewrite a secret in it past recognition. */
export function baseOf(declared: string | undefined, page: URL | undefined, redactor: Redactor): URL | undefined {
  const masked = maskHref(redactor, declared ?? '');
  const real = resolve(declared ?? '', page);
  const isRecognised = real && maskHref(redactor, real.href).split(MASK).length >= masked.split(MASK).length;
  return isRecognised ? real : (resolve(masked, page) ?? page);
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
    const masked = maskHref(redactor, href);
    if (keepsPaths && masked.startsWith('/') && PLAIN_PATH.test(masked)) return masked;
    const url = withoutLogin(resolve(masked, base));
    if (!url || !FOLLOWABLE.test(url.protocol) || isPlaceOn(page, url)) return undefined;
    const isOwn = url.origin === origin && !url.pathname.startsWith('//');
    const target = isOwn ? url.href.slice(url.origin.length) : url.href;
    spend(target.length);
    // The base may bring a secret of its own.
    const written = (masked.endsWith(target) ? target : maskHref(redactor, target)).replace(
      BREAKS_MARKDOWN,
      percentEncode,
    );
    return written.includes(MASK) ? followable(redactor, written, withoutLogin(resolve(href, base))) : written;
  };
}

function withoutLogin(url: URL | undefined): URL | undefined {
  if (url?.username || url?.password) url.username = url.password = '';
  return url;
}

function percentEncode(character: string): string {
  return character === '(' ? '%28' : character === ')' ? '%29' : encodeURIComponent(character);
}

/** A browser gives even `#top` as a whole address. */
function isPlaceOn(page: URL | undefined, { href, hash, pathname, search, origin }: URL): boolean {
  return (
    href.includes('#') &&
    !/^#[/!]./.test(hash) &&
    origin + pathname + search === `${page?.origin}${page?.pathname}${page?.search}`
  );
}
