import { setImmediate as yieldTurn } from 'node:timers/promises';
import { timestamp } from '../../contract/stamps.ts';
import { atomically, type Database, deleteRows, updateRows } from '../../core/store/database.ts';
import type { FileRow, FileState, FileStore } from './tables.ts';

/** Far longer than the largest file takes to write. One that is still unfinished then was cut off by a crash. */
const WRITING_MS = 10 * 60_000;
/** For this long after a file's time is up, its row still says so. */
const REMEMBERED_MS = 7 * 86_400_000;
const AT_ONCE = 200;

const CAUSES: Partial<Record<FileState, string>> = {
  writing: 'It was not stored completely.',
  expired: 'It has been deleted for its age.',
  displaced: 'It made room for newer files, as fetched files do.',
  deleted: 'A member has deleted it.',
  personal: "It was not stored, since it may hold a persona's details.",
};

/** Why a file's content cannot be had, if it cannot. */
export function whyGone({ fileKeepMs }: FileStore, { state, createdAt }: FileRow): string | undefined {
  return CAUSES[state] ?? (createdAt <= timestamp(-fileKeepMs) ? CAUSES.expired : undefined);
}

/** Deletes a file's content. Its row stays to say why, as do those of the runs that were given it. */
export function dropContent(db: Database, id: string, state: FileState): Promise<void> {
  return atomically(db, async (tx) => {
    await deleteRows(tx, 'fileParts', { fileId: id });
    await updateRows(tx, 'files', { id }, { state });
    await updateRows(tx, 'files', { contentId: id, state: 'linked' }, { state });
  });
}

/** Deletes what has been kept for long enough, a file at a time. */
export async function sweepFiles({ db, fileKeepMs }: FileStore): Promise<void> {
  const olderThan = async (ms: number, states: FileState[]): Promise<string[]> => {
    const old = db.selectFrom('files').select('id').where('state', 'in', states);
    return (await old.where('createdAt', '<=', timestamp(-ms)).limit(AT_ONCE).execute()).map(({ id }) => id);
  };
  const each = async (ms: number, states: FileState[], remove: (id: string) => Promise<unknown>): Promise<void> => {
    for (let ids = await olderThan(ms, states); ids.length > 0; ids = await olderThan(ms, states))
      for (const id of ids) await remove(id).then(() => yieldTurn());
  };
  const forget = (id: string): Promise<boolean> => deleteRows(db, 'files', { id });
  await each(fileKeepMs, ['kept', 'linked'], (id) => dropContent(db, id, 'expired'));
  await each(WRITING_MS, ['writing'], forget);
  await each(fileKeepMs + REMEMBERED_MS, ['expired', 'displaced', 'deleted', 'personal'], forget);
}
