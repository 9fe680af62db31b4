const MINUTE = 60_000;

export const LIVE_LIMITS = {
  /** How long a page that nobody watches stays open. A person may be fetching a code on the same phone. */
  heldMs: 10 * MINUTE,
  longestMs: 30 * MINUTE,
  perMember: 3,
  /** Leaves most of the pool's browsers to the agents. */
  perNode: 8,
  watchers: 4,
  /** Sites lock an account after too many wrong codes. */
  codes: 3,
} as const;
