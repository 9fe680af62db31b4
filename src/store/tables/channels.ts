export type ChannelTables = Record<never, never>;
