import type { Generated } from 'kysely';
import type { RunStatus } from '../../contract/api/runs.ts';
import type { Flag, SealedRow } from '../../core/store/tables.ts';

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
  /** The node that has its browser. On PostgreSQL, an outside caller's run has none for as long as it only reads. */
  nodeId: string | null;
  /** About when any node last had a call for such a run. */
  calledAt: string | null;
  /** How many positions of its transcript the nodes have taken. */
  positions: Generated<number>;
  steps: Generated<number>;
  tokens: Generated<number>;
  startedAt: string;
  activeAt: string;
  /** When someone asked for it to stop. The node that has it does the stopping. */
  cancelledAt: string | null;
  endedAt: string | null;
}

/** `id` is the agent's. */
export interface DefinitionRow {
  id: string;
  workspaceId: string;
  instructions: string;
  model: string | null;
  limits: string;
  /** Set on the agent that the gateway made to play this member's personas. Its grants serve nothing else. */
  playsFor: string | null;
  updatedAt: string;
}

/** An address outside that an admin connected. Its credentials are sealed. */
export interface EndpointRow extends SealedRow {
  name: string;
  nameKey: string;
  url: string;
}

export interface ProviderRow extends EndpointRow {
  kind: 'anthropic' | 'openai';
  model: string;
  hasKey: Flag;
}

export interface McpServerRow extends EndpointRow {
  headerNames: string;
}

export interface RunnerTables {
  runs: RunRow;
  /** What a built-in run was asked, and its outcome once it has one. `id` is the run's. */
  tasks: SealedRow;
  definitions: DefinitionRow;
  /** The sites that a definition lists. */
  connections: { agentId: string; siteId: string };
  agentMcpServers: { agentId: string; serverId: string };
  modelProviders: ProviderRow;
  mcpServers: McpServerRow;
}
