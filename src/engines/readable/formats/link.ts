import type { ReadInput } from '../document.ts';
import { linkWriter, resolve } from '../html/links.ts';
import { growthLimit } from '../limits.ts';

/** Gives a Markdown link, or the label alone if the target is nothing that an agent could follow. */
export type Linker = (label: string, href: string | undefined) => string;

/** Writes a file's links the way that a page's are written. */
export function linkerFor({ url, bytes, redactor }: ReadInput): Linker {
  const base = resolve(url, undefined);
  const writeLink = linkWriter(base, base, redactor, growthLimit(bytes.length));
  return (label, href) => {
    const target = label.trim() !== '' && writeLink(href);
    return target ? `[${label}](${target})` : label;
  };
}
