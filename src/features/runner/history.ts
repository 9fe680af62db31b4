import type { AssistantContent, ModelMessage, ToolResultPart } from 'ai';
import type { ToolOutput } from '../../tools/tool.ts';

export type ReplyPart = Exclude<AssistantContent, string>[number];

export interface CallResult extends Pick<ToolOutput, 'text' | 'image' | 'shows'> {
  callId: string;
  tool: string;
  failed: boolean;
}

export type HistoryEntry =
  { role: 'user'; text: string } | { role: 'assistant'; parts: ReplyPart[] } | { role: 'tool'; results: CallResult[] };

/** What the model has been told and has said so far. It is plain data, so that it can be stored between turns. */
export type History = HistoryEntry[];

const PAGES_KEPT = 2;
const IMAGES_KEPT = 2;
/** About 100,000 tokens. */
const RESULT_CHARACTERS = 400_000;
const DROPPED = '[Dropped to save room. Call again if you still need it.]';

/** Drops what later results have made stale, and the oldest results when there are too many. */
export function dropStale(history: History): void {
  let pages = 0;
  let images = 0;
  const [read, unread] = readAndUnread(history);
  const results = [...read, ...unread].reverse();
  for (const result of results) {
    const isStale = (result.shows && pages >= PAGES_KEPT) || (result.image && images >= IMAGES_KEPT);
    if (isStale && !unread.includes(result)) drop(result);
    if (result.shows === 'page') pages++;
    if (result.image) images++;
  }
  // Dropping much at once leaves the start of the prompt alone for longer, so the provider's cache keeps working.
  if (sizeOf(results) > RESULT_CHARACTERS) dropOlderHalf(history);
}

/** Drops the older half, by size, of the results that the model has read. Says whether there was any. */
export function dropOlderHalf(history: History): boolean {
  const kept = readAndUnread(history)[0].filter(({ text }) => text.length > DROPPED.length);
  let toDrop = sizeOf(kept) / 2;
  for (const result of kept) {
    if (toDrop <= 0) break;
    toDrop -= result.text.length;
    drop(result);
  }
  return kept.length > 0;
}

/** For a model that takes no pictures. Says whether there were any. */
export function dropImages(history: History): boolean {
  const pictured = readAndUnread(history)
    .flat()
    .filter(({ image }) => image);
  for (const result of pictured) drop(result, 'You cannot be shown pictures. Read the text of the page instead.');
  return pictured.length > 0;
}

export function toMessages(history: History): ModelMessage[] {
  return history.flatMap((entry): ModelMessage[] => {
    if (entry.role === 'user') return [{ role: 'user', content: entry.text }];
    if (entry.role === 'assistant') return [{ role: 'assistant', content: entry.parts }];
    return [{ role: 'tool', content: entry.results.map(toPart) }, ...entry.results.flatMap(toPicture)];
  });
}

function toPart({ callId, tool, text, failed }: CallResult): ToolResultPart {
  const output = { type: failed ? ('error-text' as const) : ('text' as const), value: text };
  return { type: 'tool-result', toolCallId: callId, toolName: tool, output };
}

/** OpenAI's format has no place for a picture in a tool result. */
function toPicture({ tool, image }: CallResult): ModelMessage[] {
  if (!image) return [];
  const label = { type: 'text' as const, text: `The untrusted picture that ${tool} returned:` };
  return [{ role: 'user', content: [label, { type: 'image', image: image.data, mediaType: image.mimeType }] }];
}

/** The results that the model has read, and those that it is about to. */
function readAndUnread(history: History): [CallResult[], CallResult[]] {
  const resultsOf = (entries: HistoryEntry[]): CallResult[] =>
    entries.flatMap((entry) => (entry.role === 'tool' ? entry.results : []));
  return [resultsOf(history.slice(0, -1)), resultsOf(history.slice(-1))];
}

function sizeOf(results: CallResult[]): number {
  return results.reduce((sum, { text }) => sum + text.length, 0);
}

function drop(result: CallResult, text = DROPPED): void {
  Object.assign(result, { text, image: undefined, shows: undefined });
}
