import { setTimeout as sleep } from 'node:timers/promises';
import { ask, type ModelStep, type Question } from './ask.ts';
import { dropOlder, type History } from './history.ts';
import { fitPictures, withholdPictures } from './pictures.ts';
import { gistOf, modelError } from './providers/advice.ts';
import { Failure, type Reason } from './providers/failure.ts';
import { type Model, switchApi } from './providers/model.ts';
import { forgetReasoning } from './replay.ts';

export interface Patience {
  /** When the question's signal will abort for lack of time, by `performance.now()`. */
  deadline: number;
  /** A provider that has given nothing for this long by then is to blame. */
  blameAfterMs: number;
  retries: number;
  /** Is told what the step is waiting for, and null when the model is at work again. */
  onWait?(text: string | null): void;
  /** Is told of each failure that was got over. */
  onNote?(text: string): void;
}

export const RETRIES = 5;
const FIRST_DELAY_MS = 500;
/** Rate limits count by the minute, so these delays add up to one. */
const FIRST_RATE_DELAY_MS = 2500;
const SHOWN_AFTER_MS = 10_000;
/** A timer may fire this much before its time. */
const EARLY_MS = 20;
const PASSING = new Set<Reason>(['rate_limit', 'overloaded', 'broke_off', 'unreachable', 'silent']);

/** Asks the model, and again after a failure that passes or that the request can be changed for. */
export async function askWithRetries(model: Model, question: Question, patience: Patience): Promise<ModelStep> {
  const { signal, history } = question;
  const { deadline, onWait, onNote } = patience;
  const failures: Failure[] = [];
  let heardAt = performance.now();
  let isPausing = false;
  const silent = `The model provider ${model.provider.name} has been silent for over ${SHOWN_AFTER_MS / 1000} s.`;
  const slow = setTimeout(() => isPausing || onWait?.(`${silent} It may be thinking.`), SHOWN_AFTER_MS);
  const onProgress = (): void => {
    heardAt = performance.now();
    slow.refresh();
    onWait?.(null);
  };
  try {
    await fitPictures(history, model);
    for (;;) {
      const failure = await ask(model, { ...question, onProgress }).catch((error: unknown) => {
        signal.throwIfAborted();
        if (error instanceof Failure) return error;
        throw error;
      });
      if (!(failure instanceof Failure)) return failure;
      question.onText?.('');
      const change = adapt(model, history, failure);
      if (change) {
        onNote?.(change);
        continue;
      }
      const delayMs = failures.length < patience.retries ? delayAfter(failure, failures) : Number.POSITIVE_INFINITY;
      const tries = failures.push(failure);
      if (performance.now() + delayMs >= deadline) throw modelError(model, failure, tries);
      const text = `${gistOf(model, failure)}. Asking again after ${Math.ceil(delayMs / 1000)} s (try ${tries + 1}).`;
      onNote?.(text);
      onWait?.(text);
      isPausing = true;
      await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      isPausing = false;
      slow.refresh();
    }
  } catch (error) {
    const now = performance.now();
    if (!signal.aborted || now < deadline - EARLY_MS) throw error;
    const silence = new Failure('silent', {
      detail: `for ${Math.round((now - heardAt) / 1000)} s, until time ran out`,
    });
    throw now - heardAt >= patience.blameAfterMs
      ? modelError(model, failures.at(-1) ?? silence, failures.length + 1)
      : error;
  } finally {
    clearTimeout(slow);
    onWait?.(null);
  }
}

/** Changes the request so that it may be taken, and says how. Each change can be made only so often. */
function adapt(model: Model, history: History, failure: Failure): string | false {
  const told = (change: string): string => `${gistOf(model, failure)}. ${change}`;
  switch (failure.reason) {
    case 'too_long':
    case 'truncated':
      return (
        dropOlder(history) && `The prompt did not fit the model of ${model.provider.name}. Older results are dropped.`
      );
    case 'pictures':
      return withholdPictures(history) && told('The run goes on without pictures.');
    case 'stale_reasoning':
      return forgetReasoning(history) && told('The run goes on without it.');
    case 'no_reasoning':
      if (!model.takesReasoning) return false;
      model.takesReasoning = false;
      return told('The run goes on without it.');
    case 'other_api':
      return switchApi(model) && told('The run goes on over its other API.');
    default:
      return false;
  }
}

function delayAfter({ reason, facts }: Failure, earlier: Failure[]): number {
  // Each silence takes minutes.
  const isHopeless = reason === 'silent' && earlier.some((failure) => failure.reason === 'silent');
  if (isHopeless || !(facts.shouldRetry ?? PASSING.has(reason))) return Number.POSITIVE_INFINITY;
  const firstMs = reason === 'rate_limit' ? FIRST_RATE_DELAY_MS : FIRST_DELAY_MS;
  return facts.retryMs ?? firstMs * 2 ** earlier.length * (1 - Math.random() / 4);
}
