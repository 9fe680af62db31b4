import PgBoss from 'pg-boss';
import type { Secret } from '../../contract/secret.ts';
import type { Database } from '../../core/store/database.ts';
import { connectionTo } from '../../core/store/postgres.ts';
import type { Queue } from '../../core/store/queue.ts';
import { Signals } from '../../core/store/signals.ts';
import { startInTurn } from '../../core/store/start-lock.ts';

type Job = PgBoss.Job<{ id: string }>;

/** A few at a time, so that a burst of jobs spreads over the nodes. */
const TAKEN_AT_ONCE = 4;

/**
 * The queue that the nodes of one PostgreSQL share. pg-boss keeps it in a schema of its own, and hands each job to one
 * node. Its retries are off: what a job did to a site may not be repeatable, and a lost job is sent again from its row.
 */
export async function sharedQueue(db: Database, url: Secret, onFailure: (error: unknown) => void): Promise<Queue> {
  const boss = new PgBoss({ ...(connectionTo(url) as PgBoss.DatabaseOptions), max: 2, schedule: false, retryLimit: 0 });
  boss.on('error', onFailure);
  await startInTurn(db, () => boss.start());
  const signals = new Signals();
  const draining = new AbortController();
  const loops: Promise<void>[] = [];

  /** pg-boss's own workers wait for a whole batch, and a run may last an hour beside one that takes a second. */
  async function keepTaking(name: string, concurrency: number, worker: (id: string) => Promise<void>): Promise<void> {
    const { signal } = draining;
    let room = concurrency;
    const look = async (): Promise<Job[] | undefined> => {
      if (room === 0 || signal.aborted) return undefined;
      const jobs: Job[] = await boss.fetch(name, { batchSize: Math.min(room, TAKEN_AT_ONCE) });
      return jobs.length > 0 ? jobs : undefined;
    };
    while (!signal.aborted) {
      for (const job of (await signals.until(name, look, { timeoutMs: Number.POSITIVE_INFINITY, signal })) ?? []) {
        room--;
        void Promise.all([worker(job.data.id).catch(onFailure), boss.deleteJob(name, job.id).catch(onFailure)]).then(
          () => {
            room++;
            signals.notify(name);
          },
        );
      }
    }
  }

  async function drain(): Promise<void> {
    draining.abort();
    await Promise.all(loops);
  }

  return {
    async send(name, id) {
      await boss.send(name, { id });
      signals.notify(name);
    },
    async work(name, concurrency, worker) {
      await startInTurn(db, () => boss.createQueue(name));
      loops.push(keepTaking(name, concurrency, worker).catch(onFailure));
    },
    drain,
    async close() {
      await drain();
      await boss.stop({ graceful: false });
    },
  };
}
