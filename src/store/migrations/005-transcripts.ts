import type { CreateTableBuilder } from 'kysely';
import { addIndex, partOf, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createTranscripts(db);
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

function sealedWithRun(db: Schema, name: string): CreateTableBuilder<string, string> {
  return workspaceTable(db, name)
    .addColumn('runId', 'text', partOf('runs'))
    .addColumn('createdAt', 'text', required)
    .addColumn('sealed', 'text', required);
}
