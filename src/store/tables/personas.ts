export type PersonaTables = Record<never, never>;
