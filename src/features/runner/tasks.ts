import type { RunOutcome } from '../../contract/api/runs.ts';
import { Secret } from '../../contract/secret.ts';
import type { Keyring } from '../../core/keys/keyring.ts';
import type { PlayedPersona } from '../../core/policy/lease.ts';
import type { Database } from '../../core/store/database.ts';
import type { SealedRow } from '../../core/store/tables.ts';

/** What a built-in run was asked, and how it came out. Both quote private pages, so it is sealed. */
export interface Task {
  text: string | null;
  /** In place of the definition's. */
  model?: string | undefined;
  target?: string;
  persona?: PlayedPersona;
  outcome?: RunOutcome;
}

type Place = Omit<SealedRow, 'sealed'>;

export async function sealTask(keyring: Keyring, { id, workspaceId }: Place, task: Task): Promise<SealedRow> {
  return { id, workspaceId, sealed: await keyring.seal('tasks', { id, workspaceId }, new Secret(task)) };
}

export async function openTask(keyring: Keyring, row: SealedRow): Promise<Task> {
  return (await keyring.unseal<Task>('tasks', row)).reveal();
}

export async function readTask(db: Database, keyring: Keyring, runId: string): Promise<Task> {
  return openTask(keyring, await db.selectFrom('tasks').selectAll().where('id', '=', runId).executeTakeFirstOrThrow());
}

export async function updateTask(db: Database, keyring: Keyring, place: Place, task: Task): Promise<void> {
  const { sealed } = await sealTask(keyring, place, task);
  await db.updateTable('tasks').set({ sealed }).where('id', '=', place.id).execute();
}
