import type { Generated } from 'kysely';
import type { ChannelTables } from '../../features/channels/tables.ts';
import type { ConversationTables } from '../../features/chat/tables.ts';
import type { NodeTables } from '../../features/cluster/tables.ts';
import type { MemberTables } from '../../features/members/tables.ts';
import type { PersonaTables } from '../../features/personas/tables.ts';
import type { RequestTables } from '../../features/requests/tables.ts';
import type { RunnerTables } from '../../features/runner/tables.ts';
import type { TranscriptTables } from '../../features/transcripts/tables.ts';
import type { OperationTables } from './operations.ts';

/**
 * Column types that SQLite and PostgreSQL treat alike: times are ISO 8601 text, flags are 0 or 1, lists are JSON text.
 *
 * A sealed value always sits in a column named `sealed`, beside `id` and `workspaceId`, which it is bound to.
 */
export type Flag = 0 | 1;

export interface SealedRow {
  id: string;
  workspaceId: string;
  sealed: string;
}

export interface WorkspaceRow {
  id: string;
  name: string;
  createdAt: string;
}

/** A workspace's data key, sealed under the master key. The newest one seals new values. */
export interface DataKeyRow extends SealedRow {
  /** A rotation is about to delete it: it still opens values, but the store takes no new ones under it. */
  retired: Flag;
  createdAt: string;
}

export interface AgentRow {
  id: string;
  workspaceId: string;
  creatorId: string;
  name: string;
  nameKey: string;
  createdAt: string;
}

export interface SiteRow {
  id: string;
  workspaceId: string;
  creatorId: string;
  name: string;
  nameKey: string;
  url: string;
  domains: string;
  signInUrl: string | null;
  signInOrigins: string;
  engine: 'auto' | 'basic' | 'advanced';
  /** The kinds of page that `auto` found to need the browser. */
  browserPages: string;
  strict: Flag;
  shared: Flag;
  requestsPerMinute: number | null;
  status: 'new' | 'active' | 'expired' | 'revoked';
  problemCode: string | null;
  problemDetail: string | null;
  /** When an expired site may be tried again without a person. */
  retryAt: string | null;
  /** Grows whenever a person changes the site or its secrets, so that work begun earlier cannot undo that. */
  epoch: number;
  checkedAt: string | null;
  usedAt: string | null;
  /** The conversation that added it, until a person makes it a regular entry. */
  conversationId: string | null;
  createdAt: string;
}

/** Finds the sites for a URL without reading them all. */
export interface SiteHostRow {
  workspaceId: string;
  host: string;
  siteId: string;
}

/** `id` is the site's. */
export interface LoginRow extends SealedRow {
  storedBy: string;
  enteredAt: string;
  username: string | null;
  provider: 'google' | 'microsoft' | null;
  hasTotp: Flag;
  pinnedOrigin: string | null;
  /** The site takes the login by HTTP Basic, on every request. */
  basic: Flag;
  /** Submissions since the last verified sign-in. Counted before the password is sent. */
  openAttempts: number;
  rejected: Flag;
}

/** One account on one website, which several sites may use. */
export interface AccountRow {
  id: string;
  lockHolder: string | null;
  lockedUntil: string | null;
  totpStep: number | null;
}

/** A site's own session, or with `agentId` the state that one agent's browsing left for one member. */
export interface SessionRow extends SealedRow {
  siteId: string;
  agentId: string | null;
  /** The person who captured or imported it, or whose login made it. */
  storedBy: string | null;
  /** New at every sign-in, import and capture. */
  generation: string;
  /** Grows with every write-back. */
  version: number;
}

export interface GrantRow {
  agentId: string;
  siteId: string;
  access: 'read' | 'act';
  enabled: Flag;
  /** Cleared on a private site when someone else edits the agent, until the site's creator grants it again. */
  confirmed: Flag;
  paths: string;
  expiresAt: string | null;
  createdAt: string;
}

/** Names are copied in, so that a row still reads after its site or agent is deleted. */
export interface AuditRow {
  id: Generated<number>;
  at: string;
  workspaceId: string;
  action: string;
  decision: 'allowed' | 'refused';
  reason: string | null;
  detail: string | null;
  memberId: string | null;
  agentId: string | null;
  agentName: string | null;
  runId: string | null;
  siteId: string | null;
  siteName: string | null;
  /** The only member who may see the row, because its site was private. */
  privateTo: string | null;
  /** The gateway's signature over the row. */
  mark: string | null;
  /** The position of the chain's link that covers the row, which it gets within a moment. */
  link: number | null;
}

export interface Tables
  extends MemberTables,
    ChannelTables,
    ConversationTables,
    NodeTables,
    OperationTables,
    RunnerTables,
    RequestTables,
    TranscriptTables,
    PersonaTables {
  workspaces: WorkspaceRow;
  dataKeys: DataKeyRow;
  agents: AgentRow;
  sites: SiteRow;
  siteHosts: SiteHostRow;
  logins: LoginRow;
  accounts: AccountRow;
  sessions: SessionRow;
  /** The masked picture of a site's last failed sign-in. `id` is the site's. */
  screenshots: SealedRow;
  grants: GrantRow;
  audit: AuditRow;
}

export function flag(value: boolean): Flag {
  return value ? 1 : 0;
}
