import type { SelectQueryBuilder } from 'kysely';
import type { Tables } from '../../core/store/tables.ts';
import type { FileHolder, FileShelf, HeldFile } from '../../tools/runs/run-files.ts';
import { addFile, contentOf, handleOf, nameOf, numberIn } from './records.ts';
import { whyGone } from './removal.ts';
import type { FileRow, FileStore } from './tables.ts';

/** The store as runs use it. Every node finds the same files there. */
export function shelfIn(store: FileStore): FileShelf {
  const held = async (row: FileRow): Promise<HeldFile> => ({
    handle: `${handleOf(row)}`,
    name: await nameOf(store, row),
    size: row.size,
    source: row.source,
    siteId: row.siteId,
    isMasked: row.masked === 1,
    isGone: whyGone(store, row) !== undefined,
    read: () => contentOf(store, row),
  });
  return {
    async add({ workspaceId, memberId, agent, runId }, file) {
      return held(await addFile(store, { workspaceId, memberId, agentId: agent.id, runId, label: null }, file));
    },
    async find(run, handle) {
      const number = numberIn(handle);
      const row = number && (await filesOf(store, run).where('number', '=', number).executeTakeFirst());
      return row ? held(row) : undefined;
    },
    async list(run) {
      const kept = filesOf(store, run).where('state', 'in', ['kept', 'linked']);
      const rows = await kept.orderBy('number').execute();
      return Promise.all(rows.filter((row) => !whyGone(store, row)).map(held));
    },
  };
}

/** A run's own files, and those that its principal has left for its agent. A visitor's run has none of these. */
function filesOf(
  { db }: FileStore,
  { runId, memberId, agent, label }: FileHolder,
): SelectQueryBuilder<Tables, 'files', FileRow> {
  return db
    .selectFrom('files')
    .selectAll()
    .where((eb) => {
      const fitsLabel = eb('label', 'is', null).or('label', '=', label ?? '');
      const isWaiting = eb.and({ runId: null, agentId: agent.id, memberId: memberId ?? '' }).and(fitsLabel);
      return eb('runId', '=', runId).or(isWaiting);
    });
}
