import type { RequestKind, RequestStatus } from '../../contract/api/requests.ts';
import type { Flag, SealedRow } from '../../core/store/tables.ts';

export interface RequestRow {
  id: string;
  workspaceId: string;
  /** The only member who may see and answer it. */
  memberId: string;
  agentId: string | null;
  runId: string | null;
  conversationId: string | null;
  /** Null until a site that is asked for has been added. */
  siteId: string | null;
  /** The site's epoch at the time of asking. A later one means that a person has seen to its sign-in. */
  siteEpoch: number | null;
  /** The same for all requests that one answer would settle. */
  need: string;
  kind: RequestKind;
  status: RequestStatus;
  origin: string;
  reason: string | null;
  cause: string | null;
  /** Whether an MCP client has been made to show the link. */
  elicited: Flag;
  /** Set while one answer is being carried out, to keep a second away. */
  claimedUntil: string | null;
  /** Why the last code did not get in. */
  setback: string | null;
  createdAt: string;
  expiresAt: string;
  closedAt: string | null;
}

/** Tells every node that a page is open for a person. The page itself is in one node's memory. */
export interface LiveViewRow {
  id: string;
  workspaceId: string;
  memberId: string;
  siteId: string;
  siteEpoch: number;
  /** The account of the site's login, in which nobody else signs in meanwhile. */
  account: string | null;
  nodeId: string | null;
  /** Renewed by its node, so that a killed gateway leaves nothing held. */
  aliveUntil: string;
}

export interface RequestTables {
  requests: RequestRow;
  /** A one-time code on its way to the node that holds the page. `id` is the request's. */
  requestCodes: SealedRow;
  liveViews: LiveViewRow;
}
