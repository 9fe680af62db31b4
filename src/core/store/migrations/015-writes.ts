import { addIndex, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema
    .alterTable('grants')
    .addColumn('showCredentials', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
  const columns = { access: 'text', outcome: 'text', siteStatus: 'integer' } as const;
  for (const [name, type] of Object.entries(columns))
    await db.schema.alterTable('requests').addColumn(name, type).execute();
  for (const table of ['requestWrites', 'requestPictures'])
    await workspaceTable(db, table, partOf('requests', primary)).addColumn('sealed', 'text', required).execute();
  await workspaceTable(db, 'writeKinds')
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('agentId', 'text')
    .addColumn('kind', 'text', required)
    .addColumn('standing', 'text', required)
    .addColumn('changedAt', 'text', required)
    .addColumn('sealed', 'text', required)
    // It binds only the rows that name an agent.
    .addForeignKeyConstraint('writeKinds_grant', ['agentId', 'siteId'], 'grants', ['agentId', 'siteId'], (key) =>
      key.onDelete('cascade'),
    )
    .execute();
  await addIndex(db, 'writeKinds', ['siteId', 'standing']);
}
