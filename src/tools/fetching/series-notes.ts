// What the gateway itself says of a result with several pages.
import type { Block } from '../../engines/readable/document.ts';
import type { Changes } from './changes.ts';
import { addressAfter, type Series } from './read-series.ts';

export interface Numbered extends Series {
  /** The number of its first page in the result. */
  first: number;
  /** The blocks of each page, once its tables are joined. */
  joined: Block[][];
  repeatedRows: number;
}

interface Asked {
  follow: number;
  sql?: string | undefined;
}

/** What is missing comes first. */
export function seriesNotes(all: Numbered[], asked: Asked): string[] {
  const unread = all.filter(({ pages }) => pages.length === 0).length;
  const ofPages = all.flatMap(({ first, pages }) =>
    pages.flatMap(({ notes }, at) => notes.map((note) => ({ number: first + at, note }))),
  );
  const isOnePage = all.length === 1 && all[0]?.pages.length === 1;
  return [
    ...(unread > 0 ? [`${unread} of ${all.length} addresses could not be read.`] : []),
    ...all.flatMap((series) => endOf(series, asked, all.length > 1 && `From page ${series.first}: `)),
    ...(isOnePage ? ofPages.map(({ note }) => note) : byNote(ofPages)),
  ];
}

function endOf(
  { first, pages, failure, repeatedRows }: Numbered,
  { follow, sql }: Asked,
  from: string | false,
): string[] {
  const last = pages.at(-1);
  const why = failure && `${failure.url}: ${failure.error.code}: ${failure.error.message}`;
  if (!last) return [`Page ${first} was not read. ${why}`];
  const count = `${pages.length} ${pages.length === 1 ? 'page' : 'pages'}`;
  const next = addressAfter(last)?.url;
  const lines: string[] = [];
  if (why) lines.push(`Stopped early, after ${count}. ${why}`);
  else if (follow === 1 && !sql) return [];
  else if (next)
    lines.push(
      `Stopped early, after ${count}${sql ? ', so the query missed the rest' : ''}. Raise \`follow\`, or go on at ${next}`,
    );
  else if (last.next)
    lines.push(
      `Stopped after ${count}. There may be more, but no link clearly leads on. Look at that page, or use the browser.`,
    );
  else if (pages.length > 1) lines.push(`Read ${count}, to the last.`);
  else if (follow > 1) lines.push('Read 1 page, on which no way to another was found.');
  if (repeatedRows > 0)
    lines.push(
      `${repeatedRows} of the rows came on two pages and count twice. The list may have moved while it was read.`,
    );
  return lines.map((line) => (from || '') + line);
}

/** @param all Without numbers where the result has one part. */
export function changeNotes(all: { number?: number; changes: Changes }[]): string[] {
  const noteOn = ({ whole, since, blocks }: Changes): string => {
    if (whole === 'first') return 'There is no earlier read to compare with, so this is all of it.';
    if (whole) return 'Too much has changed to list, so this is all of it.';
    const time = `${since?.slice(0, 16)}Z`;
    return blocks.length > 0
      ? `Only what is new, changed or gone since ${time}.`
      : `Nothing has changed since ${time}.`;
  };
  return byNote(all.map(({ number, changes }) => ({ number, note: noteOn(changes) })));
}

/** Each note once, after the pages that it is about. */
function byNote(all: { number?: number | undefined; note: string }[]): string[] {
  const pages = new Map<string, number[]>();
  for (const { number, note } of all) pages.set(note, [...(pages.get(note) ?? []), ...(number ? [number] : [])]);
  return [...pages].map(([note, numbers]) =>
    numbers.length === 0 ? note : `${numbers.length === 1 ? 'Page' : 'Pages'} ${inRanges(numbers)}: ${note}`,
  );
}

function inRanges(numbers: number[]): string {
  return numbers
    .map((number, at) =>
      numbers[at - 1] !== number - 1 ? `, ${number}` : numbers[at + 1] === number + 1 ? '' : `-${number}`,
    )
    .join('')
    .slice(2);
}
