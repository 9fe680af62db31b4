import { addIndex, countedTable, optional, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createPeopleAndAgents(db);
  await createSites(db);
  await createSecrets(db);
  await createActivity(db);
}

async function createPeopleAndAgents(db: Schema): Promise<void> {
  await db.schema
    .createTable('workspaces')
    .addColumn('id', 'text', primary)
    .addColumn('name', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await workspaceTable(db, 'members')
    .addColumn('name', 'text', required)
    .addColumn('role', 'text', required)
    .addColumn('owner', 'integer', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await workspaceTable(db, 'agents')
    .addColumn('creatorId', 'text', required)
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'agents', ['workspaceId', 'nameKey'], true);
  await db.schema
    .createTable('tokens')
    .addColumn('id', 'text', primary)
    .addColumn('hash', 'text', (column) => column.notNull().unique())
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('agentId', 'text', partOf('agents', optional))
    .addColumn('name', 'text', required)
    .addColumn('createdAt', 'text', required)
    .addColumn('expiresAt', 'text')
    .execute();
}

async function createSites(db: Schema): Promise<void> {
  await workspaceTable(db, 'sites')
    .addColumn('creatorId', 'text', required)
    .addColumn('name', 'text', required)
    .addColumn('nameKey', 'text', required)
    .addColumn('url', 'text', required)
    .addColumn('domains', 'text', required)
    .addColumn('signInUrl', 'text')
    .addColumn('signInOrigins', 'text', required)
    .addColumn('engine', 'text', required)
    .addColumn('browserPages', 'text', required)
    .addColumn('strict', 'integer', required)
    .addColumn('shared', 'integer', required)
    .addColumn('requestsPerMinute', 'integer')
    .addColumn('status', 'text', required)
    .addColumn('problemCode', 'text')
    .addColumn('problemDetail', 'text')
    .addColumn('retryAt', 'text')
    .addColumn('epoch', 'integer', required)
    .addColumn('checkedAt', 'text')
    .addColumn('usedAt', 'text')
    .addColumn('createdAt', 'text', required)
    .execute();
  await addIndex(db, 'sites', ['workspaceId', 'nameKey', 'creatorId'], true);
  await addIndex(db, 'sites', ['checkedAt']);
  await db.schema
    .createTable('siteHosts')
    .addColumn('workspaceId', 'text', required)
    .addColumn('host', 'text', required)
    .addColumn('siteId', 'text', partOf('sites'))
    .addPrimaryKeyConstraint('siteHosts_key', ['workspaceId', 'host', 'siteId'])
    .execute();
  await addIndex(db, 'siteHosts', ['siteId']);
  await db.schema
    .createTable('grants')
    .addColumn('agentId', 'text', partOf('agents'))
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('access', 'text', required)
    .addColumn('enabled', 'integer', required)
    .addColumn('confirmed', 'integer', required)
    .addColumn('paths', 'text', required)
    .addColumn('expiresAt', 'text')
    .addColumn('createdAt', 'text', required)
    .addPrimaryKeyConstraint('grants_key', ['agentId', 'siteId'])
    .execute();
  await addIndex(db, 'grants', ['siteId']);
}

async function createSecrets(db: Schema): Promise<void> {
  await workspaceTable(db, 'dataKeys')
    .addColumn('sealed', 'text', required)
    .addColumn('createdAt', 'text', required)
    .execute();
  await workspaceTable(db, 'logins', partOf('sites', primary))
    .addColumn('storedBy', 'text', required)
    .addColumn('enteredAt', 'text', required)
    .addColumn('username', 'text')
    .addColumn('provider', 'text')
    .addColumn('hasTotp', 'integer', required)
    .addColumn('pinnedOrigin', 'text')
    .addColumn('basic', 'integer', required)
    .addColumn('openAttempts', 'integer', required)
    .addColumn('rejected', 'integer', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await db.schema
    .createTable('accounts')
    .addColumn('id', 'text', primary)
    .addColumn('lockHolder', 'text')
    .addColumn('lockedUntil', 'text')
    .addColumn('totpStep', 'integer')
    .execute();
  await workspaceTable(db, 'sessions')
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('agentId', 'text', partOf('agents', optional))
    .addColumn('storedBy', 'text')
    .addColumn('generation', 'text', required)
    .addColumn('version', 'integer', required)
    .addColumn('sealed', 'text', required)
    .execute();
  await addIndex(db, 'sessions', ['siteId']);
  await addIndex(db, 'sessions', ['agentId']);
  await workspaceTable(db, 'screenshots', partOf('sites', primary)).addColumn('sealed', 'text', required).execute();
}

async function createActivity(db: Schema): Promise<void> {
  await workspaceTable(db, 'runs')
    .addColumn('agentId', 'text', partOf('agents'))
    .addColumn('memberId', 'text')
    .addColumn('tokenId', 'text')
    .addColumn('label', 'text')
    .addColumn('status', 'text', required)
    .addColumn('startedAt', 'text', required)
    .addColumn('activeAt', 'text', required)
    .addColumn('endedAt', 'text')
    .execute();
  await addIndex(db, 'runs', ['workspaceId', 'startedAt']);
  await addIndex(db, 'runs', ['status', 'activeAt']);
  await addIndex(db, 'runs', ['agentId']);
  await countedTable(db, 'audit')
    .addColumn('at', 'text', required)
    .addColumn('workspaceId', 'text', partOf('workspaces'))
    .addColumn('action', 'text', required)
    .addColumn('decision', 'text', required)
    .addColumn('reason', 'text')
    .addColumn('detail', 'text')
    .addColumn('memberId', 'text')
    .addColumn('agentId', 'text')
    .addColumn('agentName', 'text')
    .addColumn('runId', 'text')
    .addColumn('siteId', 'text')
    .addColumn('siteName', 'text')
    .addColumn('privateTo', 'text')
    .execute();
  await addIndex(db, 'audit', ['workspaceId', 'id']);
  await addIndex(db, 'audit', ['workspaceId', 'at']);
  await addIndex(db, 'audit', ['siteId', 'id']);
  await addIndex(db, 'audit', ['agentId', 'id']);
}
