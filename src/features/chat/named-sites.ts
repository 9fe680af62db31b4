import { domainToUnicode } from 'node:url';
import { boundaryCovers, boundaryFit, defaultBoundary } from '../../core/policy/boundary.ts';
import { targetOf } from '../../core/policy/url.ts';

/** From such a line on, a message repeats someone else's. */
const FORWARDED =
  /^[\s*_-]{0,40}(?:(?:begin )?forwarded\b|original message|(?:fwd?|from|subject|von|de):|on .{0,200}wrote:)/i;
const FENCED = /```.*?(?:```|$)/gs;
const QUOTATION = /["“„«「]([^"“”»」]*)(?:["“”»」]|$)|(?<!\S)['‘]((?:[^'‘’]|['’](?=\p{L})){0,2000})['’]/gu;
const NEGATION = /^(?:not|never|avoid|except|don['’]?t)$/i;
/** U+FEFF counts as a space, but cannot be seen. */
const SPACES = /[^\S\uFEFF]+/;
const CLAUSE_END = /[.,;!?]$/;

/** A word that is an address and nothing else, but for the punctuation around it. */
const ADDRESS =
  /^[(<[*_`]{0,4}(https?:\/\/)?([\p{L}\p{N}\p{M}-]+(?:\.[\p{L}\p{N}\p{M}-]+)*)(:\d{1,5})?(?:[/?#].*|(?:['’]s)?[)>\]*_`.,;:!]*\??)$/iu;
/** Top-level domains that, without `https://`, more often end a file's name. */
const FILE_ENDING = /\.(?:zip|mov|md|py|sh)$/;

/**
 * The hosts that a person's message names in their own words, in ASCII and with any port. When in doubt it names none,
 * which costs the person one tap.
 *
 * @example namedHosts('Check my orders on Portal.example.com, please') // ['portal.example.com']
 */
export function namedHosts(message: string): string[] {
  const hosts = new Set<string>();
  let negated = false;
  for (const word of ownWords(message).split(SPACES)) {
    const host = negated ? undefined : hostIn(word);
    if (host) hosts.add(host);
    negated = (negated || NEGATION.test(word)) && !CLAUSE_END.test(word);
  }
  return [...hosts];
}

/** The named host whose site would cover the URL: the closest one, if there are several. */
export function hostNaming(named: string[], url: URL): string | undefined {
  const target = targetOf(url);
  const covering = named.filter((host) => boundaryCovers(boundaryOf(host), target));
  return covering.sort((a, b) => boundaryFit(boundaryOf(b), target) - boundaryFit(boundaryOf(a), target))[0];
}

/** The site to add for a named host. The model's URL gives it its scheme, and never a wider boundary. */
export function originToAdd(host: string, url: URL): URL {
  return new URL(`${url.protocol}//${host}`);
}

function boundaryOf(host: string): string[] {
  return defaultBoundary(new URL(`https://${host}`));
}

/** Without quoted lines, quotations of more than one word, code blocks and forwarded mail. */
function ownWords(message: string): string {
  const lines = message.replace(FENCED, '\n').split(/\r\n?|\n/);
  const end = lines.findIndex((line) => FORWARDED.test(line));
  return (end < 0 ? lines : lines.slice(0, end))
    .filter((line) => !line.trimStart().startsWith('>'))
    .join('\n')
    .replace(QUOTATION, (_all, double?: string, single?: string) => {
      const quoted = double ?? single ?? '';
      return /\s/.test(quoted) ? ' ' : quoted;
    });
}

function hostIn(word: string): string | undefined {
  const [, scheme, name, port = ''] = ADDRESS.exec(word) ?? [];
  const typed = name?.normalize().toLowerCase();
  const url = typed && typed.length <= 253 && URL.parse(`https://${typed}${port}`);
  if (!url) return undefined;
  const readable = domainToUnicode(url.hostname);
  // What a URL parser rewrites, such as `0x7f.1` or full-width letters, is not what the person read.
  if (![url.hostname, readable].includes(typed) || mixesScripts(readable)) return undefined;
  if (!scheme && (FILE_ENDING.test(typed) || !(typed.includes('.') || port))) return undefined;
  try {
    defaultBoundary(url);
    return url.host;
  } catch {
    // A public suffix is nobody's site.
    return undefined;
  }
}

/** A pasted look-alike is the one case in which the person wrote a name and meant another. */
function mixesScripts(host: string): boolean {
  return /\p{sc=Latn}/u.test(host) && /[\p{sc=Cyrl}\p{sc=Grek}\p{sc=Armn}\p{sc=Cher}]/u.test(host);
}
