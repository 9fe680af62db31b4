import type { MemberRow } from '../../core/store/tables.ts';

/** Someone who can sign in, as a member of one or more workspaces. The owner starts with no address or password. */
export interface PersonRow {
  id: string;
  email: string | null;
  passwordHash: string | null;
}

/** A link that works once. It goes when its maker or its member does. */
export interface LinkRow {
  id: string;
  workspaceId: string;
  hash: string;
  kind: 'invitation' | 'sign_in' | 'reset';
  makerId: string;
  /** Whom it signs in; null for an invitation. */
  memberId: string | null;
  name: string | null;
  role: MemberRow['role'];
  expiresAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    people: PersonRow;
    links: LinkRow;
  }
}
