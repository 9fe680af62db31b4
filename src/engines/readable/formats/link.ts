import type { ReadInput } from '../document.ts';
import { LinkWriter, resolve } from '../html/links.ts';
import { GrowthLimit } from '../limits.ts';

/** Gives a Markdown link, or the label alone if the target is nothing that an agent could follow. */
export type Linker = (label: string, href: string | undefined) => string;

/** Writes a file's links the way that a page's are written. */
export function linkerFor({ url, bytes, redactor }: ReadInput): Linker {
  const base = resolve(url, undefined);
  const links = new LinkWriter(base, base, redactor, new GrowthLimit(bytes.length));
  return (label, href) => {
    const target = label.trim() !== '' && links.target(href);
    return target ? `[${label}](${target})` : label;
  };
}
