import { addIndex, optional, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await workspaceTable(db, 'lastReads')
    .addColumn('agentId', 'text', required)
    .addColumn('siteId', 'text', required)
    .addColumn('memberId', 'text', partOf('members', optional))
    .addColumn('size', 'integer', required)
    .addColumn('readAt', 'text', required)
    .addColumn('sealed', 'text', required)
    .addForeignKeyConstraint('lastReads_grant', ['agentId', 'siteId'], 'grants', ['agentId', 'siteId'], (key) =>
      key.onDelete('cascade'),
    )
    .execute();
  await addIndex(db, 'lastReads', ['siteId', 'agentId']);
  await workspaceTable(db, 'dataPages', partOf('sites', primary)).addColumn('sealed', 'text', required).execute();
}
