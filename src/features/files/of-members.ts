import type { SelectQueryBuilder } from 'kysely';
import type { FileSummary } from '../../contract/api/files.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import type { Tables } from '../../core/store/tables.ts';
import { ensureKept, type FilePlace, handleOf, linkFile, nameOf } from './records.ts';
import { whyGone } from './removal.ts';
import type { FileRow, FileStore } from './tables.ts';

/** As with runs, a member sees their own, and an admin those of anonymous visitors too. */
export function filesSeenBy(db: Database, viewer: Member): SelectQueryBuilder<Tables, 'files', FileRow> {
  return db
    .selectFrom('files')
    .selectAll()
    .where('workspaceId', '=', viewer.workspaceId)
    .where('state', '!=', 'writing')
    .where((eb) => {
      const own = eb('memberId', '=', viewer.id);
      return viewer.role === 'admin' ? own.or('memberId', 'is', null) : own;
    });
}

export function findFile(db: Database, viewer: Member, id: string): Promise<FileRow> {
  return filesSeenBy(db, viewer)
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => new KeyporterError('not_found', 'There is no such file. See `keyporter file ls`.'));
}

export async function showFile(store: FileStore, row: FileRow): Promise<FileSummary> {
  const { id, source, runId, agentId, createdAt } = row;
  return {
    ...{ id, handle: handleOf(row), name: await nameOf(store, row), bytes: row.size, source, runId, agentId },
    masked: row.masked === 1,
    gone: whyGone(store, row) ?? null,
    createdAt,
    expiresAt: new Date(Date.parse(createdAt) + store.fileKeepMs).toISOString(),
  };
}

/** Checks files that a member wants to start runs with. What it gives hands them to one run, in its transaction. */
export async function filesToGive(
  store: FileStore,
  member: Member,
  ids: string[],
): Promise<(tx: Database, run: Omit<FilePlace, 'label'>) => Promise<void>> {
  const rows = await Promise.all([...new Set(ids)].map((id) => findFile(store.db, member, id)));
  for (const row of rows) ensureKept(store, row);
  return async (tx, run) => {
    const inside = { ...store, db: tx, sealer: store.sealer.in(tx) };
    for (const row of rows) await linkFile(inside, { ...run, label: null }, row);
  };
}
