import type { z } from 'zod';
import { type Fault, KeyporterError } from './errors.ts';

const FAULTS_NAMED = 5;
const FAULT_LENGTH = 300;

const FORMATS: Record<string, string> = {
  url: 'a whole web address, such as https://example.com',
  email: 'an e-mail address, such as name@example.com',
  datetime: 'a date and a time',
};
const UNITS: Record<string, string> = { string: 'characters', array: 'entries' };

/** Checks a caller's input. The error names each field at fault and never quotes a value, which may be a secret. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const named = result.error.issues
    .slice(0, FAULTS_NAMED)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message).slice(0, FAULT_LENGTH));
  const faults = faultsOf(schema, input);
  throw new KeyporterError('invalid_request', `Check the ${what}. ${named.join('; ')}.`, { faults });
}

/** The same faults for a person at a form. A schema's own words come before those of `ruleInWords`. */
function faultsOf(schema: z.ZodType, input: unknown): Fault[] {
  const issues = schema.safeParse(input, { error: ruleInWords }).error?.issues ?? [];
  return issues.slice(0, FAULTS_NAMED).map((issue) => ({
    path: issue.path.map((key) => (typeof key === 'number' ? key : String(key).slice(0, FAULT_LENGTH))),
    says: ((issue.code === 'invalid_key' && issue.issues[0]) || issue).message,
  }));
}

function ruleInWords(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'too_small':
      if (issue.origin in UNITS && issue.minimum === 1) return 'must not be empty';
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'invalid_format':
      return issue.format in FORMATS ? `must be ${FORMATS[issue.format]}` : 'is not written as it must be';
    case 'invalid_value':
      return `must be one of: ${issue.values.join(', ')}`;
    case 'invalid_type':
      if (issue.input === undefined) return 'must be given';
      return { int: 'must be a whole number', number: 'must be a number' }[issue.expected as string] ?? 'is not valid';
    default:
      return 'is not valid';
  }
}

function bound(origin: string, side: string, limit: number | bigint): string {
  const amount = `${side} ${limit.toLocaleString('en')}`;
  return origin in UNITS ? `must have ${amount} ${UNITS[origin]}` : `must be ${amount}`;
}

/** The line, from 1, that a position lies in. */
export function lineAt(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < position; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
