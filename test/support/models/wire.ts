import { createHmac } from 'node:crypto';
import type { SeenRequest } from '../http.ts';

export type ToolUse = { name: string; input?: unknown };

export interface Said {
  text?: string;
  calls?: ToolUse[];
  tokens?: number;
  /** `hang` leaves the connection open. `overloaded` is an error inside the stream. */
  cut?: 'length' | 'filter' | 'connection' | 'overloaded' | 'hang';
  /** The wire's own word for the end, in place of the usual one. */
  finish?: string;
  /** The pause before each event. */
  dripMs?: number;
}

export interface Options {
  /** Whose chat completions these are. By default a lenient server's. */
  service?: 'openai' | 'azure' | 'openrouter' | 'cerebras' | 'groq' | 'google';
  /** It reasons before each reply, and checks what comes back of that. */
  thinks?: boolean;
  /** It reports the tokens of the prompt, at four characters each, and caches. Otherwise a step is 100 tokens. */
  counts?: boolean;
  /** It reads no more tokens than this, and says nothing. For Ollama, the most that the model was trained for. */
  context?: number;
  /** An Ollama that knows neither `truncate` nor `shift`. */
  old?: boolean;
  /** Signatures are good only for the account that got them. */
  account?: string;
}

/** A piece of a prompt, with `marked` for a cache breakpoint. */
export type Block = { text: string; marked?: boolean };

/** A request, in the same shape for every wire format. */
export interface Read {
  model: string;
  system: string;
  /** The first message of the user. */
  task: string;
  tools: string[];
  /** The text of every tool result so far, oldest first. */
  results: string[];
  images: number;
  /** How many replies the model has given in this history. */
  step: number;
  /** How many of them came back with their reasoning. */
  thoughts: number;
  blocks: Block[];
  cachesAtMarks?: boolean;
  /** What a signature in the reply is bound to. */
  binding?: string;
  /** The most tokens that are read of it. */
  window?: number;
}

export interface Usage {
  input: number;
  cached: number;
  written: number;
  output: number;
}

export interface WireFormat {
  contentType: string;
  /** Throws a `Refusal` where the real service refuses. */
  read(request: SeenRequest, options: Options): Read;
  /** The last two events end the reply. */
  events(said: Said, usage: Usage, read: Read, options: Options): Iterable<string>;
  overloaded: string;
  errorBody(status: number, type: string, message: string): unknown;
}

export class Refusal extends Error {
  readonly status: number;
  readonly body: unknown;

  constructor(status: number, body: unknown) {
    super(JSON.stringify(body));
    this.status = status;
    this.body = body;
  }
}

/** A request's JSON, which a stand-in checks for itself. */
// biome-ignore lint/suspicious/noExplicitAny: five wire formats are not worth typing for a test
export type Json = any;

export const THOUGHT = 'Let me think this over privately.';

let ids = 0;
export const newId = (prefix: string) => `${prefix}${++ids}`;
export const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
export const argumentsOf = ({ input = {} }: ToolUse) => (typeof input === 'string' ? input : JSON.stringify(input));
export const data = (event: object) => `data: ${JSON.stringify(event)}\n\n`;
export const named = (type: string, event: object) => `event: ${type}\n${data({ type, ...event })}`;
export const listOf = (content: Json): Json[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
export const textOf = (content: Json): string =>
  listOf(content)
    .map(({ text }) => text ?? '')
    .join('');
export const tokensIn = (blocks: Block[]) => blocks.reduce((sum, { text }) => sum + Math.ceil(text.length / 4), 0);

export const sign = ({ account = 'first' }: Options, ...what: unknown[]) =>
  createHmac('sha256', account).update(JSON.stringify(what)).digest('base64');

/** A breakpoint is no part of what is cached, and a picture costs about 1,500 tokens whatever its bytes. */
export function blockOf(value: Json): Block {
  let marked = false;
  const text = JSON.stringify(value, (key, inner) => {
    marked ||= key === 'cache_control';
    if (key === 'cache_control') return undefined;
    const isPicture = typeof inner === 'string' && /^(?:data:image|\/9j\/|iVBOR)/.test(inner);
    return isPicture ? inner.slice(-6000).padEnd(6000) : inner;
  });
  return { text, marked };
}
