import type { ProviderKind } from '../../contract/model-providers.ts';
import type { Flag, RowKey, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

/** `id` is the agent's. */
export interface DefinitionRow extends RowKey {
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
  kind: ProviderKind;
  model: string;
  hasKey: Flag;
  /** The only provider of a workspace is its default without this. */
  isDefault: Flag | null;
  /** In seconds. */
  timeout: number | null;
  /** In tokens. */
  context: number | null;
}

export interface McpServerRow extends EndpointRow {
  headerNames: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    /** What a built-in run was asked, and its outcome once it has one. `id` is the run's. */
    tasks: SealedRow;
    definitions: DefinitionRow;
    /** The sites that a definition lists. */
    connections: { agentId: string; siteId: string };
    agentMcpServers: { agentId: string; serverId: string };
    modelProviders: ProviderRow;
    mcpServers: McpServerRow;
  }
}

declare module '../../tools/runs/tables.ts' {
  interface RunRow {
    cachedTokens: number | null;
    /** What it waits for from its model. Left as it was when a gateway is killed. */
    waiting: string | null;
    /** The request whose answer it waits for. Likewise. */
    waitsFor: string | null;
  }
}

export type RunnerStore = FeatureCore<'tasks' | 'modelProviders' | 'mcpServers'>;
