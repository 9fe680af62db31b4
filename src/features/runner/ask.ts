import type { ModelMessage, ToolCallPart } from 'ai';
import type { ToolListing } from '../../contract/api/tools.ts';
import { type History, type ReplyPart, toMessages } from './history.ts';
import type { Model } from './model.ts';

export type OfferedTool = Pick<ToolListing, 'name' | 'description' | 'inputSchema'>;

export interface Question {
  system: string;
  history: History;
  tools: OfferedTool[];
  signal: AbortSignal;
  /** Gets the reply's text as it grows. It starts again from nothing if the request is retried. */
  onText?: ((textSoFar: string) => void) | undefined;
}

export interface ModelStep {
  text: string;
  /** An `input` that is a string was not JSON. */
  calls: ToolCallPart[];
  /** The reply as it goes into the history. */
  parts: ReplyPart[];
  tokens: number;
  /** Why the provider ended it before the model was done. */
  cut: 'length' | 'content-filter' | undefined;
}

const CHARACTERS_PER_TOKEN = 4;
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** One step of the model. Its tool calls are returned, not made. */
export async function ask(model: Model, { system, history, tools, signal, onText }: Question): Promise<ModelStep> {
  const { streamText, jsonSchema } = model.sdk;
  const messages = withCachePoint(toMessages(history));
  const { fullStream } = streamText({
    model: model.language,
    system: { role: 'system', content: system, providerOptions: CACHED },
    // The SDK validates what it is given here, which for a long history costs more than the rest of the step.
    prompt: '(replaced)',
    prepareStep: () => ({ messages }),
    tools: Object.fromEntries(
      tools.map(({ name, description, inputSchema }) => [name, { description, inputSchema: jsonSchema(inputSchema) }]),
    ),
    // Its own retries miss a reply that breaks off, and ignore a Retry-After of a minute or more.
    maxRetries: 0,
    abortSignal: signal,
    onError: () => undefined,
  });
  let text = '';
  let reasoning = '';
  const calls: ToolCallPart[] = [];
  for await (const part of fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'reasoning-delta') reasoning += part.text;
    if (part.type === 'text-delta') {
      text += part.text;
      onText?.(text);
    }
    if (part.type === 'tool-call') {
      const { type, toolCallId, toolName, input, providerMetadata: providerOptions } = part;
      calls.push({ type, toolCallId, toolName, input, providerOptions });
    }
    if (part.type === 'finish' && part.rawFinishReason) {
      const parts = partsOf(reasoning, text, calls);
      const { inputTokens = 0, outputTokens = 0 } = part.totalUsage;
      const tokens = inputTokens + outputTokens || estimate([system, tools, messages, parts]);
      const { finishReason } = part;
      const cut = finishReason === 'length' || finishReason === 'content-filter' ? finishReason : undefined;
      return { text: text.trim(), calls, parts, tokens, cut };
    }
  }
  throw new Error('The reply broke off');
}

/** The next step then pays a fraction for all that it shares with this one. */
function withCachePoint(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message, index) =>
    index < messages.length - 1 ? message : { ...message, providerOptions: CACHED },
  );
}

/** Providers refuse a history with an empty reply, or with arguments that are not an object. */
function partsOf(reasoning: string, text: string, calls: ToolCallPart[]): ReplyPart[] {
  const said = text.trim() || (calls.length === 0 ? '(nothing)' : '');
  return [
    ...(reasoning ? [{ type: 'reasoning' as const, text: reasoning }] : []),
    ...(said ? [{ type: 'text' as const, text: said }] : []),
    ...calls.map((call) => (isObject(call.input) ? call : { ...call, input: {} })),
  ];
}

export function isObject(input: unknown): input is Record<string, unknown> {
  return typeof input === 'object' && input !== null && !Array.isArray(input);
}

/** Some local servers report no usage, and the limit on tokens must hold all the same. */
function estimate(sent: unknown): number {
  const text = JSON.stringify(sent, (key, value) => (key === 'image' ? undefined : value));
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
