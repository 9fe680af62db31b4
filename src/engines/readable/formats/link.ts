import type { NextPage, ReadInput } from '../document.ts';
import { type LinkWriter, linkWriter, resolve } from '../html/links.ts';
import { growthLimit } from '../limits.ts';

/** Gives a Markdown link, or the label alone if the target is nothing that an agent could follow. */
export type Linker = (label: string, href: string | undefined) => string;

/** Writes a file's links the way that a page's are written. */
export function linkerFor(input: ReadInput): Linker {
  const writeLink = writerFor(input);
  return (label, href) => {
    const target = label.trim() !== '' && writeLink(href);
    return target ? `[${label}](${target})` : label;
  };
}

type Place = Pick<ReadInput, 'url' | 'bytes' | 'redactor'>;

/** The next page, where a file or its headers give an address for it. */
export function nextPageAt(href: string | undefined, place: Place): NextPage | undefined {
  const target = href && writerFor(place)(href);
  return target ? { target } : undefined;
}

function writerFor({ url, bytes, redactor }: Place): LinkWriter {
  const base = resolve(url, undefined);
  return linkWriter(base, base, redactor, growthLimit(bytes.length));
}
