import type { RowKey } from '../../core/store/tables.ts';
import type { History } from '../runner/history.ts';
import { withoutPicture } from '../runner/pictures.ts';
import { putWhole, readWhole } from './entries.ts';
import type { ChatStore } from './tables.ts';

/** What a conversation carries from one turn to the next. */
export interface Memory {
  history: History;
  /** The hosts that the person named in their own words, and that have not been added since. */
  named: string[];
  /** The person's. */
  timeZone?: string | undefined;
}

/** About 150,000 tokens. */
const HISTORY_CHARACTERS = 600_000;
const CHARACTERS_AFTER_CUT = 450_000;
const NAMES_KEPT = 1000;

export async function recall(store: ChatStore, id: string): Promise<Memory> {
  return (await readWhole<Memory>(store, 'conversationMemories', id)) ?? { history: [], named: [] };
}

/** Stores it without pictures, and without the oldest turns once it is too long. */
export function remember(store: ChatStore, place: RowKey, memory: Memory): Promise<void> {
  const history = memory.history.map((entry) =>
    entry.role === 'tool' ? { ...entry, results: entry.results.map(withoutPicture) } : entry,
  );
  const sizes = history.map((entry) => JSON.stringify(entry).length);
  // Each cut ends the provider's cache, so it makes room for several turns.
  const room = sizes.reduce((a, b) => a + b, 0) > HISTORY_CHARACTERS ? CHARACTERS_AFTER_CUT : HISTORY_CHARACTERS;
  let size = 0;
  let start = history.findLastIndex(({ role }) => role === 'user');
  for (const [index, entry] of [...history.entries()].reverse()) {
    size += sizes[index] ?? 0;
    if (entry.role === 'user' && size <= room) start = index;
  }
  const kept: Memory = {
    ...memory,
    history: history.slice(start),
    named: [...new Set(memory.named)].slice(-NAMES_KEPT),
  };
  return putWhole(store, 'conversationMemories', place, kept);
}
