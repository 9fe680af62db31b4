import type { CreateTableBuilder } from 'kysely';
import { addIndex, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createEndpoints(db);
  await createDefinitions(db);
  await extendRuns(db);
}

async function createEndpoints(db: Schema): Promise<void> {
  await endpointTable(db, 'modelProviders')
    .addColumn('kind', 'text', required)
    .addColumn('model', 'text', required)
    .addColumn('hasKey', 'integer', required)
    .execute();
  await endpointTable(db, 'mcpServers').addColumn('headerNames', 'text', required).execute();
}

async function createDefinitions(db: Schema): Promise<void> {
  await workspaceTable(db, 'definitions', partOf('agents', primary))
    .addColumn('instructions', 'text', required)
    .addColumn('model', 'text')
    .addColumn('limits', 'text', required)
    .addColumn('playsFor', 'text', (column) => column.unique())
    .addColumn('updatedAt', 'text', required)
    .execute();
  await createListing(db, 'connections', 'siteId', 'sites');
  await createListing(db, 'agentMcpServers', 'serverId', 'mcpServers');
}

async function extendRuns(db: Schema): Promise<void> {
  const runs = db.schema.alterTable('runs');
  for (const name of ['scheduleId', 'cancelledAt']) await runs.addColumn(name, 'text').execute();
  for (const name of ['steps', 'tokens']) {
    await runs.addColumn(name, 'integer', (column) => column.notNull().defaultTo(0)).execute();
  }
  await addIndex(db, 'runs', ['scheduleId', 'startedAt']);
  await workspaceTable(db, 'tasks', partOf('runs', primary)).addColumn('sealed', 'text', required).execute();
}

function endpointTable(db: Schema, name: string): CreateTableBuilder<string, string> {
  return workspaceTable(db, name)
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('url', 'text', required)
    .addColumn('sealed', 'text', required)
    .addUniqueConstraint(`${name}_name`, ['workspaceId', 'nameKey']);
}

async function createListing(db: Schema, name: string, column: string, listed: string): Promise<void> {
  await db.schema
    .createTable(name)
    .addColumn('agentId', 'text', partOf('agents'))
    .addColumn(column, 'text', partOf(listed))
    .addPrimaryKeyConstraint(`${name}_key`, ['agentId', column])
    .execute();
  await addIndex(db, name, [column]);
}
