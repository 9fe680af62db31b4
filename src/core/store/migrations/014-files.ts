import { addIndex, optional, partOf, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await workspaceTable(db, 'files')
    .addColumn('memberId', 'text', partOf('members', optional))
    .addColumn('agentId', 'text', partOf('agents', optional))
    .addColumn('runId', 'text', partOf('runs', optional))
    .addColumn('label', 'text')
    .addColumn('number', 'integer')
    .addColumn('source', 'text', required)
    .addColumn('siteId', 'text')
    .addColumn('contentId', 'text', required)
    .addColumn('size', 'integer', required)
    .addColumn('masked', 'integer', required)
    .addColumn('state', 'text', required)
    .addColumn('createdAt', 'text', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await workspaceTable(db, 'fileParts')
    .addColumn('fileId', 'text', partOf('files'))
    .addColumn('sealed', 'text', required)
    .execute();
  await addIndex(db, 'files', ['runId', 'number'], true);
  await addIndex(db, 'files', ['runId', 'state', 'size']);
  await addIndex(db, 'files', ['memberId', 'state', 'size']);
  await addIndex(db, 'files', ['state', 'createdAt']);
  for (const column of ['agentId', 'contentId']) await addIndex(db, 'files', [column]);
  await addIndex(db, 'fileParts', ['fileId']);
}
