import { PERSON_WAIT_MS } from '../requests/records.ts';

const MINUTE = 60_000;

export const LIVE_LIMITS = {
  /** How long a page that nobody watches stays open. */
  heldMs: PERSON_WAIT_MS,
  longestMs: 30 * MINUTE,
  /** Providers give a notification up to five minutes. */
  pushMs: 5 * MINUTE,
  perMember: 3,
  /** Leaves most of the pool's browsers to the agents. */
  perNode: 8,
  watchers: 4,
  /** Sites lock an account after too many wrong codes. */
  codes: 3,
} as const;
