import { KeyporterError } from './errors.ts';

/** What else a login's form asks for, by label. `true` ticks a box. */
export type LoginFields = Record<string, string | true>;

export const FIELD_LIMITS = { count: 20, label: 200, value: 1000 } as const;

/** Sets the named fields, and removes those that are null. A label in another case or spacing names the same field. */
export function changeFields(stored: LoginFields = {}, change: Record<string, string | true | null> = {}): LoginFields {
  const all = [...Object.entries(stored), ...Object.entries(change)];
  const latest = new Map(all.map((field) => [labelKey(field[0]), field]));
  const fields = [...latest.values()].filter((field): field is [string, string | true] => field[1] !== null);
  if (fields.length <= FIELD_LIMITS.count) return Object.fromEntries(fields);
  throw new KeyporterError('invalid_request', `A login may have ${FIELD_LIMITS.count} fields. Remove some first.`);
}

export function labelKey(label: string): string {
  return label.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
}
