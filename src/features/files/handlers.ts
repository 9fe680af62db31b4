import type { fileRoutes } from '../../contract/api/files.ts';
import { isOver } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { plainFileName, sizeInWords } from '../../contract/file-name.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import { noSuchRun, runsSeenBy } from '../../tools/runs/records.ts';
import type { RunRow } from '../../tools/runs/tables.ts';
import type { Handlers } from '../handler.ts';
import { fileResponse } from '../http/file-response.ts';
import { filesSeenBy, findFile, showFile } from './of-members.ts';
import { addFile, contentOf, type FilePlace, handleOf, nameOf, numberIn } from './records.ts';
import { dropContent } from './removal.ts';
import type { FileRow, FileStore } from './tables.ts';

const RUN_ID = /^run_[\da-f]{16}$/;

export const fileHandlers: Handlers<typeof fileRoutes, FileStore> = {
  'GET /api/v1/files': async ({ member, query: { run, agent, handle, limit } }, store) => {
    const { db } = store;
    // A file that was stored only to start runs with is listed as theirs.
    const given = db.selectFrom('files').select('contentId').whereRef('contentId', '!=', 'id');
    let files = filesSeenBy(db, member).where((eb) => eb('agentId', 'is not', null).or('id', 'not in', given));
    if (agent !== undefined) files = files.where('agentId', '=', (await findAgent(db, member, agent)).id);
    if (handle !== undefined) files = files.where('number', '=', numberIn(handle) ?? 0);
    if (run !== undefined && RUN_ID.test(run)) files = files.where('runId', '=', (await findRun(db, member, run)).id);
    else if (run !== undefined) {
      const labelled = db.selectFrom('runs').select('runs.id').where(runsSeenBy(member)).where('runs.label', '=', run);
      files = files.where((eb) => eb('label', '=', run).or('runId', 'in', labelled));
    }
    const rows = await files.orderBy('createdAt', 'desc').orderBy('number', 'desc').limit(limit).execute();
    return Promise.all(rows.map((row) => showFile(store, row)));
  },

  'PUT /api/v1/files': async ({ member, query, body }, store) => {
    const place = await placeFor(store.db, member, query);
    const row = await addFile(store, place, { name: plainFileName(query.name), bytes: body, source: 'member' });
    await record(store.db, member, 'file.put', row);
    return showFile(store, row);
  },

  'GET /api/v1/files/{id}': async ({ member, params }, store) =>
    showFile(store, await findFile(store.db, member, params.id)),

  'GET /api/v1/files/{id}/content': async ({ member, params }, store) => {
    const row = await findFile(store.db, member, params.id);
    const bytes = await contentOf(store, row);
    await record(store.db, member, 'file.get', row);
    return fileResponse(bytes, { name: await nameOf(store, row), isMasked: row.masked === 1 });
  },

  'DELETE /api/v1/files/{id}': async ({ member, params }, { db }) => {
    const row = await findFile(db, member, params.id);
    // Deleting what a run was started with deletes the upload behind it, but not an earlier run's own file.
    const upload = await filesSeenBy(db, member)
      .where((eb) => eb.and({ id: row.contentId, agentId: null }))
      .executeTakeFirst();
    const { id } = upload ?? row;
    return {
      subjects: [['file-content', { id, askedFor: row.id }]],
      because: 'a file that it was given was deleted',
      run: () => dropContent(db, id, 'deleted').then(() => record(db, member, 'file.remove', row)),
    };
  },
};

/** A file's name may be private, so the audit log gets its handle and size. */
function record(db: Database, member: Member, action: string, row: FileRow): Promise<void> {
  const detail = [handleOf(row), sizeInWords(row.size)].filter(Boolean).join(', ');
  return audit(db, { ...callerOf(member), runId: row.runId }, { action, detail });
}

function findRun(
  db: Database,
  member: Member,
  id: string,
): Promise<Pick<RunRow, 'id' | 'agentId' | 'memberId' | 'status'>> {
  const runs = db.selectFrom('runs').select(['id', 'agentId', 'memberId', 'status']).where(runsSeenBy(member));
  return runs.where('id', '=', id).executeTakeFirstOrThrow(noSuchRun);
}

async function placeFor(
  db: Database,
  member: Member,
  { agent, run }: { agent?: string | undefined; run?: string | undefined },
): Promise<FilePlace> {
  const own = { workspaceId: member.workspaceId, memberId: member.id, runId: null, label: null };
  if (run !== undefined && RUN_ID.test(run)) {
    const { id, agentId, memberId, status } = await findRun(db, member, run);
    if (memberId !== member.id)
      throw new KeyporterError('forbidden', "That run is a visitor's. Give the file to a run of your own.");
    if (isOver(status))
      throw new KeyporterError('conflict', 'That run has ended. Give the file to its agent, or start a run with it.');
    return { ...own, agentId, runId: id };
  }
  if (agent !== undefined) return { ...own, agentId: (await findAgent(db, member, agent)).id, label: run ?? null };
  if (run === undefined) return { ...own, agentId: null };
  throw new KeyporterError('invalid_request', "A run's label needs its agent. Name the agent too, or the run's id.");
}
