import type { Generated } from 'kysely';
import type { RunStatus } from '../../contract/api/runs.ts';

declare module '../../core/store/tables.ts' {
  interface Tables {
    runs: RunRow;
  }
}

export interface RunRow {
  id: string;
  workspaceId: string;
  agentId: string;
  /** The principal; null for an anonymous visitor. */
  memberId: string | null;
  tokenId: string | null;
  label: string | null;
  scheduleId: string | null;
  conversationId: string | null;
  status: RunStatus;
  /** The gateway that has its browser. On PostgreSQL, an outside caller's run has none for as long as it only reads. */
  nodeId: string | null;
  /** About when any node last had a call for such a run. */
  calledAt: string | null;
  /** How many positions of its transcript the nodes have taken. */
  positions: Generated<number>;
  steps: Generated<number>;
  tokens: Generated<number>;
  startedAt: string;
  /** When it was queued, or taken from the queue. */
  activeAt: string;
  /** When someone asked for it to stop. The node that has it does the stopping. */
  cancelledAt: string | null;
  endedAt: string | null;
}
