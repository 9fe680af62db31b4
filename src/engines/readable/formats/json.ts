import { codeBlock } from '../blocks.ts';
import type { Content, ReadInput } from '../document.ts';
import { checkNesting } from '../limits.ts';
import { nextInJson } from './json-paging.ts';
import { tryJson } from './json-value.ts';
import { maskValue, type Source } from './mask-value.ts';
import { branch, type NestedValue, nestedLines } from './nested-value.ts';

/** What some APIs put first, so that their JSON cannot be loaded as a script. */
const SCRIPT_GUARD = /^(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)/;
const GAP = /[\s,:]*/y;
const LITERAL = /[^\s,\]}]+/y;

/** Walks JSON that is known to be valid. It keeps what `JSON.parse` loses: digits, the order of keys, repeated keys. */
function walkJson(text: string, source: Source, isOneOfMany: boolean): NestedValue {
  /** Keys repeat in every record, so each is masked once. */
  const labels = new Map<string, string>();
  let at = 0;

  /** @param label the key as it is shown, or nothing for an element of an array */
  function readValue(name: string, label: string, depth: number, isRecord: boolean): NestedValue {
    const first = peek();
    if (first === '{' || first === '[') return readContainer(name, label, depth, isRecord);
    const value = first === '"' ? readString() : take(LITERAL);
    const masked = maskValue(name, value, source);
    return label + (first === '"' || masked !== value ? JSON.stringify(masked) : value);
  }

  function readContainer(name: string, label: string, depth: number, isRecord: boolean): NestedValue {
    checkNesting(depth);
    const open = text.charAt(at++);
    const close = open === '{' ? '}' : ']';
    const parts: NestedValue[] = [];
    while (peek() !== close) {
      const key = open === '{' ? readString() : undefined;
      parts.push(readValue(key ?? name, key === undefined ? '' : labelOf(key), depth + 1, key === undefined));
    }
    at++;
    // An object of nothing but objects is a series of records, by id.
    if (parts.length > 2 && parts.every((part) => typeof part !== 'string' && part.close === '}')) {
      for (const part of parts) Object.assign(part, { isRecord: true });
    }
    return branch({ open: label + open, close, separator: ',', parts, isRecord });
  }

  function labelOf(key: string): string {
    const label = labels.get(key) ?? `${JSON.stringify(source.redactor.text(key))}:`;
    labels.set(key, label);
    return label;
  }

  function peek(): string {
    take(GAP);
    return text.charAt(at);
  }

  function take(pattern: RegExp): string {
    const start = at;
    pattern.lastIndex = start;
    pattern.test(text);
    at = pattern.lastIndex;
    return text.slice(start, at);
  }

  function readString(): string {
    const start = at;
    let end = start + 1;
    while (text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    at = end + 1;
    const written = text.slice(start + 1, end);
    return written.includes('\\') ? JSON.parse(`"${written}"`) : written;
  }

  return readValue('', '', 1, isOneOfMany);
}

/** JSON or JSON Lines with a record on each line. Nothing if the text is neither. */
export function readJson(written: string, source: ReadInput): Content | undefined {
  const text = written.replace(SCRIPT_GUARD, '');
  const whole = tryJson(text);
  const isWhole = whole !== undefined;
  const documents = isWhole ? [text] : text.split('\n').filter((line) => line.trim() !== '');
  if (!isWhole && documents.some((line) => tryJson(line) === undefined)) return undefined;
  const lines = documents.flatMap((json) => nestedLines(walkJson(json, source, !isWhole)));
  const next = nextInJson(whole, source);
  // A secret that is itself JSON, as some cookies are, only shows in the whole.
  return { blocks: [codeBlock(source.redactor.text(lines.join('\n')), 'json')], next };
}
