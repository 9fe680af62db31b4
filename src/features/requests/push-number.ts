import { Secret } from '../../contract/secret.ts';
import { deleteRows, findRow, putRow } from '../../core/store/database.ts';
import type { RequestRow, RequestStore } from './tables.ts';

/** Keeps the number that a push asks to match, where every node can show it, or forgets it. */
export async function keepNumber(
  { db, sealer }: RequestStore,
  { id, workspaceId }: RequestRow,
  number: string | undefined,
): Promise<void> {
  if (number === undefined) return void (await deleteRows(db, 'requestCodes', { id }));
  const sealed = await sealer.seal('requestCodes', { id, workspaceId }, new Secret(number));
  await putRow(db, 'requestCodes', { id, workspaceId, sealed });
}

/** The number of a push that still waits. */
export async function numberOf({ db, sealer }: RequestStore, { id, kind, status }: RequestRow): Promise<string | null> {
  const row = kind === 'push' && status === 'open' ? await findRow(db, 'requestCodes', { id }) : undefined;
  return row ? (await sealer.unseal<string>('requestCodes', row)).reveal() : null;
}
