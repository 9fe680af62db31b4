import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Named } from '../../contract/api/route.ts';
import type { RunOutcome } from '../../contract/api/runs.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Database } from '../../core/store/database.ts';
import type { RowKey, SealedRow } from '../../core/store/tables.ts';
import type { RunnerStore } from './tables.ts';

/** The persona that a run plays. */
export interface PlayedPersona extends Named {
  /** It keeps its account, address and session between runs. */
  persistent: boolean;
  /** The only sites that the run may open. All of them cover its target. */
  siteIds: string[];
  /** Those among them whose login it may use. */
  loginSiteIds: string[];
}

/** What a built-in run was asked, and how it came out. Both quote private pages, so it is sealed. */
export interface Task {
  text: string | null;
  /** In place of the definition's. */
  model?: string | undefined;
  /** Whose date the model is told. */
  timeZone?: string | undefined;
  /** All that a run without a model does. */
  call?: { name: string; input: object };
  target?: string;
  persona?: PlayedPersona;
  outcome?: RunOutcome;
}

export async function sealTask(
  sealer: RunnerStore['sealer'],
  { id, workspaceId }: RowKey,
  task: Task,
): Promise<SealedRow> {
  return { id, workspaceId, sealed: await sealer.seal('tasks', { id, workspaceId }, new Secret(task)) };
}

export async function openTask(sealer: RunnerStore['sealer'], row: SealedRow): Promise<Task> {
  return (await sealer.unseal<Task>('tasks', row)).reveal();
}

/** Whoever started a run, and a schedule's webhook, must be able to fetch its outcome whatever the setting. */
export const OUTCOME_KEPT_MS = 3_600_000;

/** A task quotes what its transcript does, so it is kept for as long. */
export async function deleteOldTasks(db: Database, keepMs: number): Promise<void> {
  const ended = db.selectFrom('tasks').innerJoin('runs', 'runs.id', 'tasks.id').select('tasks.id');
  const some = ended.where('endedAt', '<=', timestamp(-Math.max(keepMs, OUTCOME_KEPT_MS))).limit(200);
  while ((await db.deleteFrom('tasks').where('id', 'in', some).executeTakeFirst()).numDeletedRows > 0n)
    await yieldTurn();
}
