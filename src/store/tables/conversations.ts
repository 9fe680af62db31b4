export type ConversationTables = Record<never, never>;
