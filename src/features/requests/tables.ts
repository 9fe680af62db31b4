import type { RequestKind, RequestStatus } from '../../contract/api/requests.ts';
import type { Member } from '../../core/identity/members.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { AgentRow, Flag, RowKey, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

export interface RequestRow extends RowKey {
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
  /** Why the last code did not get in. */
  setback: string | null;
  createdAt: string;
  expiresAt: string;
  closedAt: string | null;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    requests: RequestRow;
    /** A one-time code on its way to the node that holds the page. `id` is the request's. */
    requestCodes: SealedRow;
  }
}

declare module '../../core/events.ts' {
  interface Events {
    /** A member is letting an agent read a site, from a conversation. */
    'site-allowed': [tx: Database, member: Member, agent: AgentRow, site: SiteRecord];
    'request-declined': [request: RequestRow];
  }
}

export interface RequestParts extends FeatureCore<'requestCodes'> {
  /** Whether any node holds a page of the site open for the member. */
  isHeld(db: Database, like: { siteId: string; memberId: string }): Promise<boolean>;
}
