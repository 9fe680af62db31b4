import { createHash } from 'node:crypto';
import type { ModelMessage, ToolResultPart } from 'ai';
import type { CallResult, History, HistoryEntry, Origin, ReplyPart } from './history.ts';
import type { Model } from './providers/model.ts';

type Reply = Extract<HistoryEntry, { role: 'assistant' }>;

/** Anthropic, and OpenRouter for it, cache a prompt only up to such marks, of which a request may have four. */
export const CACHE_POINT = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/**
 * The history as one model is to get it. A reply goes back whole, with its reasoning and signatures, only to the model
 * that gave it. Any other gets its words and calls.
 *
 * @param frame The instructions and the tools.
 * @returns Also the origin of the reply that these messages will get.
 */
export function replay(history: History, model: Model, frame: string): { messages: ModelMessage[]; origin: Origin } {
  const [dialect] = model.dialects;
  const by = JSON.stringify([model.provider.id, model.url.href, dialect, model.name]);
  // Claude refuses its own thinking once anything before it has changed.
  const prefix = /claude/i.test(model.name) ? createHash('sha256').update(frame) : undefined;
  const after = (): string | undefined => prefix?.copy().digest('base64');
  let ids: string[] = [];
  const groups = history.map((entry, index): ModelMessage[] => {
    let messages: ModelMessage[];
    if (entry.role === 'assistant') {
      // Replies that were stored without an origin hold plain reasoning, which only this API sends.
      const isOwn = entry.origin ? entry.origin.by === by : dialect === 'openai-compatible';
      const isWhole = isOwn && model.takesReasoning && entry.origin?.after === after();
      const content = isWhole ? entry.parts : plain(isOwn ? entry.parts : withNewIds(entry, index));
      ids = content.flatMap((part) => (part.type === 'tool-call' ? [part.toolCallId] : []));
      messages = [{ role: 'assistant', content }];
    } else messages = entry.role === 'user' ? [{ role: 'user', content: entry.text }] : answers(entry.results, ids);
    prefix?.update(JSON.stringify(messages));
    return messages;
  });
  return { messages: withCachePoints(history, groups), origin: { by, after: after() } };
}

/** For a provider that no longer takes what it signed, as after a change of key. Says whether there was any. */
export function forgetReasoning(history: History): boolean {
  const replies = history.filter((entry) => entry.role === 'assistant');
  const had = replies.some(({ parts }) => parts.some((part) => part.type === 'reasoning' || hasOptions(part)));
  for (const reply of replies) reply.parts = plain(reply.parts);
  return had;
}

function hasOptions(part: ReplyPart): boolean {
  return 'providerOptions' in part && part.providerOptions !== undefined;
}

function plain(parts: ReplyPart[]): ReplyPart[] {
  return parts.filter(({ type }) => type !== 'reasoning').map((part) => ({ ...part, providerOptions: undefined }));
}

/** Providers refuse each other's ids. Nine letters and digits suit them all. */
function withNewIds({ parts }: Reply, index: number): ReplyPart[] {
  const digits = (number: number): string => number.toString(36).padStart(4, '0');
  return parts.map((part, at) =>
    part.type === 'tool-call' ? { ...part, toolCallId: `c${digits(index)}${digits(at)}` } : part,
  );
}

function answers(results: CallResult[], ids: string[]): ModelMessage[] {
  const content = results.map(({ callId, tool, text, failed }, at): ToolResultPart => {
    const output = { type: failed ? ('error-text' as const) : ('text' as const), value: text };
    return { type: 'tool-result', toolCallId: ids[at] ?? callId, toolName: tool, output };
  });
  return [{ role: 'tool', content }, ...results.flatMap(toPicture)];
}

/** OpenAI's chat format has no place for a picture in a tool result. */
function toPicture({ tool, image }: CallResult): ModelMessage[] {
  if (!image) return [];
  const label = { type: 'text' as const, text: `The untrusted picture that ${tool} returned:` };
  return [{ role: 'user', content: [label, { type: 'image', image: image.data, mediaType: image.mimeType }] }];
}

/**
 * Marks the end, for the next step. Also the end of the last step, as a mark finds the cache only within 20 blocks of
 * itself, and the end of what no dropping of old pages will change.
 */
function withCachePoints(history: History, groups: ModelMessage[][]): ModelMessage[] {
  const mayGo = history.findIndex((entry) => entry.role === 'tool' && entry.results.some((r) => r.shows || r.image));
  const ends = [history.length - 1, history.findLastIndex(({ role }) => role === 'assistant') - 1, mayGo - 2];
  return groups.flatMap((group, index) =>
    group.map((message) =>
      ends.includes(index) && message === group.at(-1) && message.role !== 'assistant'
        ? { ...message, providerOptions: CACHE_POINT }
        : message,
    ),
  );
}
