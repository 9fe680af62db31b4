export type OperationTables = Record<never, never>;
