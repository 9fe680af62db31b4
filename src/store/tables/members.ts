export type MemberTables = Record<never, never>;
