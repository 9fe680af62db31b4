import type { ToolListing } from '../contract/api/tools.ts';
import { type History, type ReplyPart, type ToolUse, toMessages } from './history.ts';
import type { Message, Model, ModelRequest, StreamPart } from './model.ts';

export type OfferedTool = Pick<ToolListing, 'name' | 'description' | 'inputSchema'>;

export interface Question {
  system: string;
  history: History;
  tools: OfferedTool[];
  signal: AbortSignal;
  /** Gets the reply's text as it grows. It starts again from nothing if the request is retried. */
  onText?: ((textSoFar: string) => void) | undefined;
}

export interface Reply {
  text: string;
  /** An `input` that was not JSON is undefined. */
  calls: ToolUse[];
  /** The reply as it goes into the history. */
  parts: ReplyPart[];
  tokens: number;
  /** Why the provider ended it before the model was done. */
  cut: 'length' | 'content-filter' | undefined;
}

const CHARACTERS_PER_TOKEN = 4;
/** The next step then pays a fraction for all that it shares with this one. */
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/**
 * One request, through the AI SDK's model interface. `streamText` is not used: it validates the whole history anew at
 * every step, which took longer than all else in a step together.
 */
export async function ask(model: Model, question: Question): Promise<Reply> {
  const request = requestOf(question);
  const { stream } = await model.language.doStream(request);
  let text = '';
  let reasoning = '';
  let finish: Extract<StreamPart, { type: 'finish' }> | undefined;
  const calls: ToolUse[] = [];
  for await (const part of stream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'finish') finish = part;
    if (part.type === 'tool-call') calls.push(toToolUse(part));
    if (part.type === 'reasoning-delta') reasoning += part.delta;
    if (part.type === 'text-delta') {
      text += part.delta;
      question.onText?.(text);
    }
  }
  if (!finish?.finishReason.raw) throw new Error('The reply broke off');
  const parts = partsOf(reasoning, text.trim(), calls);
  const { inputTokens, outputTokens } = finish.usage;
  const tokens = (inputTokens.total ?? 0) + (outputTokens.total ?? 0) || estimateTokens([request, parts]);
  const { unified } = finish.finishReason;
  const cut = unified === 'length' || unified === 'content-filter' ? unified : undefined;
  return { text: text.trim(), calls, parts, tokens, cut };
}

export function isObject(input: unknown): input is Record<string, unknown> {
  return typeof input === 'object' && input !== null && !Array.isArray(input);
}

function requestOf({ system, history, tools, signal }: Question): ModelRequest {
  const messages: Message[] = [{ role: 'system', content: system }, ...toMessages(history)];
  return {
    prompt: messages.map((message, index) =>
      index === 0 || index === messages.length - 1 ? { ...message, providerOptions: CACHED } : message,
    ),
    tools: tools.map(({ name, description, inputSchema }) => ({ type: 'function', name, description, inputSchema })),
    abortSignal: signal,
  };
}

function toToolUse(part: Extract<StreamPart, { type: 'tool-call' }>): ToolUse {
  const { type, toolCallId, toolName, providerMetadata: providerOptions } = part;
  try {
    return { type, toolCallId, toolName, providerOptions, input: JSON.parse(part.input.trim() || '{}') };
  } catch {
    return { type, toolCallId, toolName, providerOptions, input: undefined };
  }
}

/** Providers refuse a history with an empty reply, or with arguments that are not an object. */
function partsOf(reasoning: string, text: string, calls: ToolUse[]): ReplyPart[] {
  const said = text || (calls.length === 0 ? '(nothing)' : '');
  return [
    ...(reasoning ? [{ type: 'reasoning' as const, text: reasoning }] : []),
    ...(said ? [{ type: 'text' as const, text: said }] : []),
    ...calls.map((call) => (isObject(call.input) ? call : { ...call, input: {} })),
  ];
}

/** Some local servers report no usage, and the limit on tokens must hold all the same. Pictures are not counted. */
function estimateTokens(exchanged: unknown): number {
  const text = JSON.stringify(exchanged, (_key, value) => (value?.type === 'file' ? undefined : value));
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
