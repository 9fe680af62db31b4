import type { Flag, SealedRow } from '../../core/store/tables.ts';

/** Its profile, goal and details are sealed. */
export interface PersonaRow extends SealedRow {
  creatorId: string;
  name: string;
  nameKey: string;
  persistent: Flag;
  createdAt: string;
}

/** The password that a persistent persona has on one website. */
export interface PersonaAccountRow extends SealedRow {
  personaId: string;
  host: string;
  createdAt: string;
}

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

export interface PersonaTables {
  personas: PersonaRow;
  personaAccounts: PersonaAccountRow;
  inboxes: InboxRow;
  mail: MailRow;
}
