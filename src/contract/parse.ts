import type { z } from 'zod';
import { KeyporterError } from './errors.ts';

const FAULTS_NAMED = 5;

/** Checks a caller's input. The error names each field at fault and never quotes a value, which may be a secret. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, FAULTS_NAMED)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message).slice(0, 300));
  throw new KeyporterError('invalid_request', `Check the ${what}. ${faults.join('; ')}.`);
}

/** The line, from 1, that a position lies in. */
export function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < position; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
