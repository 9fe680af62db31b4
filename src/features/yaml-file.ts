import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  parseAllDocuments,
  visit,
} from 'yaml';
import { z } from 'zod';
import { type ErrorCode, KeyporterError } from '../contract/errors.ts';
import { lineAt } from '../contract/parse.ts';

/** Names the line of a key, for an error. */
export type Locate = (path: PropertyKey[]) => string;

/** A kind of YAML file that people write. */
export interface YamlKind<Schema extends z.ZodType> {
  schema: Schema;
  code: ErrorCode;
  /** What one file holds. */
  noun: string;
  /** The keys that it cannot do without, in words. */
  needs: string;
  /** The keys whose text may well hold a `#`, alone or after the key around them, as in `target.name`. */
  prose: string[];
}

/** Becomes an error with its file's code. */
class FileFault extends Error {}

const MOST_BYTES = 1024 * 1024;
const FAULTS_NAMED = 5;
/** What saving and pasting do to a file, and YAML's own errors would not name. */
const MISHAPS: [RegExp, string][] = [
  [/\uFFFD/, 'this is not UTF-8 text. Save the file as UTF-8.'],
  [/^```/m, 'this is the fence of a Markdown code block. Delete it.'],
  [/^(\w+:)?\u00A0/m, 'it has a no-break space, as pasted text often does. Type an ordinary one.'],
];
const TRUTHS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));
const SHAPES: Record<string, string> = {
  string: 'text, in quotes if it starts with { or [',
  boolean: 'true or false',
  array: 'a list, such as [a, b]',
  object: 'a set of `key: value` lines',
};

/**
 * Reads a YAML file. Every error names its line.
 *
 * @returns Its content, and the means to name the line of a fault that is found later.
 */
export function parseYamlFile<Schema extends z.ZodType>(
  bytes: Uint8Array,
  kind: YamlKind<Schema>,
): { input: z.output<Schema>; locate: Locate } {
  try {
    if (bytes.length > MOST_BYTES) throw invalid('The file is over 1 MB. Shorten it.');
    const lines = new LineCounter();
    const lineOf = (offset: number): string => `Line ${lines.linePos(offset).line}`;
    const document = parseOneDocument(textOf(bytes), lines, lineOf, kind);
    const locate: Locate = (path) => {
      const keys = path.filter((key) => typeof key === 'string').join('.');
      return [lineOf(offsetOf(document, path)), keys].filter(Boolean).join(', ');
    };
    ensureNothingLost(document, lineOf, kind.prose);
    const result = kind.schema.safeParse(typed(kind.schema, document.toJS()), { reportInput: true });
    if (result.success) return { input: result.data, locate };
    const faults = result.error.issues.flatMap((issue) => describe(kind.schema, issue, locate));
    throw invalid([...new Set(faults)].slice(0, FAULTS_NAMED).join('\n'));
  } catch (error) {
    throw error instanceof FileFault ? new KeyporterError(kind.code, error.message) : error;
  }
}

function textOf(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, 'utf-8').replace(/\r+\n?/g, '\n');
  for (const [pattern, fault] of MISHAPS) {
    const at = text.search(pattern);
    if (at >= 0) throw invalid(`Line ${lineAt(text, at)}: ${fault}`);
  }
  return text;
}

/** Every value is read as text, so that a site named `007` or `no` keeps its name. */
function parseOneDocument(
  text: string,
  lineCounter: LineCounter,
  lineOf: (offset: number) => string,
  { noun, needs }: YamlKind<z.ZodType>,
): Document {
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    customTags: ['null'],
    lineCounter,
    logLevel: 'error',
    prettyErrors: false,
  });
  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault) {
    const advice =
      'Indent with spaces, and put text that holds a colon or starts with a symbol in quotes or after `|`.';
    throw invalid(`${lineOf(fault.pos[0])}: ${fault.message.slice(0, 200)}. ${advice}`);
  }
  const [first, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (!first) throw invalid(`Line 1: the file is empty. It needs at least ${needs}.`);
  if (second)
    throw invalid(`${lineOf(second.range[0])}: a second ${noun} starts here. Give each ${noun} its own file.`);
  return first;
}

/** YAML takes `*` and ` #` in unquoted text for syntax, which would cut it short without a word. */
function ensureNothingLost(document: Document, lineOf: (offset: number) => string, prose: string[]): void {
  visit(document, {
    Alias(_key, { range }) {
      throw invalid(`${lineOf(range?.[0] ?? 0)}: a value starts with *. Put it in quotes.`);
    },
    Pair(_key, { key, value }, path) {
      if (!isScalar(key) || !isScalar(value) || value.type !== 'PLAIN' || !value.comment) return;
      if (!prose.includes(`${key}`) && !prose.includes(`${path.findLast(isPair)?.key}.${key}`)) return;
      const place = `${lineOf(key.range?.[0] ?? 0)}, ${key.value}`;
      throw invalid(`${place}: all after # would be lost as a comment. Put the text in quotes.`);
    },
  });
}

/** Text becomes a number or a truth value where the schema wants one, and a key with nothing after it counts as left out. */
function typed(wrapped: z.core.$ZodType | undefined, value: unknown): unknown {
  const schema = unwrapped(wrapped);
  if (schema instanceof z.ZodNumber) return wholeNumber(value);
  if (schema instanceof z.ZodBoolean) return TRUTHS.get(`${value}`.toLowerCase()) ?? value;
  if (Array.isArray(value)) return value.map((item) => typed(partOf(schema, 0), item));
  if (!(schema instanceof z.ZodObject) || typeof value !== 'object' || value === null) return value;
  const given = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(given.map(([key, part]) => [key, typed(partOf(schema, key), part)]));
}

function unwrapped(schema: z.core.$ZodType | undefined): z.core.$ZodType | undefined {
  const isWrapper = [z.ZodOptional, z.ZodNullable, z.ZodDefault, z.ZodPrefault].some((kind) => schema instanceof kind);
  return isWrapper ? unwrapped((schema as z.ZodOptional).unwrap()) : schema;
}

function partOf(wrapped: z.core.$ZodType | undefined, key: PropertyKey): z.core.$ZodType | undefined {
  const schema = unwrapped(wrapped);
  if (schema instanceof z.ZodArray) return schema.element;
  return schema instanceof z.ZodObject && Object.hasOwn(schema.shape, key) ? schema.shape[key as string] : undefined;
}

/** `200000`, `200_000` or `200,000`. Anything else, such as `1.500`, is left for the schema to refuse. */
function wholeNumber(text: unknown): unknown {
  return typeof text === 'string' && /^(\d+|\d{1,3}([_,]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, '')) : text;
}

/** Where the key or list entry at this path starts, or else the nearest thing around it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const key = path.at(-1);
  const node = isMap(parent)
    ? parent.items.find((pair) => isScalar(pair.key) && pair.key.value === key)?.key
    : isCollection(parent) && parent.get(key, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

function describe(schema: z.ZodType, issue: z.core.$ZodIssue, locate: Locate): string[] {
  if (issue.code === 'unrecognized_keys') {
    const around = unwrapped(issue.path.reduce<z.core.$ZodType | undefined>(partOf, schema));
    const known = Object.keys(around instanceof z.ZodObject ? around.shape : {}).join(', ');
    return issue.keys.map((key) => `${locate([...issue.path, key]).slice(0, 100)}: no such key. Use ${known}.`);
  }
  const shape = issue.code === 'invalid_type' && SHAPES[issue.expected];
  const fault = issue.input === undefined ? 'this key is missing. Add it' : shape ? `must be ${shape}` : issue.message;
  return [`${locate(issue.path)}: ${fault}.`];
}

function invalid(detail: string): FileFault {
  return new FileFault(detail);
}
