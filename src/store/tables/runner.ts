export interface RunRow {
  id: string;
  workspaceId: string;
  agentId: string;
  /** The principal; null for an anonymous visitor. */
  memberId: string | null;
  tokenId: string | null;
  label: string | null;
  status: 'running' | 'ended';
  startedAt: string;
  activeAt: string;
  endedAt: string | null;
}

export interface RunnerTables {
  runs: RunRow;
}
