import { addIndex, countedTable, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await addChannels(db);
  await addMessages(db);
  await addIdentities(db);
  await db.schema
    .createTable('widgetVisitors')
    .addColumn('tokenHash', 'text', primary)
    .addColumn('channelId', 'text', partOf('channels'))
    .addColumn('conversationId', 'text', partOf('conversations'))
    .execute();
  await addIndex(db, 'widgetVisitors', ['conversationId']);
}

async function addChannels(db: Schema): Promise<void> {
  await workspaceTable(db, 'channels')
    .addColumn('agentId', 'text', partOf('agents'))
    .addColumn('kind', 'text', required)
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('enabled', 'integer', required)
    .addColumn('messageLimit', 'integer', required)
    .addColumn('origins', 'text', required)
    .addColumn('greeting', 'text', required)
    .addColumn('problem', 'text')
    .addColumn('sealed', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'channels', ['workspaceId', 'nameKey'], true);
  await addIndex(db, 'channels', ['agentId']);
}

async function addMessages(db: Schema): Promise<void> {
  await countedTable(db, 'channelReceipts')
    .addColumn('channelId', 'text', partOf('channels'))
    .addColumn('event', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'channelReceipts', ['channelId', 'event'], true);
  await addIndex(db, 'channelReceipts', ['createdAt']);
  await workspaceTable(db, 'channelMessages')
    .addColumn('channelId', 'text', partOf('channels'))
    .addColumn('thread', 'text', required)
    .addColumn('position', 'bigint', required)
    .addColumn('claimedUntil', 'text')
    .addColumn('excess', 'integer', required)
    .addColumn('posted', 'integer', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await addIndex(db, 'channelMessages', ['thread', 'position']);
}

async function addIdentities(db: Schema): Promise<void> {
  await db.schema
    .createTable('channelIdentities')
    .addColumn('id', 'text', primary)
    .addColumn('channelId', 'text', partOf('channels'))
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('sender', 'text', required)
    .addColumn('place', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'channelIdentities', ['channelId', 'sender'], true);
  await addIndex(db, 'channelIdentities', ['memberId', 'channelId'], true);
  await db.schema
    .createTable('channelLinkCodes')
    .addColumn('codeHash', 'text', primary)
    .addColumn('channelId', 'text', partOf('channels'))
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('sender', 'text')
    .addColumn('place', 'text')
    .addColumn('answerHash', 'text')
    .addColumn('expiresAt', 'text', required)
    .execute();
  await addIndex(db, 'channelLinkCodes', ['memberId', 'channelId'], true);
}
