import type { Opening } from '../../core/policy/address.ts';
import type { FeatureCore } from '../feature.ts';

/** A private host that the owner has opened for the whole installation. */
export interface PrivateHostRow {
  /** As `nameOf` writes it. */
  host: string;
  openedAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    privateHosts: PrivateHostRow;
  }
}

export interface NetworkParts extends FeatureCore {
  /** Those of `--allow-private`. */
  openings: Opening[];
  /** Resolves once the dialers of all nodes go by what is stored. */
  spread(): Promise<void>;
}
