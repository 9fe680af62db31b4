import type { Core } from '../../core/core.ts';
import type { Pace } from '../../engines/fetch/pace.ts';
import type { Homes } from '../../engines/session/homes.ts';
import type { Runs } from '../../tools/runs/runs.ts';

/** Where one of the gateways that share a PostgreSQL listens. `id` is the gateway's, and the row goes with it. */
export interface NodeRow {
  id: string;
  /** Where the other nodes reach it. */
  url: string;
  /** For the other nodes' dialers to refuse. */
  ports: string;
  addresses: string;
  /** The pauses that sites have asked of it: site ids, each with the milliseconds that are left. */
  pauses: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    nodes: NodeRow;
  }
}

export interface ClusterParts extends Core {
  runs: Runs;
  pace: Pace;
  homes: Homes;
  /** Signs with a key that only holders of the master key have. */
  sign(values: (string | number)[]): string;
}
