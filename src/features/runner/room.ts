import type { RunLimits } from '../../contract/api/definitions.ts';
import type { Question } from './ask.ts';
import type { Room } from './history.ts';
import type { Model } from './providers/model.ts';

/** Pages take more tokens than prose does. */
const CHARACTERS_PER_TOKEN = 3;
/** The rest is left for the reply. */
const PROMPT_SHARE = 0.85;
const STEPS_PROVIDED_FOR = 30;

export interface Spent {
  limits: RunLimits;
  usage: { steps: number; tokens: number };
  /** Whether the provider has reported no cached token, though it has been sent the same start twice. */
  isUncached: boolean;
}

/** Stale pages stay only while a cache makes them cheap, and neither the context nor the limit on tokens is near. */
export function roomFor(model: Model, { system, tools }: Pick<Question, 'system' | 'tools'>, spent: Spent): Room {
  const { limits, usage } = spent;
  const frame = system.length + JSON.stringify(tools).length;
  const inCharacters = (tokens: number): number => tokens * CHARACTERS_PER_TOKEN - frame;
  const aStep = (limits.tokens - usage.tokens) / Math.min(limits.steps - usage.steps, STEPS_PROVIDED_FOR);
  // Ollama caches without saying so.
  const isCheap = !spent.isUncached || model.dialects[0] === 'ollama';
  return {
    withStale: isCheap ? inCharacters(aStep) : 0,
    atMost: inCharacters((model.contextTokens ?? Number.POSITIVE_INFINITY) * PROMPT_SHARE),
  };
}
