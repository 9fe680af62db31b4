export type TranscriptTables = Record<never, never>;
