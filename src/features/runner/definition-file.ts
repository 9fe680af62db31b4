import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Document, isCollection, isMap, isNode, isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import type { z } from 'zod';
import { DefinitionInput, RunLimits } from '../../contract/api/definitions.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { lineAt } from '../../contract/parse.ts';
import { isObject } from './ask.ts';
import type { Locate } from './define.ts';

const MOST_BYTES = 1024 * 1024;
const FAULTS_NAMED = 5;
/** What saving and pasting do to a file, and YAML's own errors would not name. */
const MISHAPS: [RegExp, string][] = [
  [/\uFFFD/, 'this is not UTF-8 text. Save the file as UTF-8.'],
  [/^```/m, 'this is the fence of a Markdown code block. Delete it.'],
  [/^(\w+:)?\u00A0/m, 'it has a no-break space, as pasted text often does. Type an ordinary one.'],
];
const SHAPES: Record<string, string> = {
  string: 'text',
  array: 'a list, such as [a, b]',
  object: 'a set of `key: value` lines',
};

/**
 * Reads an agent's YAML file. Every error names its line.
 *
 * @returns The definition, and the means to name the line of a fault that is found later.
 */
export function parseDefinitionFile(bytes: Uint8Array): { input: DefinitionInput; locate: Locate } {
  if (bytes.length > MOST_BYTES) throw invalid('The file is over 1 MB. Shorten the instructions.');
  const lines = new LineCounter();
  const lineOf = (offset: number): string => `Line ${lines.linePos(offset).line}`;
  const document = parseOneDocument(textOf(bytes), lines, lineOf);
  const locate: Locate = (path) => {
    const keys = path.filter((key) => typeof key === 'string').join('.');
    return [lineOf(offsetOf(document, path)), keys].filter(Boolean).join(', ');
  };
  ensureNothingLost(document, lineOf, locate);
  const result = DefinitionInput.safeParse(contentOf(document), { reportInput: true });
  if (result.success) return { input: result.data, locate };
  const faults = result.error.issues.flatMap((issue) => describe(issue, locate));
  throw invalid([...new Set(faults)].slice(0, FAULTS_NAMED).join('\n'));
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
function parseOneDocument(text: string, lineCounter: LineCounter, lineOf: (offset: number) => string): Document {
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
  if (!first) throw invalid('Line 1: the file is empty. It needs at least `name:` and `instructions:`.');
  if (second) throw invalid(`${lineOf(second.range[0])}: a second agent starts here. Give each agent its own file.`);
  return first;
}

/** YAML takes `*` and ` #` in unquoted text for syntax, which would cut instructions short without a word. */
function ensureNothingLost(document: Document, lineOf: (offset: number) => string, locate: Locate): void {
  visit(document, {
    Alias(_key, { range }) {
      throw invalid(`${lineOf(range?.[0] ?? 0)}: a value starts with *. Put it in quotes.`);
    },
  });
  const instructions = document.get('instructions', true);
  if (isScalar(instructions) && instructions.type === 'PLAIN' && instructions.comment) {
    throw invalid(`${locate(['instructions'])}: all after # would be lost as a comment. Put the text in quotes.`);
  }
}

/** A key with nothing after it counts as left out, and the limits become numbers. */
function contentOf(document: Document): unknown {
  const value: unknown = document.toJS();
  if (!isObject(value)) return value;
  const given = withoutEmpty(value);
  if (!isObject(given.limits)) return given;
  const limits = Object.entries(withoutEmpty(given.limits)).map(([key, text]) => [key, wholeNumber(text)]);
  return { ...given, limits: Object.fromEntries(limits) };
}

function withoutEmpty(values: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));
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

function describe(issue: z.core.$ZodIssue, locate: Locate): string[] {
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.path.length > 0 ? RunLimits : DefinitionInput).shape).join(', ');
    return issue.keys.map((key) => `${locate([...issue.path, key]).slice(0, 100)}: no such key. Use ${known}.`);
  }
  const shape = issue.code === 'invalid_type' && SHAPES[issue.expected];
  const fault = issue.input === undefined ? 'this key is missing. Add it' : shape ? `must be ${shape}` : issue.message;
  return [`${locate(issue.path)}: ${fault}.`];
}

function invalid(detail: string): KeyporterError {
  return new KeyporterError('invalid_definition', detail);
}
