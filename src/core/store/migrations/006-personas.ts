import { addIndex, optional, partOf, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createPersonas(db);
  await createInboxes(db);
}

async function createPersonas(db: Schema): Promise<void> {
  await workspaceTable(db, 'personas')
    .addColumn('creatorId', 'text', required)
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('persistent', 'integer', required)
    .addColumn('sealed', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'personas', ['workspaceId', 'nameKey'], true);
  await workspaceTable(db, 'personaAccounts')
    .addColumn('personaId', 'text', partOf('personas'))
    .addColumn('host', 'text', required)
    .addColumn('sealed', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'personaAccounts', ['personaId', 'host'], true);
}

async function createInboxes(db: Schema): Promise<void> {
  await workspaceTable(db, 'inboxes')
    .addColumn('hash', 'text', (column) => column.notNull().unique())
    .addColumn('runId', 'text', partOf('runs', optional))
    .addColumn('siteId', 'text', partOf('sites', optional))
    .addColumn('personaId', 'text', partOf('personas', optional))
    .addColumn('keeperId', 'text', partOf('members', optional))
    .addColumn('sealed', 'text', required)
    .execute();
  await addIndex(db, 'inboxes', ['runId']);
  await workspaceTable(db, 'mail')
    .addColumn('inboxId', 'text', partOf('inboxes'))
    .addColumn('receivedAt', 'text', required)
    .addColumn('taken', 'integer', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await addIndex(db, 'mail', ['inboxId', 'receivedAt']);
}
