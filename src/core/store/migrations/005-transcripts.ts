import type { CreateTableBuilder } from 'kysely';
import { addIndex, countedTable, partOf, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createTranscripts(db);
  await createSchedules(db);
  await createFirings(db);
}

async function createTranscripts(db: Schema): Promise<void> {
  await sealedWithRun(db, 'transcriptParts')
    .addColumn('firstPosition', 'integer', required)
    .addColumn('lastPosition', 'integer', required)
    .execute();
  await sealedWithRun(db, 'pictures').execute();
  await addIndex(db, 'transcriptParts', ['runId', 'lastPosition'], true);
  await addIndex(db, 'pictures', ['runId']);
  for (const table of ['transcriptParts', 'pictures']) await addIndex(db, table, ['createdAt']);
}

async function createSchedules(db: Schema): Promise<void> {
  await workspaceTable(db, 'schedules')
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('cron', 'text', required)
    .addColumn('timeZone', 'text', required)
    .addColumn('paused', 'integer', required)
    .addColumn('nextAt', 'text')
    .addColumn('reckonedAt', 'text', required)
    .addColumn('version', 'integer', required)
    .addColumn('sealed', 'text', required)
    .addUniqueConstraint('schedules_name', ['memberId', 'nameKey'])
    .execute();
  for (const column of ['nextAt', 'reckonedAt']) await addIndex(db, 'schedules', [column]);
}

async function createFirings(db: Schema): Promise<void> {
  await countedTable(db, 'firings')
    .addColumn('scheduleId', 'text', partOf('schedules'))
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('dueAt', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('runIds', 'text', required)
    .addColumn('problem', 'text')
    .addColumn('delivery', 'text')
    .addColumn('activeAt', 'text', required)
    .execute();
  for (const column of ['scheduleId', 'status', 'delivery']) await addIndex(db, 'firings', [column]);
}

function sealedWithRun(db: Schema, name: string): CreateTableBuilder<string, string> {
  return workspaceTable(db, name)
    .addColumn('runId', 'text', partOf('runs'))
    .addColumn('createdAt', 'text', required)
    .addColumn('sealed', 'text', required);
}
