import type { SealedRow } from '../../core/store/tables.ts';

/** What an agent was last given for one read with `changes`. It goes with the grant. */
export interface LastReadRow extends SealedRow {
  agentId: string;
  siteId: string;
  /** Null for an anonymous visitor. */
  memberId: string | null;
  /** In characters. */
  size: number;
  readAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    lastReads: LastReadRow;
  }
}
