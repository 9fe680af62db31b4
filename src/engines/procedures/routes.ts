// Where a page is, or where a write goes, in a form that holds for other values too.
import type { Sending } from '../../contract/procedure.ts';
import type { WireRequest } from '../../contract/traffic.ts';
import { callOf, leafOf } from '../writes/call.ts';
import { routeOf } from '../writes/data-places.ts';
import { isId, segmentsOf } from '../writes/words.ts';
import { filled, filledAddress, generalised, generalisedAddress, type Values } from './templates.ts';

export const ANY = '{id}';
const NAMES_A_RECORD = /(?:^|[_-]|[a-z](?=[A-Z]))(?:ids?|pk|key|no|nr|number|uuid|slug|sku|selected(?:_action)?)$/i;

/** An address without its query, and without its origin if that is the site's. */
export function placeOf(url: URL, origin: string): string {
  return (url.origin === origin ? '' : url.host) + routeOf(url);
}

export function patternOf(place: string, values: Values): string {
  const slugs = Object.values(values)
    .map(slugOf)
    .filter(({ length }) => length > 2);
  const general = (segment: string, at: number): string => {
    const [plain = ''] = segmentsOf(segment);
    const varies =
      isId(plain.replace(/\.[a-z]+$/, '')) || slugs.some((slug) => `-${slugOf(plain)}-`.includes(`-${slug}-`));
    return at > 0 && !segment.includes('{{') && varies ? ANY : segment;
  };
  return generalisedAddress(place, values).split('/').map(general).join('/');
}

export function isAt(pattern: string, values: Values, place: string): boolean {
  const [wanted = [], found = []] = [filledAddress(pattern, values), place].map((path) =>
    segmentsOf(path.toLowerCase()),
  );
  return wanted.length === found.length && wanted.every((segment, at) => segment === ANY || segment === found[at]);
}

/** A write with nothing of its values but those that name a record. */
export interface SeenWrite {
  method: string;
  place: string;
  operations: string;
  fields: { name: string; value: string }[];
}

export function seenOf(request: WireRequest, origin: string): SeenWrite {
  const { method, operations, fields } = callOf(request);
  const named = fields.filter(({ name, value }) => value.length <= 200 && NAMES_A_RECORD.test(leafOf(name)));
  return { method, place: placeOf(request.url, origin), operations: operations.join(','), fields: named };
}

export function sendingOf({ method, place, operations, fields }: SeenWrite, values: Values): Sending {
  const pinned = fields.flatMap(({ name, value }) => {
    const [parameter] = Object.entries(values).find(([, used]) => used === value) ?? [];
    return parameter ? [[name, `{{${parameter}}}`]] : [];
  });
  return {
    request: `${method} ${patternOf(place, values)} ${generalised(operations, values)}`.trim(),
    ...(pinned.length > 0 && { with: Object.fromEntries(pinned) }),
  };
}

export function isSentAs(
  { request, with: pinned = {} }: Sending,
  values: Values,
  wire: WireRequest,
  origin: string,
): boolean {
  const [, method, pattern = '', operations = ''] = /^(\S+) (\S+) ?(.*)$/.exec(request) ?? [];
  const seen = seenOf(wire, origin);
  const { fields } = callOf(wire);
  return (
    seen.method === method &&
    isAt(pattern, values, seen.place) &&
    seen.operations === filled(operations, values) &&
    Object.entries(pinned).every(([name, value]) =>
      fields.some((field) => field.name === name && field.value === filled(value, values)),
    )
  );
}

function slugOf(text: string): string {
  return (
    text
      .normalize('NFKD')
      .toLowerCase()
      .replace(/\p{M}/gu, '')
      .match(/[\p{L}\d]+/gu)
      ?.join('-') ?? ''
  );
}
