import type { RowKey } from '../../core/store/tables.ts';
import type { History } from '../runner/history.ts';
import { putWhole, readWhole } from './entries.ts';
import type { ChatStore } from './tables.ts';

/** What a conversation carries from one turn to the next. */
export interface Memory {
  history: History;
  /** The hosts that the person named in their own words, and that have not been added since. */
  named: string[];
}

/** About 150,000 tokens. */
const HISTORY_CHARACTERS = 600_000;
const NAMES_KEPT = 1000;

export async function recall(store: ChatStore, id: string): Promise<Memory> {
  return (await readWhole<Memory>(store, 'conversationMemories', id)) ?? { history: [], named: [] };
}

/** Stores it without pictures, and without the oldest turns once it is too long. */
export function remember(store: ChatStore, place: RowKey, memory: Memory): Promise<void> {
  const history = memory.history.map((entry) =>
    entry.role === 'tool' ? { ...entry, results: entry.results.map(({ image: _, ...result }) => result) } : entry,
  );
  let size = 0;
  let start = history.findLastIndex(({ role }) => role === 'user');
  for (const [index, entry] of [...history.entries()].reverse()) {
    size += JSON.stringify(entry).length;
    if (entry.role === 'user' && size <= HISTORY_CHARACTERS) start = index;
  }
  const kept: Memory = { history: history.slice(start), named: [...new Set(memory.named)].slice(-NAMES_KEPT) };
  return putWhole(store, 'conversationMemories', place, kept);
}
