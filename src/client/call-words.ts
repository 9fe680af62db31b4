import type { RunInput } from '../contract/api/runs.ts';

/** What a run without a model does. Nothing for any other run. */
export function callInWords({ read, procedure, changes }: RunInput): string | undefined {
  const values = Object.entries(procedure?.arguments ?? {}).map(([name, value]) => `${name}=${value}`);
  const what = read
    ? `Read ${read.urls.join(' ')}${read.sql ? `, and ask: ${read.sql}` : ''}`
    : procedure && `Run ${procedure.name}(${values.join(', ')})`;
  return what && (changes ? `${what}. Only what has changed.` : what);
}
