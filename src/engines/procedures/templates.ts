// The way from the values that were used to `{{name}}`, and back to those of another time.
import { KeyporterError } from '../../contract/errors.ts';

export type Values = Record<string, string>;

/** In an address, `{{+name}}` keeps the slashes of its value. */
const PLACEHOLDER = /\{\{(\+?)([a-z_][\w-]*)\}\}/gi;

export function placeholdersIn(text: string): string[] {
  return Array.from(text.matchAll(PLACEHOLDER), ([, , name]) => name as string);
}

export function filled(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (whole, _, name: string) =>
    Object.hasOwn(values, name) ? `${values[name]}` : whole,
  );
}

/** A value stays one segment or one query value, so no argument can lead to another page. */
export function filledAddress(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (whole, keepsSlashes: string, name: string, at: number) => {
    if (!Object.hasOwn(values, name)) return whole;
    const parts = keepsSlashes ? `${values[name]}`.split('/') : [`${values[name]}`];
    const isInPath = !/^[^#]*\?[^#]*$|#.*\?/s.test(template.slice(0, at));
    if (isInPath && parts.some((part) => /^\.{0,2}$/.test(part)))
      throw new KeyporterError(
        'invalid_request',
        `The argument ${name} is part of a path, and cannot be empty or dots.`,
      );
    return parts.map((part) => percentEncode(part)).join('/');
  });
}

/** Puts each value's name where the value stands as a whole word or more. */
export function generalised(text: string, values: Values, flags: '' | 'i' = ''): string {
  return replaced(
    text,
    Object.entries(values).map(([name, value]) => [`{{${name}}}`, value]),
    flags,
  );
}

/** Whether a text holds a value, but only as a part of longer words or numbers. */
export function isInsideWords(value: string, text: string): boolean {
  const [first = '', ...rest] = text.toLowerCase().split(value.toLowerCase());
  const isJoined = (after: string, at: number): boolean =>
    /[\p{L}\d]$/u.test(rest[at - 1] ?? first) || /^[\p{L}\d]/u.test(after);
  return rest.length > 0 && rest.every(isJoined);
}

export function generalisedAddress(address: string, values: Values): string {
  const spellings = Object.entries(values).flatMap(([name, value]): [string, string][] => [
    [`{{${name}}}`, percentEncode(value)],
    [`{{${name}}}`, new URLSearchParams({ v: value }).toString().slice(2)],
    [
      value.includes('/') ? `{{+${name}}}` : `{{${name}}}`,
      new URL(`http://x/${value.replace(/[?#]/g, encodeURIComponent)}`).pathname.slice(1),
    ],
  ]);
  // What follows a percent sign is no word of its own.
  return replaced(address, spellings, '', '(?<!%[\\dA-F]?)');
}

function replaced(text: string, spellings: [placeholder: string, value: string][], flags: string, lead = ''): string {
  const longestFirst = spellings.filter(([, value]) => value).toSorted(([, a], [, b]) => b.length - a.length);
  if (longestFirst.length === 0) return text;
  const escaped = longestFirst.map(([, value]) => `(${value.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')})`);
  // `12` is not in `12.50` or `3,12`.
  const words = new RegExp(
    `${lead}(?<![\\p{L}\\d]|\\d[.,])(?:${escaped.join('|')})(?![\\p{L}\\d]|[.,]\\d)`,
    `gu${flags}`,
  );
  return text.replace(words, (_, ...groups) => longestFirst[groups.findIndex(Boolean)]?.[0] as string);
}

/** `encodeURIComponent` throws on half of a surrogate pair. */
function percentEncode(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}
