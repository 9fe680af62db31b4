import type { ModelMessage } from 'ai';
import { Failure } from './failure.ts';
import type { Model } from './model.ts';

/** Below this a count is a placeholder: the instructions and the tools alone take more. */
const LEAST_COUNT = 256;
/** No tokenizer spends much less than one token on a word, and most spend far more on a page. */
const LEAST_TOKENS_A_WORD = 0.8;
const LEAST_CHARACTERS_A_TOKEN = 2;
/** A router may send each request to another host, whose template makes it this much shorter. */
const SLACK = { tokens: 200, share: 0.1 };
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

/** A request, and how many tokens the provider says that it read. */
export interface Counted {
  frame: string;
  texts: string[];
  /** How many messages of the user it has, pictures among them. Templates drop old reasoning at each. */
  turns: number;
  read: number;
}

const counted = new WeakMap<Model, Counted & { words: number[] }>();

/** The texts of a prompt that every provider passes to the model. */
export function textsOf(messages: ModelMessage[]): string[] {
  return messages.flatMap(({ content }) =>
    typeof content === 'string'
      ? [content]
      : content.flatMap((part) => {
          if (part.type === 'text') return [part.text];
          return part.type === 'tool-result' && 'value' in part.output ? [String(part.output.value)] : [];
        }),
  );
}

/**
 * Throws if the provider's own count shows that it did not read the whole prompt: it is less than the prompt's words,
 * or has not grown by the words that were added since the last request.
 */
export function ensureAllWasRead(model: Model, now: Counted): void {
  const before = counted.get(model);
  const { texts, read } = now;
  if (read < LEAST_COUNT) return;
  const words = texts.map((text, index) =>
    before?.texts[index] === text ? (before.words[index] ?? 0) : (text.match(WORD)?.length ?? 0),
  );
  const leastFrom = (start: number): number => words.slice(start).reduce((a, b) => a + b, 0) * LEAST_TOKENS_A_WORD;
  const hasOnlyGrown =
    before?.frame === now.frame && before.turns === now.turns && before.texts.every((text, at) => text === texts[at]);
  const least = Math.max(leastFrom(0), hasOnlyGrown ? before.read + leastFrom(before.texts.length) : 0);
  // Some servers leave cached tokens out of the count. What surely fits a known context was not cut.
  const characters = texts.reduce((sum, { length }) => sum + length, now.frame.length);
  const fits = characters / LEAST_CHARACTERS_A_TOKEN < (model.contextTokens ?? 0);
  if (!fits && read < least * (1 - SLACK.share) - SLACK.tokens)
    throw new Failure('truncated', { detail: `(it read ${read} tokens of at least ${Math.round(least)})` });
  // Small shortfalls add up.
  counted.set(model, { ...now, words, read: Math.max(read, least) });
}
