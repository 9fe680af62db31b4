import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Happening, TranscriptStep } from '../../contract/api/transcripts.ts';
import { timestamp } from '../../contract/time.ts';
import type { Access } from '../../core/core.ts';
import { runSignal } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import { maskOf } from '../../tools/runs/run-mask.ts';
import { reservePositions } from '../../tools/runs/shared-runs.ts';
import { Recording, renumber, type StepExtras, type Taken } from './recording.ts';
import {
  deleteSomeOld,
  insertSteps,
  type Picture,
  readPicture,
  readSteps,
  type SealedSteps,
  sealSteps,
} from './records.ts';

/** Steps gather for this long, so that a busy gateway commits them a hundred at a time. */
const GATHER_MS = 100;
const SWEEP_MS = 60_000;
/** Whoever started a run, and a schedule's webhook, must be able to fetch its outcome whatever the setting. */
const OUTCOME_KEPT_MS = 3_600_000;

/** Records what happens in this node's runs, and reads any node's back. The caller checks who may read. */
export class Transcripts {
  readonly #access: Access;
  readonly #keepMs: number;
  readonly #recordings = new WeakMap<Run, Recording>();
  /** Those with steps that wait, by run id. */
  readonly #unwritten = new Map<string, Recording>();
  /** The runs that will flush before they end. */
  readonly #watched = new WeakSet<Run>();
  readonly #inTurn = pLimit(1);
  readonly #sweeping: NodeJS.Timeout;
  #gathering: NodeJS.Timeout | undefined;

  constructor(access: Access, { transcriptKeepMs }: { transcriptKeepMs: number }) {
    this.#access = access;
    // Dates end somewhere, and a setting of many centuries means for ever.
    this.#keepMs = Math.min(transcriptKeepMs, Date.now());
    this.#sweeping = setInterval(() => this.sweep().catch(this.#logFailure), SWEEP_MS).unref();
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

  /** A text of the run without secrets and personal details, for whatever else stores one. */
  mask(run: Run, text: string): string {
    return maskOf(run).kept(text);
  }

  /** Resolves once the steps that this node has of a run are in the store. */
  async flush(runId: string): Promise<void> {
    await this.#unwritten.get(runId)?.developed();
    await this.#write();
  }

  /** The steps after a position that are in the store, and not due for deletion. */
  read(runId: string, page: { after: number; limit: number }): Promise<TranscriptStep[]> {
    return readSteps(this.#access, runId, { ...page, since: timestamp(-this.#keepMs) });
  }

  picture(runId: string, position: number): Promise<Picture | undefined> {
    return readPicture(this.#access, runId, { position, since: timestamp(-this.#keepMs) });
  }

  /** Deletes what has been kept for long enough. */
  async sweep(): Promise<void> {
    const before = { steps: timestamp(-this.#keepMs), tasks: timestamp(-Math.max(this.#keepMs, OUTCOME_KEPT_MS)) };
    while (await deleteSomeOld(this.#access.db, before)) await nextTurn();
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeping);
    await Promise.all([...this.#unwritten.values()].map((recording) => recording.developed()));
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
    const { db, signals } = this.#access;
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
  async #sealPart({ id: runId, tokenId, caller }: Run, taken: Taken): Promise<SealedSteps> {
    const { db, keyring, nodeId } = this.#access;
    const { steps, pictures } =
      nodeId && tokenId ? renumber(taken, await reservePositions(db, runId, taken.steps.length)) : taken;
    return sealSteps(keyring, { runId, workspaceId: caller.workspaceId }, steps, pictures);
  }

  readonly #logFailure = (error: unknown): undefined =>
    void this.#access.log.error({ err: error }, 'keeping transcripts failed');
}
