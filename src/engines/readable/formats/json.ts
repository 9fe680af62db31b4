import type { Redactor } from '../../../core/redact/redactor.ts';
import { codeBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import { checkNesting } from '../limits.ts';
import { maskValue } from './mask-value.ts';
import { branch, type NestedValue, nestedLines } from './nested-value.ts';

/** What some APIs put first, so that their JSON cannot be loaded as a script. */
const SCRIPT_GUARD = /^(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)/;
const GAP = /[\s,:]*/y;
const LITERAL = /[^\s,\]}]+/y;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Walks JSON that is known to be valid. It keeps what `JSON.parse` loses: digits, the order of keys, repeated keys. */
class JsonWalk {
  readonly #text: string;
  readonly #redactor: Redactor;
  /** Keys repeat in every record, so each is masked once. */
  readonly #labels = new Map<string, string>();
  #at = 0;

  constructor(text: string, redactor: Redactor) {
    this.#text = text;
    this.#redactor = redactor;
  }

  /** @param label the key as it is shown, or nothing for an element of an array */
  value(name: string, label: string, depth: number, isRecord: boolean): NestedValue {
    const first = this.#peek();
    if (first === '{' || first === '[') return this.#container(name, label, depth, isRecord);
    const value = first === '"' ? this.#string() : this.#take(LITERAL);
    const masked = maskValue(name, value, this.#redactor);
    return label + (first === '"' || masked !== value ? JSON.stringify(masked) : value);
  }

  #container(name: string, label: string, depth: number, isRecord: boolean): NestedValue {
    checkNesting(depth);
    const open = this.#text.charAt(this.#at++);
    const close = open === '{' ? '}' : ']';
    const parts: NestedValue[] = [];
    while (this.#peek() !== close) {
      const key = open === '{' ? this.#string() : undefined;
      parts.push(this.value(key ?? name, key === undefined ? '' : this.#label(key), depth + 1, key === undefined));
    }
    this.#at++;
    // An object of nothing but objects is a series of records, by id.
    if (parts.length > 2 && parts.every((part) => typeof part !== 'string' && part.close === '}')) {
      for (const part of parts) Object.assign(part, { isRecord: true });
    }
    return branch({ open: label + open, close, separator: ',', parts, isRecord });
  }

  #label(key: string): string {
    const label = this.#labels.get(key) ?? `${JSON.stringify(this.#redactor.text(key))}:`;
    this.#labels.set(key, label);
    return label;
  }

  #peek(): string {
    this.#take(GAP);
    return this.#text.charAt(this.#at);
  }

  #take(pattern: RegExp): string {
    const start = this.#at;
    pattern.lastIndex = start;
    pattern.test(this.#text);
    this.#at = pattern.lastIndex;
    return this.#text.slice(start, this.#at);
  }

  #string(): string {
    const text = this.#text;
    const start = this.#at;
    let end = start + 1;
    while (text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    this.#at = end + 1;
    const written = text.slice(start + 1, end);
    return written.includes('\\') ? JSON.parse(`"${written}"`) : written;
  }
}

/** JSON or JSON Lines with a record on each line. Nothing if the text is neither. */
export function jsonBlocks(written: string, redactor: Redactor): Block[] | undefined {
  const text = written.replace(SCRIPT_GUARD, '');
  const isWhole = isJson(text);
  const documents = isWhole ? [text] : text.split('\n').filter((line) => line.trim() !== '');
  if (!isWhole && !documents.every(isJson)) return undefined;
  const lines = documents.flatMap((json) => nestedLines(new JsonWalk(json, redactor).value('', '', 1, !isWhole)));
  // A secret that is itself JSON, as some cookies are, only shows in the whole.
  return [codeBlock(redactor.text(lines.join('\n')), 'json')];
}
