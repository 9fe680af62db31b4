import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Happening, TranscriptStep } from '../../contract/api/transcripts.ts';
import { timestamp } from '../../contract/stamps.ts';
import { findRow } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { runSignal } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import { reservePositions } from '../../tools/runs/shared-runs.ts';
import { Recording, renumber, type StepExtras, type Taken } from './recording.ts';
import { insertSteps, type Picture, readSteps, type SealedSteps, sealSteps } from './records.ts';
import type { TranscriptStore } from './tables.ts';

/** Steps gather for this long, so that a busy gateway commits them a hundred at a time. */
const GATHER_MS = 100;
const SWEEP_MS = 60_000;
/** So that one deletion never holds the store for long. */
const DELETED_AT_ONCE = 200;

/** Records what happens in this node's runs, and reads any node's back. The caller checks who may read. */
export class Transcripts {
  readonly #store: TranscriptStore;
  readonly #keepMs: number;
  readonly #recordings = new WeakMap<Run, Recording>();
  /** Those with steps that wait, by run id. */
  readonly #unwritten = new Map<string, Recording>();
  /** The runs that will flush before they end. */
  readonly #watched = new WeakSet<Run>();
  readonly #inTurn = pLimit(1);
  readonly #sweeping: Timer;
  #gathering: NodeJS.Timeout | undefined;

  constructor(store: TranscriptStore, { transcriptKeepMs }: { transcriptKeepMs: number }) {
    this.#store = store;
    this.#keepMs = transcriptKeepMs;
    this.#sweeping = repeat(store.log, 'deleting old transcripts', SWEEP_MS, () => this.sweep());
  }

  /** Adds a step and returns at once. Give it unmasked and uncut: both happen as it is written. */
  add(run: Run, happening: Happening, extras: StepExtras = {}): void {
    if (this.#keepMs === 0) return;
    const recording = this.#recordings.get(run) ?? new Recording(run);
    this.#recordings.set(run, recording);
    recording.add(happening, extras);
    if (recording.isEmpty) return;
    this.#unwritten.set(run.id, recording);
    this.#writeSoon();
    if (this.#watched.has(run)) return;
    this.#watched.add(run);
    run.onEnd(() => {
      this.#watched.delete(run);
      return this.flush(run.id);
    });
  }

  /** Resolves once the steps that this node has of a run are in the store. */
  async flush(runId: string): Promise<void> {
    await this.#unwritten.get(runId)?.pictured();
    await this.#write();
  }

  /** The steps after a position that are in the store, and not due for deletion. */
  read(runId: string, page: { after: number; limit: number }): Promise<TranscriptStep[]> {
    return readSteps(this.#store, runId, { ...page, since: timestamp(-this.#keepMs) });
  }

  async picture(runId: string, position: number): Promise<Picture | undefined> {
    const row = await findRow(this.#store.db, 'pictures', { id: `${runId}:${position}` });
    if (!row || row.createdAt <= timestamp(-this.#keepMs)) return undefined;
    return (await this.#store.sealer.unseal<Picture>('pictures', row)).reveal();
  }

  /** Deletes what has been kept for long enough. */
  async sweep(): Promise<void> {
    const { db } = this.#store;
    for (const table of ['pictures', 'transcriptParts'] as const) {
      const old = db
        .selectFrom(table)
        .select('id')
        .where('createdAt', '<=', timestamp(-this.#keepMs))
        .limit(DELETED_AT_ONCE);
      while ((await db.deleteFrom(table).where('id', 'in', old).executeTakeFirst()).numDeletedRows > 0n)
        await nextTurn();
    }
  }

  async close(): Promise<void> {
    await this.#sweeping.close();
    await Promise.all([...this.#unwritten.values()].map((recording) => recording.pictured()));
    await this.#write();
    clearTimeout(this.#gathering);
  }

  #writeSoon(): void {
    this.#gathering ??= setTimeout(async () => {
      await this.#write();
      this.#gathering = undefined;
      if (this.#unwritten.size > 0) this.#writeSoon();
    }, GATHER_MS).unref();
  }

  #write(): Promise<void> {
    const { db, signals } = this.#store;
    return this.#inTurn(async () => {
      const sealing = [...this.#unwritten.values()].flatMap((recording) => this.#seal(recording));
      // A workspace that was just deleted has no key, which must not cost the others their steps.
      const sealed = await Promise.all(sealing.map((part) => part.catch(this.#logFailure)));
      const batch = sealed.filter((part) => part !== undefined);
      if (batch.length > 0) await insertSteps(db, batch);
      for (const { part } of batch) signals.notify(runSignal(part.runId));
    }).catch(this.#logFailure);
  }

  #seal(recording: Recording): Promise<SealedSteps>[] {
    const { run } = recording;
    const parts: Promise<SealedSteps>[] = [];
    const inOrder = pLimit(1);
    for (let taken = recording.take(); taken.steps.length > 0; taken = recording.take()) {
      const part = taken;
      parts.push(inOrder(() => this.#sealPart(run, part)));
    }
    if (recording.isEmpty) this.#unwritten.delete(run.id);
    return parts;
  }

  /** Several nodes may add to an outside caller's transcript, so there the store hands out the positions. */
  async #sealPart({ id: runId, options, caller }: Run, taken: Taken): Promise<SealedSteps> {
    const { db, nodeId } = this.#store;
    const { steps, pictures } =
      nodeId && options.tokenId ? renumber(taken, await reservePositions(db, runId, taken.steps.length)) : taken;
    return sealSteps(this.#store, { runId, workspaceId: caller.workspaceId }, steps, pictures);
  }

  readonly #logFailure = (error: unknown): undefined =>
    void this.#store.log.error({ err: error }, 'keeping transcripts failed');
}
