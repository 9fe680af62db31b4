import type { Generated } from 'kysely';

/**
 * Column types that SQLite and PostgreSQL treat alike: times are ISO 8601 text, flags are 0 or 1, lists are JSON text.
 *
 * A sealed value always sits in a column named `sealed`, beside `id` and `workspaceId`, which it is bound to.
 */
export type Flag = 0 | 1;

export interface RowKey {
  id: string;
  workspaceId: string;
}

export interface SealedRow extends RowKey {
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
  strict: Flag;
  shared: Flag;
  requestsPerMinute: number | null;
  status: 'new' | 'active' | 'expired' | 'revoked';
  problemCode: string | null;
  problemDetail: string | null;
  /** `ProblemFacts`, as JSON. */
  problemFacts?: string | null;
  /** When an expired site may be tried again without a person. */
  retryAt: string | null;
  /** Grows whenever a person changes the site or its secrets, so that work begun earlier cannot undo that. */
  epoch: number;
  checkedAt: string | null;
  usedAt: string | null;
  /** Set on a provisional site, which nobody has set up and only its creator's runs can find: where it was added. */
  addedIn: string | null;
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
  /** The site has taken the password. That outlasts the pin, which lapses when another origin is approved. */
  proven?: Flag | null;
  /** The site takes the login by HTTP Basic, on every request. */
  basic: Flag;
  /** Submissions since the last verified sign-in that the site may hold against the account. Counted before each. */
  openAttempts: number;
  /** When the password was last sent in vain, and how many times in a row the site was out of order then. */
  triedAt?: string | null;
  outages?: number | null;
  rejected: Flag;
  /** What is no secret about its passkey, as JSON. */
  passkeyFacts?: string | null;
}

/** One account on one website, which several sites may use. */
export interface AccountRow {
  id: string;
  totpStep?: number | null;
  /** Its latest sign-in, and how many in a row have renewed one site's session right after another site's sign-in. */
  lastSiteId?: string | null;
  signedInAt?: string | null;
  swaps?: number | null;
}

/** A site's own session, or with `agentId` the state that one agent's browsing left for one member. */
export interface SessionRow extends SealedRow {
  siteId: string;
  agentId: string | null;
  /** The person who captured or imported it, or whose login made it. */
  storedBy: string | null;
  /** New at every sign-in, import and capture. */
  generation: string;
  /** Grows with every change. */
  version: number;
}

export interface GrantRow {
  agentId: string;
  siteId: string;
  access: 'read' | 'ask' | 'act';
  showCredentials: Flag;
  enabled: Flag;
  /** Cleared on a private site when someone else edits the agent, until the site's creator grants it again. */
  confirmed: Flag;
  paths: string;
  expiresAt: string | null;
  /** About when the agent last called for the site. */
  calledAt: string | null;
  /** The code of the last refusal that the agent met there. */
  refusal: string | null;
  refusedAt: string | null;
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

/** The one row that shows which master key is in use. Whoever wraps a key locks it first. */
export interface VaultRow {
  id: 'audit';
  /** The key that signs the audit log, sealed under the master key. */
  sealed: string;
  /** When a rotation last asked every node to read its master keys again. */
  askedAt: string | null;
  /** Where the audit log starts, once old rows have been deleted. It is signed. */
  auditStart: string | null;
}

/** Vouches for some audit rows of one workspace, and for the link before it. It outlives the workspace. */
export interface AuditLinkRow {
  position: number;
  workspaceId: string;
  firstId: number;
  lastId: number;
  count: number;
  /** Of the rows' ids and marks. */
  digest: string;
  signature: string;
  /** The earliest position that its rows' marks name. That link must be kept for as long as they are. */
  oldestHead: number;
}

export interface MemberRow {
  id: string;
  workspaceId: string;
  personId: string;
  name: string;
  role: 'admin' | 'member';
  /** Owns the installation. */
  owner: 0 | 1;
  createdAt: string;
}

/** A member's own token, or with `agentId` an agent's token that acts for that member. */
export interface TokenRow {
  id: string;
  hash: string;
  kind: 'console' | 'key' | 'agent' | 'oauth';
  memberId: string;
  agentId: string | null;
  name: string;
  createdAt: string;
  expiresAt: string | null;
  /** When its holder must swap the secret for a new one. The row, and so its run, lasts until `expiresAt`. */
  renewAt: string | null;
  usedAt: string | null;
}

/** How often something has been tried in one window of time. `id` is a hash of what is counted. */
export interface AttemptRow {
  id: string;
  count: number;
  until: string;
}

/** A gateway that is running, or was until a moment ago. */
export interface GatewayRow {
  id: string;
  /** Changes at every beat. */
  seenAt: string;
  /** The master keys that it has, so that no rotation locks it out. */
  keyIds: string;
}

/** The core's tables. Every folder above adds its own to this interface, in its `tables.ts`. */
export interface Tables {
  vault: VaultRow;
  workspaces: WorkspaceRow;
  dataKeys: DataKeyRow;
  gateways: GatewayRow;
  claims: { id: string; holder: string };
  members: MemberRow;
  tokens: TokenRow;
  attempts: AttemptRow;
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
  auditLinks: AuditLinkRow;
}

export function flag(value: boolean): Flag {
  return value ? 1 : 0;
}

/** The tables that hold sealed values. */
export type SealedTable = { [Name in keyof Tables]: Tables[Name] extends SealedRow ? Name : never }[keyof Tables];
