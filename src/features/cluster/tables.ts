/** One running gateway among those that share a PostgreSQL. SQLite has none. */
export interface NodeRow {
  id: string;
  /** Where the other nodes reach it. Null until it listens. */
  url: string | null;
  /** Where it listens, for the other nodes' dialers to refuse. */
  ports: string;
  addresses: string;
  /** The pauses that sites have asked of it: site ids, each with a time in milliseconds. */
  pauses: string;
  aliveUntil: string;
}

export interface NodeTables {
  nodes: NodeRow;
}
