import type { Database } from './database.ts';

const waiting = new WeakMap<Database, Map<string, Promise<unknown>>>();

/**
 * Lets the callers that want the same thing in one turn of the event loop share one read, which is most of what a busy
 * gateway asks its store. The read starts after the last of them has asked, so none gets an answer older than its
 * question, as it would from a cache. They share the result too, and must not change it.
 */
export function sharedRead<T>(db: Database, question: unknown[], read: () => Promise<T>): Promise<T> {
  const reads = waiting.get(db) ?? new Map<string, Promise<unknown>>();
  waiting.set(db, reads);
  const key = JSON.stringify(question);
  const answer =
    reads.get(key) ??
    new Promise((resolve) => setImmediate(resolve)).then(() => {
      reads.delete(key);
      return read();
    });
  reads.set(key, answer);
  return answer as Promise<T>;
}
