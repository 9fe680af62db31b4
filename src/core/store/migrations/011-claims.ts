import { SqliteAdapter, sql } from 'kysely';
import { addIndex, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createClaims(db);
  await dropOwnDeadlines(db);
  // A job there only named a row, and the rows are now looked for directly.
  if (!(db.getExecutor().adapter instanceof SqliteAdapter)) await sql`drop schema if exists pgboss cascade`.execute(db);
  await db.schema.alterTable('sites').renameColumn('conversationId', 'addedIn').execute();
  for (const name of ['calledAt', 'refusal', 'refusedAt'])
    await db.schema.alterTable('grants').addColumn(name, 'text').execute();
  await sql`update grants set "calledAt" = "createdAt"`.execute(db);
  await allowRetention(db);
}

/** The tables that are made anew only ever hold what is true of running gateways. */
async function createClaims(db: Schema): Promise<void> {
  for (const name of ['keyHolders', 'nodes', 'liveViews']) await db.schema.dropTable(name).execute();
  await db.schema
    .createTable('gateways')
    .addColumn('id', 'text', primary)
    .addColumn('seenAt', 'text', required)
    .addColumn('keyIds', 'text', required)
    .execute();
  await db.schema
    .createTable('claims')
    .addColumn('id', 'text', primary)
    .addColumn('holder', 'text', partOf('gateways'))
    .execute();
  await db.schema
    .createTable('nodes')
    .addColumn('id', 'text', partOf('gateways', primary))
    .addColumn('url', 'text', required)
    .addColumn('ports', 'text', required)
    .addColumn('addresses', 'text', required)
    .addColumn('pauses', 'text', required)
    .execute();
  await workspaceTable(db, 'liveViews', partOf('claims', primary))
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('siteEpoch', 'integer', required)
    .addColumn('account', 'text')
    .addColumn('nodeId', 'text', required)
    .execute();
  // No gateway has this id, so these runs are ended as lost.
  await sql`update runs set "nodeId" = '' where status = 'running' and "calledAt" is null`.execute(db);
}

async function dropOwnDeadlines(db: Schema): Promise<void> {
  await db.schema.dropIndex('conversations_holder').execute();
  const columns = {
    accounts: ['lockHolder', 'lockedUntil'],
    requests: ['claimedUntil'],
    conversations: ['holder', 'heldUntil'],
    channelMessages: ['claimedUntil'],
  };
  for (const [table, names] of Object.entries(columns)) {
    for (const name of names) await db.schema.alterTable(table).dropColumn(name).execute();
  }
}

async function allowRetention(db: Schema): Promise<void> {
  await db.schema
    .alterTable('auditLinks')
    .addColumn('oldestHead', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
  await db.schema.alterTable('vault').addColumn('auditStart', 'text').execute();
  await addIndex(db, 'runs', ['endedAt']);
}
