import { addIndex, optional, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createPeople(db);
  await extendTokens(db);
  await createOAuth(db);
}

async function createPeople(db: Schema): Promise<void> {
  await db.schema
    .createTable('people')
    .addColumn('id', 'text', primary)
    .addColumn('email', 'text', (column) => column.unique())
    .addColumn('passwordHash', 'text')
    .execute();
  await db.schema.alterTable('members').addColumn('personId', 'text', partOf('people', optional)).execute();
  await addIndex(db, 'members', ['personId', 'workspaceId'], true);
  await workspaceTable(db, 'links')
    .addColumn('hash', 'text', (column) => column.notNull().unique())
    .addColumn('kind', 'text', required)
    .addColumn('makerId', 'text', partOf('members'))
    .addColumn('memberId', 'text', partOf('members', optional))
    .addColumn('name', 'text')
    .addColumn('role', 'text', required)
    .addColumn('expiresAt', 'text', required)
    .execute();
  await db.schema
    .createTable('attempts')
    .addColumn('id', 'text', primary)
    .addColumn('count', 'integer', required)
    .addColumn('until', 'text', required)
    .execute();
  await addIndex(db, 'attempts', ['until']);
}

async function extendTokens(db: Schema): Promise<void> {
  const tokens = db.schema.alterTable('tokens');
  await tokens.addColumn('kind', 'text', (column) => column.notNull().defaultTo('key')).execute();
  await tokens.addColumn('renewAt', 'text').execute();
  await tokens.addColumn('usedAt', 'text').execute();
  await addIndex(db, 'tokens', ['memberId', 'expiresAt']);
}

async function createOAuth(db: Schema): Promise<void> {
  await db.schema
    .createTable('oauthClients')
    .addColumn('id', 'text', primary)
    .addColumn('name', 'text', required)
    .addColumn('redirectUris', 'text', required)
    .addColumn('secretHash', 'text')
    .addColumn('allowedAt', 'text')
    .addColumn('createdAt', 'text', required)
    .execute();
  await db.schema
    .createTable('authorizations')
    .addColumn('id', 'text', partOf('tokens', primary))
    .addColumn('clientId', 'text', required)
    .addColumn('redirectUri', 'text', required)
    .addColumn('challenge', 'text', required)
    .addColumn('codeHash', 'text', (column) => column.notNull().unique())
    .addColumn('familyHash', 'text', (column) => column.unique())
    .addColumn('refreshHash', 'text')
    .addColumn('salt', 'text')
    .addColumn('repeatUntil', 'text')
    .execute();
}
