import { addIndex, optional, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await workspaceTable(db, 'procedures')
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('agentId', 'text', optional)
    .addColumn('version', 'integer', required)
    .addColumn('updatedAt', 'text', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await addIndex(db, 'procedures', ['siteId', 'nameKey'], true);
  await workspaceTable(db, 'signInSteps', partOf('sites', primary))
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('shownAt', 'text', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await db.schema
    .createTable('grantedProcedures')
    .addColumn('agentId', 'text', required)
    .addColumn('siteId', 'text', required)
    .addColumn('procedureId', 'text', partOf('procedures'))
    .addColumn('version', 'integer', required)
    .addPrimaryKeyConstraint('grantedProcedures_key', ['procedureId', 'agentId'])
    .addForeignKeyConstraint('grantedProcedures_grant', ['agentId', 'siteId'], 'grants', ['agentId', 'siteId'], (key) =>
      key.onDelete('cascade'),
    )
    .execute();
}
