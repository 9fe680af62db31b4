import type { RequestKind, RequestStatus, WriteKind, WriteOutcome } from '../../contract/api/requests.ts';
import type { Named } from '../../contract/api/route.ts';
import type { Member } from '../../core/identity/members.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { AgentRow, Flag, RowKey, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

export interface RequestRow extends RowKey {
  /** Whom it is for. Nobody else may see or answer it, but for a write, which is open to the site's editors. */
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
  /** Why the last code, or a confirmation, did not get in. */
  setback: string | null;
  /** What allowing a request of kind `act` gives. */
  access: 'ask' | 'act' | null;
  /** Of a write. It leaves `held` once, which is what keeps a write from being sent twice. A confirmation has one once its yes is used. */
  outcome: WriteOutcome | null;
  siteStatus: number | null;
  createdAt: string;
  expiresAt: string;
  closedAt: string | null;
}

/** What is sealed is one write of the kind, as an example. */
export interface WriteKindRow extends SealedRow, Pick<WriteKind, 'kind' | 'standing' | 'changedAt'> {
  siteId: string;
  /** Set on one that is allowed, which goes with that agent's grant. */
  agentId: string | null;
}

/** What is said of a held write outside the console. It has none of the write's values. */
export interface WriteNotice extends Pick<RequestRow, 'id' | 'memberId' | 'expiresAt'> {
  site: Named;
  agent: Named | null;
  detail: string;
  link: string;
}

/** The same of a site that asks for the password again. */
export interface ConfirmationNotice extends WriteNotice {
  /** Of the page that the agent wants, masked. */
  path: string;
}

/** What is said outside the console of a sign-in that waits for its owner's phone. */
export interface PushNotice extends Pick<WriteNotice, 'memberId' | 'site' | 'agent' | 'link'> {
  number: string | undefined;
}

export const REQUEST_SEALED = ['requestCodes', 'requestWrites', 'requestPictures', 'writeKinds'] as const;
export type RequestStore = FeatureCore<(typeof REQUEST_SEALED)[number]>;

declare module '../../core/store/tables.ts' {
  interface Tables {
    requests: RequestRow;
    /** A one-time code on its way to the node that holds the page, or a push's number from there. `id` is the request's. */
    requestCodes: SealedRow;
    /** The write that a request holds or the page that it would confirm, and the picture of its page. `id` is the request's. */
    requestWrites: SealedRow;
    requestPictures: SealedRow;
    writeKinds: WriteKindRow;
  }
}

declare module '../../core/events.ts' {
  interface Events {
    /** A member is letting an agent read a site, from a conversation. */
    'site-allowed': [tx: Database, member: Member, agent: AgentRow, site: SiteRecord];
    /** A built-in agent's definition may list more sites than it did. */
    'sites-listed': [tx: Database, agent: Named];
    'request-declined': [request: RequestRow];
    /** A write waits for a person. */
    'write-held': [notice: WriteNotice];
    'confirmation-asked': [notice: ConfirmationNotice];
    'push-waiting': [notice: PushNotice];
  }
}

export interface RequestParts extends RequestStore {
  /** The ids of the sites that an agent may open in a conversation, if they are granted too. */
  listedIn(db: Database, conversationId: string): Promise<string[] | undefined>;
  /** Whether any node holds a page of the site open for the member. */
  isHeld(db: Database, like: { siteId: string; memberId: string }): Promise<boolean>;
}
