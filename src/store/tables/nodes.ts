export type NodeTables = Record<never, never>;
