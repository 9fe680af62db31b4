import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { retryAfterMs } from '../../core/net/retry-after.ts';
import { ask, type ModelStep, type Question } from './ask.ts';
import { dropImages, dropOlderHalf, type History } from './history.ts';
import type { Model } from './model.ts';

/** What is known of a failed request. One that got no answer, or broke off, has no status. */
interface Failure {
  statusCode?: number;
  isRetryable?: boolean;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  message?: string;
  cause?: unknown;
}

const RETRIES = 5;
const FIRST_DELAY_MS = 500;
const QUOTED_CHARACTERS = 300;
const TOO_LONG = /too long|too large|too many tokens|context.{0,20}(length|size|window)|maximum context/i;

/** Asks the model, and again after a failure that its provider calls passing. Nothing is retried past `deadline`. */
export async function askWithRetries(model: Model, question: Question, deadline: number): Promise<ModelStep> {
  const { signal, history } = question;
  for (let retries = 0; ; ) {
    try {
      return await ask(model, question);
    } catch (error) {
      signal.throwIfAborted();
      const failure = (error ?? {}) as Failure;
      if (lighten(history, failure)) continue;
      const delayMs = retries < RETRIES && isPassing(failure) ? delayOf(failure, retries++) : Number.POSITIVE_INFINITY;
      if (performance.now() + delayMs >= deadline) throw modelError(model, failure);
      await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** Throws unless the model gives one reply. */
export async function checkModel(model: Model, timeoutMs: number): Promise<void> {
  const history: History = [{ role: 'user', text: 'Say OK.' }];
  const question = { system: 'Answer in one word.', history, tools: [], signal: AbortSignal.timeout(timeoutMs) };
  await ask(model, question).catch((error: Failure) => {
    throw modelError(model, error);
  });
}

/** A small model may refuse a long history, and some take no pictures. Says whether there is less to send now. */
function lighten(history: History, { statusCode = 0, message = '' }: Failure): boolean {
  if (statusCode === 413 || (statusCode === 400 && TOO_LONG.test(message))) return dropOlderHalf(history);
  return statusCode >= 400 && /image|vision|multi-?modal/i.test(message) && dropImages(history);
}

function isPassing(failure: Failure): boolean {
  const { statusCode = 200, responseHeaders = {}, responseBody = '' } = failure;
  const refusal = refusalIn(failure);
  if (refusal) return refusal.code === 'site_unreachable';
  const advice = responseHeaders['x-should-retry'];
  if (advice === 'true' || advice === 'false') return advice === 'true';
  // OpenAI answers 429 to an account without credit too.
  if (responseBody.includes('insufficient_quota')) return false;
  return statusCode < 300 || failure.isRetryable === true;
}

function delayOf({ responseHeaders = {} }: Failure, retries: number): number {
  const { 'retry-after-ms': ms = '', 'retry-after': after = '' } = responseHeaders;
  const askedMs = Number.parseFloat(ms) >= 0 ? Number.parseFloat(ms) : retryAfterMs(after);
  return askedMs ?? FIRST_DELAY_MS * 2 ** retries * (1 - Math.random() / 4);
}

/** The dialer's own reason, which the SDK may have wrapped. */
function refusalIn(failure: Failure): KeyporterError | undefined {
  return [failure, failure.cause].find((error) => error instanceof KeyporterError);
}

function modelError({ provider, redactor }: Model, failure: Failure): KeyporterError {
  const refusal = refusalIn(failure);
  if (refusal) return new KeyporterError('model_error', `The model provider ${provider} failed. ${refusal.message}`);
  const { statusCode = 200, message = '' } = failure;
  const said = JSON.stringify(redactor.text(String(message)).slice(0, QUOTED_CHARACTERS));
  const what = statusCode < 300 ? 'gave no complete reply' : `answered ${statusCode}`;
  return new KeyporterError('model_error', `The model provider ${provider} ${what}: ${said}. ${adviceFor(statusCode)}`);
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return 'An admin can enter its key again with `keyporter model add`.';
  if (status === 429 || status >= 500) return "Check the account's limits and credit, or try again later.";
  return "Check the model's name, and that the provider's URL is the base of its API, which mostly ends in /v1.";
}
