import type { Flag, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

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

declare module '../../core/store/tables.ts' {
  interface Tables {
    personas: PersonaRow;
    personaAccounts: PersonaAccountRow;
  }
}

export type PersonaStore = FeatureCore<'personas' | 'personaAccounts'>;
