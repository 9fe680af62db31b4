import type { Flag, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

/** An address, sealed, with the hash by which mail finds it. `id` is its holder's: a run's, a site's or a persona's. */
export interface InboxRow extends SealedRow {
  hash: string;
  runId: string | null;
  siteId: string | null;
  personaId: string | null;
  /** For a site: the only member who may read its mail, and whose login it completes. */
  keeperId: string | null;
}

export interface MailRow extends SealedRow {
  inboxId: string;
  receivedAt: string;
  /** A run has been given it. */
  taken: Flag;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    inboxes: InboxRow;
    mail: MailRow;
  }
}

/** Mail waits in the store, so the node that receives it need not be the one that wants it. */
export type MailStore = FeatureCore<'inboxes' | 'mail'>;
