import { addIndex, optional, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createConversations(db);
  await createContents(db);
  await createWebsiteAccess(db);
  for (const table of ['sites', 'requests', 'runs']) {
    await db.schema.alterTable(table).addColumn('conversationId', 'text').execute();
  }
  await addIndex(db, 'runs', ['conversationId']);
}

async function createConversations(db: Schema): Promise<void> {
  await workspaceTable(db, 'conversations')
    .addColumn('agentId', 'text', partOf('agents'))
    .addColumn('memberId', 'text', partOf('members', optional))
    .addColumn('channel', 'text', required)
    .addColumn('key', 'text', (column) => column.notNull().unique())
    .addColumn('runId', 'text')
    .addColumn('position', 'integer', required)
    .addColumn('turn', 'integer')
    .addColumn('stopped', 'integer')
    .addColumn('waitsFor', 'text')
    .addColumn('holder', 'text')
    .addColumn('heldUntil', 'text')
    .addColumn('createdAt', 'text', required)
    .addColumn('activeAt', 'text', required)
    .execute();
  for (const columns of [['memberId', 'activeAt'], ['agentId', 'createdAt'], ['activeAt'], ['waitsFor'], ['holder']]) {
    await addIndex(db, 'conversations', columns);
  }
}

async function createContents(db: Schema): Promise<void> {
  await workspaceTable(db, 'conversationEntries')
    .addColumn('conversationId', 'text', partOf('conversations'))
    .addColumn('position', 'integer', required)
    .addColumn('open', 'integer', required)
    .addColumn('key', 'text')
    .addColumn('replyTo', 'integer')
    .addColumn('createdAt', 'text', required)
    .addColumn('sealed', 'text', required)
    .execute();
  for (const column of ['position', 'key', 'replyTo']) {
    await addIndex(db, 'conversationEntries', ['conversationId', column], true);
  }
  await addIndex(db, 'conversationEntries', ['open', 'conversationId']);
  for (const table of ['conversationMemories', 'conversationDrafts']) {
    await workspaceTable(db, table, partOf('conversations', primary)).addColumn('sealed', 'text', required).execute();
  }
}

async function createWebsiteAccess(db: Schema): Promise<void> {
  await workspaceTable(db, 'websiteSwitches').execute();
  await workspaceTable(db, 'websiteModes', partOf('agents', primary)).addColumn('mode', 'text', required).execute();
  await db.schema
    .createTable('conversationSites')
    .addColumn('agentId', 'text', partOf('agents'))
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('memberId', 'text', partOf('members'))
    .addPrimaryKeyConstraint('conversationSites_key', ['agentId', 'siteId', 'memberId'])
    .execute();
  await addIndex(db, 'conversationSites', ['siteId']);
}
