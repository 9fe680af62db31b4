import pLimit from 'p-limit';

/**
 * Hands work to whichever node is free. A job names a row, and its worker claims that row in the store before doing
 * anything, so a job that comes twice does no harm. A job is never retried: what it did to a site may not be repeatable.
 */
export interface Queue {
  send(name: string, id: string): Promise<void>;
  /** Registers this node's worker. Do so before the first `send`. */
  work(name: string, concurrency: number, worker: (id: string) => Promise<void>): Promise<void>;
  /** Starts no more jobs on this node. Those under way go on, and may still send others. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** The queue of a single node. It keeps nothing: after a restart, whoever owns the rows sends their jobs again. */
export function localQueue(onFailure: (error: unknown) => void): Queue {
  const workers = new Map<string, (id: string) => void>();
  const stop = async (): Promise<void> => workers.clear();
  return {
    send: async (name, id) => void workers.get(name)?.(id),
    async work(name, concurrency, worker) {
      const limit = pLimit(concurrency);
      workers.set(name, (id) => limit(() => (workers.has(name) ? worker(id) : undefined)).catch(onFailure));
    },
    drain: stop,
    close: stop,
  };
}
