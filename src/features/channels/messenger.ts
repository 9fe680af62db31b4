import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { retryAfterMs } from '../../core/net/retry-after.ts';
import type { Incoming } from './messages.ts';

/** A chat, and the thread there if any. */
export type Addressee = Pick<Incoming, 'place' | 'thread'>;

export type Fetch = (address: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A message that the service took, and says later that it could not deliver. */
export interface Undelivered {
  /** The same in every report of the failure. */
  event: string;
  /** Whom it was for, as `Incoming.sender` names them. */
  recipient: string | undefined;
  /** With the next step. */
  why: string;
}

/** Slack or WhatsApp, with one channel's credentials. */
export interface Messenger {
  /** Checks a webhook request's signature, and gives the people's messages in it and what to answer the service. */
  read(request: Request, body: string): Promise<{ messages: Incoming[]; undelivered?: Undelivered[]; reply: string }>;
  /** Markdown as the service writes it, in parts that each fit in one message. */
  format(markdown: string): string[];
  post(to: Addressee, part: string): Promise<void>;
}

/** A webhook request that does not prove that it is the service's. */
export class Unverified extends KeyporterError {
  /** For the channel's admins. A request that does not even claim to be the service's has none. */
  readonly advice: string | undefined;

  constructor(advice: string | undefined) {
    super(
      'forbidden',
      "The request's signature or token is wrong or too old. Check the channel's credentials and the gateway's clock.",
    );
    this.advice = advice;
  }
}

export function notDelivered(
  service: string,
  cause: unknown,
  step = "Check the channel's credentials.",
): KeyporterError {
  const code = String(cause).replace(/\W/g, '').slice(0, 50);
  return new KeyporterError('not_delivered', `${service} refused a reply (${code}). ${step}`);
}

const WAITS_MS = [1000, 6000, 20_000, 60_000];
const LONGEST_WAIT_MS = 120_000;
const REQUEST_MS = 20_000;

/**
 * A `fetch` that waits and tries again while the service says that it did not take the request. One that may have
 * arrived, such as a timeout, is not repeated: the person would get the reply twice.
 */
export function retrying(fetch: Fetch, signal: AbortSignal, throttled?: (body: string) => boolean): Fetch {
  return async (address, init) => {
    for (let tries = 0; ; tries++) {
      const response = await fetch(address, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });
      const body = await response.text();
      const waitMs = WAITS_MS[tries];
      const later = response.status === 429 || response.status === 503 || throttled?.(body);
      if (!later || waitMs === undefined) return new Response(body || null, response);
      const askedMs = retryAfterMs(response.headers.get('retry-after'));
      await sleep(Math.min(askedMs || waitMs, LONGEST_WAIT_MS), undefined, { signal });
    }
  };
}
