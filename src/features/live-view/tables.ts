import type { SealedRow } from '../../core/store/tables.ts';

/** Tells every node that a page is open for a person. The page is in one node's memory, and the row goes with that node's claim on its id. */
export interface LiveViewRow {
  id: string;
  workspaceId: string;
  memberId: string;
  siteId: string;
  siteEpoch: number;
  /** The account of the site's login, in which nobody else signs in meanwhile. */
  account: string | null;
  nodeId: string;
}

/** How a member has signed in to a site by hand. Its id is the site's. */
export interface SignInStepsRow extends SealedRow {
  memberId: string;
  shownAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    liveViews: LiveViewRow;
    signInSteps: SignInStepsRow;
  }
}
