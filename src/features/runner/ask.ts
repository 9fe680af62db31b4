import type { ContentPart, JSONValue, StepResult, ToolCallPart, ToolSet } from 'ai';
import type { ToolListing } from '../../contract/api/tools.ts';
import { isObject } from '../../engines/readable/formats/json-value.ts';
import type { History, Origin, ReplyPart } from './history.ts';
import { Exchange } from './providers/exchange.ts';
import { Failure, failureOf } from './providers/failure.ts';
import type { Model } from './providers/model.ts';
import { speakerFor } from './providers/speaker.ts';
import { ensureAllWasRead, textsOf } from './providers/truncation.ts';
import { CACHE_POINT, replay } from './replay.ts';

export type OfferedTool = Pick<ToolListing, 'name' | 'description' | 'inputSchema'>;

export interface Question {
  system: string;
  history: History;
  tools: OfferedTool[];
  signal: AbortSignal;
  /** Gets the reply's text as it grows. It starts again from nothing if the request is retried. */
  onText?: ((textSoFar: string) => void) | undefined;
  /** Is called for each piece of the reply, reasoning included. */
  onProgress?: (() => void) | undefined;
}

export interface ModelStep {
  text: string;
  /** An `input` that is a string was not JSON. */
  calls: ToolCallPart[];
  /** The reply as it goes into the history. */
  parts: ReplyPart[];
  origin: Origin;
  tokens: number;
  /** Those of `tokens` that the provider read from its cache. */
  cachedTokens: number;
  /** Why the provider ended it before the model was done. */
  cut: 'length' | 'content-filter' | undefined;
}

const CHARACTERS_PER_TOKEN = 4;

/** One request to the model. Its tool calls are returned, not made. What the provider does wrong is a `Failure`. */
export async function ask(model: Model, question: Question): Promise<ModelStep> {
  const exchange = new Exchange(model);
  try {
    const step = await stream(model, question, exchange);
    if (step) return step;
    throw failureOf(exchange);
  } catch (error) {
    // Before anything was sent, the fault is the gateway's own.
    throw error instanceof Failure || !(exchange.reply || exchange.networkError) ? error : failureOf(exchange);
  } finally {
    exchange.close();
  }
}

async function stream(model: Model, question: Question, exchange: Exchange): Promise<ModelStep | undefined> {
  const { system, history, tools } = question;
  const [dialect] = model.dialects;
  const { sdk, language } = await speakerFor(model, exchange.fetch);
  const frame = JSON.stringify([system, tools]);
  const { messages, origin } = replay(history, model, frame);
  const isResponses = dialect === 'openai-responses' || dialect === 'azure';
  // Unless told otherwise, Responses makes the model fill in every optional argument.
  const strict = isResponses ? false : undefined;
  let finished: StepResult<ToolSet> | undefined;
  const { fullStream } = sdk.streamText({
    model: language,
    system: { role: 'system', content: system, providerOptions: CACHE_POINT },
    // The SDK validates what it is given here, which for a long history costs more than the rest of the step.
    prompt: '(replaced)',
    prepareStep: () => ({ messages }),
    tools: Object.fromEntries<ToolSet[string]>(
      tools.map(({ name, description, inputSchema }) => [
        name,
        { description, inputSchema: sdk.jsonSchema(inputSchema), strict },
      ]),
    ),
    providerOptions: isResponses ? { [dialect === 'azure' ? 'azure' : 'openai']: responsesOptions(model) } : undefined,
    // Its own retries miss a reply that breaks off, and ignore a Retry-After of a minute or more.
    maxRetries: 0,
    abortSignal: AbortSignal.any([question.signal, exchange.signal]),
    onStepFinish: (step) => {
      finished = step;
    },
    onError: () => undefined,
  });
  let text = '';
  for await (const part of fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type.endsWith('-delta')) question.onProgress?.();
    if (part.type === 'text-delta') {
      text += part.text;
      question.onText?.(text);
    }
  }
  // Only Responses ends well without a reason. Some packages make one up for a reply that broke off.
  const end = finished && (finished.rawFinishReason || isResponses) ? endOf(finished) : undefined;
  if (!finished || !end) return undefined;
  const { content, usage } = finished;
  const { inputTokens: read = 0, outputTokens = 0, inputTokenDetails } = usage;
  const turns = messages.filter(({ role }) => role === 'user').length;
  ensureAllWasRead(model, { frame, texts: [system, ...textsOf(messages)], turns, read });
  const given = content.flatMap(toPart);
  const calls = given.filter((part) => part.type === 'tool-call');
  const parts = fitToReplay(given);
  const tokens = read + outputTokens || estimate([frame, messages, parts]);
  const cachedTokens = inputTokenDetails.cacheReadTokens ?? 0;
  return { text: text.trim(), calls, parts, origin, tokens, cachedTokens, cut: end === 'whole' ? undefined : end };
}

/** Nothing is stored at the provider, so the reasoning travels, encrypted. An Azure deployment's name tells no model. */
function responsesOptions({ name, takesReasoning }: Model): Record<string, JSONValue> {
  const mayReason = takesReasoning && !/gpt-[34]/.test(name);
  return { store: false, ...(mayReason && { include: ['reasoning.encrypted_content'] }) };
}

/** Servers have words of their own for the end of a reply. One that is not known to be good is not taken as good. */
function endOf({ finishReason, rawFinishReason: word = '' }: StepResult<ToolSet>): ModelStep['cut'] | 'whole' {
  if (finishReason === 'length' || /length|max_tokens|context/i.test(word)) return 'length';
  if (finishReason === 'content-filter' || /filter|safety|sensitive|refusal|guardrail/i.test(word))
    return 'content-filter';
  const isGood = word ? /^(?:stop|eos|end|complete|finish|tool.(?:call|use)|function.call)/i.test(word) : undefined;
  return (isGood ?? (finishReason === 'stop' || finishReason === 'tool-calls')) ? 'whole' : undefined;
}

/** Each part keeps its place and what its provider attached to it. */
function toPart(part: ContentPart<ToolSet>): ReplyPart[] {
  if (part.type === 'text' || part.type === 'reasoning')
    return [{ type: part.type, text: part.text, providerOptions: part.providerMetadata }];
  if (part.type !== 'tool-call') return [];
  const { type, toolCallId, toolName, input, providerMetadata: providerOptions } = part;
  return [{ type, toolCallId, toolName, input, providerOptions }];
}

/** Providers refuse a history with an empty text or reply, or with arguments that are not an object. */
function fitToReplay(given: ReplyPart[]): ReplyPart[] {
  const parts = given
    .filter((part) => part.type !== 'text' || part.text.trim())
    .map((part) => (part.type === 'tool-call' && !isObject(part.input) ? { ...part, input: {} } : part));
  return parts.some(({ type }) => type !== 'reasoning') ? parts : [{ type: 'text', text: '(nothing)' }];
}

/** Some local servers report no usage, and the limit on tokens must hold all the same. */
function estimate(sent: unknown): number {
  const text = JSON.stringify(sent, (key, value) => (key === 'image' ? undefined : value));
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
