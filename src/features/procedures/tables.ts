import type { SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

/** Its description and its steps are sealed. */
export interface ProcedureRow extends SealedRow {
  siteId: string;
  name: string;
  nameKey: string;
  /** The agent that saved it, which may since have been deleted. Null if it was a person. */
  agentId: string | null;
  /** Grows when its steps change. */
  version: number;
  updatedAt: string;
}

/** A grant names a procedure, and covers it for as long as it has this version. */
export interface GrantedProcedureRow {
  agentId: string;
  siteId: string;
  procedureId: string;
  version: number;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    procedures: ProcedureRow;
    grantedProcedures: GrantedProcedureRow;
  }
}

export type ProcedureStore = Pick<FeatureCore<'procedures'>, 'db' | 'sealer'>;
