/** What a built-in agent may spend on one run, unless its definition says otherwise. */
export const DEFAULT_RUN_LIMITS = { steps: 60, tokens: 2_000_000, seconds: 900 };
