import { z } from 'zod';
import { parseInput } from '../contract/parse.ts';
import { type Action, stepSchema } from '../contract/steps.ts';

/** Every tool also takes this from outside: a label that keeps one caller's parallel tasks apart. */
export const runInput = { run: z.string().min(1).max(100).optional() };

/** An optional text whose emptiness means something, such as the content of an empty file. */
export const textOrEmpty = z.string().optional();

/** The steps that empty something with `text: ""`: a field, a passage or a choice. */
const CLEARING = new Set<unknown>(['type', 'replace', 'select'] satisfies Action[]);

const RunLabel = z.object(runInput);

/** Checks a tool's arguments. Models fill in every argument, so an optional one that is blank counts as left out. */
export function parseArguments<Input extends z.ZodObject>(
  schema: Input,
  input: unknown,
  what: string,
): z.output<Input> {
  return parseInput(schema, withoutBlanks(schema, input ?? {}), what);
}

export function runLabelIn(input: unknown): string | null {
  return parseArguments(RunLabel, input, 'arguments').run ?? null;
}

export function withoutBlanks(schema: z.core.$ZodType, input: unknown): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return withoutBlanks(schema.unwrap(), input);
  if (Array.isArray(input))
    return schema instanceof z.ZodArray ? input.map((item) => withoutBlanks(schema.element, item)) : input;
  if (!(schema instanceof z.ZodObject) || typeof input !== 'object' || input === null) return input;
  const given = input as Record<string, unknown>;
  const clearing = schema === stepSchema && CLEARING.has(given.action) ? stepSchema.shape.text : undefined;
  const kept = Object.entries<z.ZodType>(schema.shape).filter(([name, field]) => {
    const value = given[name];
    if (value === '' && (field === textOrEmpty || field === clearing)) return true;
    return value !== undefined && value !== null && !(isBlank(field, value) && field.safeParse(undefined).success);
  });
  return Object.fromEntries(kept.map(([name, field]) => [name, withoutBlanks(field, given[name])]));
}

/** Zero is a blank only where it is no possible value. */
function isBlank(field: z.ZodType, value: unknown): boolean {
  return value === '' || (Array.isArray(value) && value.length === 0) || (value === 0 && !field.safeParse(0).success);
}
