import type { NextPage, ReadInput } from '../document.ts';
import { PAGED_ADDRESS } from '../html/next-page.ts';
import { isObject } from './json-value.ts';
import { nextPageAt } from './link.ts';

/** Names are compared in lower case and without punctuation. */
const NEXT = /^(?:odata)?next(?:page|records)?(?:url|uri|link|href|cursor|token)?$|^has(?:more|next(?:page)?)$/;
const NAMES = {
  page: /^(?:current)?page(?:number)?$/,
  pages: /^(?:total|num|nb)?pages$|^(?:lastpage|pagecount)$/,
  offset: /^(?:offset|startat|skip)$/,
  size: /^(?:perpage|pagesize|limit|maxresults)$/,
  count: /^total(?:count|size|elements|results|entries|records)$/,
};
const DEEPEST = 4;

/** What stands around the lists of an answer. */
interface Envelope {
  onward: unknown[];
  values: [name: string, value: unknown][];
  longestList: number;
}

/** Where an answer's list goes on, by a link in it. If only its counts or flags say so, the way is unclear. */
export function nextInJson(json: unknown, source: ReadInput): NextPage | undefined {
  const envelope: Envelope = { onward: [], values: [], longestList: 0 };
  gather(json, envelope, 0);
  const onward = envelope.onward.filter((value) => value && value !== -1);
  const address = onward.find((value): value is string => typeof value === 'string' && /^(?:https?:|[/?])/.test(value));
  const hasMore = onward.length > 0 || (envelope.longestList > 0 && countsMore(envelope, source.url));
  return nextPageAt(address, source) ?? (hasMore ? 'unclear' : undefined);
}

function gather(json: unknown, envelope: Envelope, depth: number): void {
  if (!isObject(json) || depth > DEEPEST) return;
  for (const [key, value] of Object.entries(json)) {
    const name = key.toLowerCase().replace(/[^a-z]/g, '');
    if (NEXT.test(name))
      envelope.onward.push(...(isObject(value) ? wayIn(value) : Array.isArray(value) ? [] : [value]));
    else if (isObject(value)) gather(value, envelope, depth + 1);
    else if (!Array.isArray(value)) envelope.values.push([name, value]);
    else if (name !== 'links') envelope.longestList = Math.max(envelope.longestList, value.length);
    else envelope.onward.push(...value.flatMap((link) => (isObject(link) && link.rel === 'next' ? wayIn(link) : [])));
  }
}

function wayIn({ href, link, url, uri, after, cursor, offset }: Record<string, unknown>): unknown[] {
  return [href, link, url, uri, after, cursor, offset];
}

function countsMore({ values, longestList }: Envelope, url: string): boolean {
  const numberOf = (names: RegExp): number | undefined =>
    values.find((entry): entry is [string, number] => names.test(entry[0]) && typeof entry[1] === 'number')?.[1];
  const [page, pages, offset, size, count] = Object.values(NAMES).map(numberOf);
  if (values.some(([name, value]) => /^(?:is)?last(?:page)?$/.test(name) && value === false)) return true;
  if (page !== undefined && pages !== undefined) return page < pages;
  // A bare `total` may be an order's amount.
  const total = count ?? ((page ?? offset ?? size) === undefined ? undefined : numberOf(/^total$/));
  const before = offset ?? (page && size ? (page - 1) * size : PAGED_ADDRESS.test(url) ? undefined : 0);
  return total !== undefined && before !== undefined && before + longestList < total;
}
