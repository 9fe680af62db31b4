import type { AssistantContent } from 'ai';
import type { ToolOutput } from '../../tools/tool.ts';

export type ReplyPart = Exclude<AssistantContent, string>[number];

export interface CallResult extends Pick<ToolOutput, 'text' | 'image' | 'shows'> {
  callId: string;
  tool: string;
  failed: boolean;
}

/** Which model gave a reply and, where its signatures depend on that, a digest of all that it had been sent. */
export interface Origin {
  by: string;
  after?: string | undefined;
}

export type HistoryEntry =
  | { role: 'user'; text: string }
  | { role: 'assistant'; parts: ReplyPart[]; origin?: Origin }
  | { role: 'tool'; results: CallResult[] };

/** What the model has been told and has said so far. It is plain data, so that it can be stored between turns. */
export type History = HistoryEntry[];

/** How many characters of results a prompt has room for. */
export interface Room {
  /** While it holds stale ones. */
  withStale: number;
  atMost: number;
}

const PAGES_KEPT = 2;
const IMAGES_KEPT = 2;
const STALE_IMAGES = 3;
/** About 16,000 tokens. More would save little, as each step pays to read them from the cache. */
const STALE_CHARACTERS = 64_000;
/** About 100,000 tokens. */
const RESULT_CHARACTERS = 400_000;
const IMAGE_CHARACTERS = 6000;
const DROPPED = '[Dropped to save room. Call again if you still need it.]';

/**
 * Drops what later results have made stale, and the oldest results when there are too many. A provider's cache ends at
 * the first change in a prompt, so it drops seldom, and then much.
 */
export function makeRoom(history: History, room: Room): void {
  const all = readAndUnread(history).flat();
  const stale = staleIn(history);
  const atMost = Math.min(room.atMost, RESULT_CHARACTERS);
  const hasPiledUp = sizeOf(stale) > STALE_CHARACTERS || stale.filter(({ image }) => image).length > STALE_IMAGES;
  if (hasPiledUp || sizeOf(all) > Math.min(room.withStale, atMost)) stale.forEach(drop);
  while (sizeOf(all) > atMost && dropOlder(history));
}

/** Drops the stale results, or else the older half, by size, of those that the model has read. Says if there was any. */
export function dropOlder(history: History): boolean {
  const stale = staleIn(history);
  stale.forEach(drop);
  if (stale.length > 0) return true;
  const kept = readAndUnread(history)[0].filter(({ text, image }) => image || text.length > DROPPED.length);
  let toDrop = sizeOf(kept) / 2;
  for (const result of kept) {
    if (toDrop <= 0) break;
    toDrop -= sizeOf([result]);
    drop(result);
  }
  return kept.length > 0;
}

function staleIn(history: History): CallResult[] {
  let pages = 0;
  let images = 0;
  const [read, unread] = readAndUnread(history);
  return [...read, ...unread].reverse().filter((result, age) => {
    const isStale = (result.shows && pages >= PAGES_KEPT) || (result.image && images >= IMAGES_KEPT);
    if (result.shows === 'page') pages++;
    if (result.image) images++;
    return isStale && age >= unread.length;
  });
}

/** The results that the model has read, and those that it is about to. */
export function readAndUnread(history: History): [CallResult[], CallResult[]] {
  const resultsOf = (entries: HistoryEntry[]): CallResult[] =>
    entries.flatMap((entry) => (entry.role === 'tool' ? entry.results : []));
  return [resultsOf(history.slice(0, -1)), resultsOf(history.slice(-1))];
}

function sizeOf(results: CallResult[]): number {
  return results.reduce((sum, { text, image }) => sum + text.length + (image ? IMAGE_CHARACTERS : 0), 0);
}

function drop(result: CallResult): void {
  Object.assign(result, { text: DROPPED, image: undefined, shows: undefined });
}
