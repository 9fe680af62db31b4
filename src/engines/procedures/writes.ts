import type { Plan } from '../../contract/procedure.ts';

/** The requests by which a plan may change something. */
export function writesOf({ steps }: Plan): string[] {
  return [...new Set(steps.flatMap(({ sends = [] }) => sends.map(({ request }) => request)))];
}
