import { randomInt } from 'node:crypto';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { sizeInWords } from '../../contract/file-name.ts';
import { LIMITS } from '../../contract/limits.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { type Database, deleteRows, findRow, insertRow, updateRows } from '../../core/store/database.ts';
import { flag } from '../../core/store/tables.ts';
import type { NewFile } from '../../tools/runs/run-files.ts';
import { inTransaction } from '../handler.ts';
import { whyGone } from './removal.ts';
import { makeRoom } from './room.ts';
import type { FileRow, FileStore } from './tables.ts';

/** Whose a file is, and which runs have it. */
export type FilePlace = Pick<FileRow, 'workspaceId' | 'memberId' | 'agentId' | 'runId' | 'label'>;

/** Small enough that no write, backup or key rotation holds the store for long. */
const PART_BYTES = 512 * 1024;
/** A run counts its own files from 1. Those that wait for an agent's runs have numbers that no run reaches. */
const WAITING_NUMBERS = [10_000_000, 100_000_000] as const;

export function handleOf({ number }: FileRow): string | null {
  return number === null ? null : `file${number}`;
}

export function numberIn(handle: string): number | undefined {
  const digits = /^file(\d{1,9})$/.exec(handle)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Stores a file. Once this resolves, all of it is committed. */
export async function addFile(store: FileStore, place: FilePlace, file: NewFile): Promise<FileRow> {
  const { name, bytes, source, siteId = null, isMasked = false, isWithheld = false } = file;
  if (bytes.length > LIMITS.fileBytes) {
    const detail = `The file is over the limit of ${sizeInWords(LIMITS.fileBytes)}. Compress or split it.`;
    throw new KeyporterError('request_too_large', detail);
  }
  const id = newId('file');
  const facts = { id, contentId: id, source, siteId, size: bytes.length, masked: flag(isMasked) };
  const isLong = bytes.length > PART_BYTES;
  const state = isWithheld ? 'personal' : isLong ? 'writing' : 'kept';
  const row = await inTransaction(store, async (inside) => {
    const added = await addRow(inside, { ...place, ...facts, state, createdAt: timestamp() }, name);
    if (state === 'kept') await writeParts(inside, added, bytes);
    return added;
  });
  if (state !== 'writing') return row;
  try {
    await writeParts(store, row, bytes);
    await updateRows(store.db, 'files', { id, state }, { state: 'kept' });
    return { ...row, state: 'kept' };
  } catch (error) {
    // If the store is out of reach for this too, the sweep does it.
    await deleteRows(store.db, 'files', { id }).catch(() => undefined);
    throw error;
  }
}

/** Gives a run a file that is stored already, without copying it. Call it in a transaction. */
export async function linkFile(store: FileStore, place: FilePlace, original: FileRow): Promise<FileRow> {
  const link = { ...original, ...place, id: newId('file'), source: 'member', siteId: null, state: 'linked' } as const;
  return addRow(store, link, await nameOf(store, original));
}

async function addRow(store: FileStore, facts: Omit<FileRow, 'number' | 'sealed'>, name: string): Promise<FileRow> {
  const { db, sealer } = store;
  const sealed = await sealer.seal('files', facts, new Secret(name));
  const row = { ...facts, sealed, number: await nextNumber(db, facts) };
  if (row.state !== 'personal') await makeRoom(db, store, row);
  await insertRow(db, 'files', row);
  return row;
}

async function nextNumber(db: Database, { runId, agentId }: FilePlace): Promise<number | null> {
  if (!runId) return agentId ? randomInt(...WAITING_NUMBERS) : null;
  const ofRun = db.selectFrom('files').select('number').where('runId', '=', runId);
  return ((await ofRun.orderBy('number', 'desc').limit(1).executeTakeFirst())?.number ?? 0) + 1;
}

async function writeParts({ db, sealer }: FileStore, { id, workspaceId }: FileRow, bytes: Uint8Array): Promise<void> {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < whole.length; at += PART_BYTES) {
    // SQLite answers without ever waiting, so other callers would get no turn.
    if (at > 0) await yieldTurn();
    const part = { id: `${id}:${at / PART_BYTES}`, workspaceId, fileId: id };
    const content = new Secret(whole.toString('base64', at, at + PART_BYTES));
    await insertRow(db, 'fileParts', { ...part, sealed: await sealer.seal('fileParts', part, content) });
  }
}

export async function nameOf({ sealer }: FileStore, row: FileRow): Promise<string> {
  return (await sealer.unseal<string>('files', row)).reveal();
}

export function ensureKept(store: FileStore, row: FileRow): void {
  const cause = whyGone(store, row);
  if (cause) throw gone(row, cause);
}

/** All of a file's bytes, or the reason why they are gone. */
export async function contentOf(store: FileStore, row: FileRow): Promise<Buffer> {
  ensureKept(store, row);
  const parts: Buffer[] = [];
  while (parts.length * PART_BYTES < row.size) {
    if (parts.length > 0) await yieldTurn();
    const part = await findRow(store.db, 'fileParts', { id: `${row.contentId}:${parts.length}` });
    if (!part) throw gone(row, 'Its content has been deleted.');
    parts.push(Buffer.from((await store.sealer.unseal<string>('fileParts', part)).reveal(), 'base64'));
  }
  return Buffer.concat(parts);
}

function gone(row: FileRow, cause: string): KeyporterError {
  return new KeyporterError('file_gone', `${handleOf(row) ?? row.id} is gone. ${cause} Get it anew from its source.`);
}
