import { addIndex, optional, partOf, primary, required, type Schema, workspaceTable } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await workspaceTable(db, 'requests')
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('agentId', 'text', partOf('agents', optional))
    .addColumn('runId', 'text')
    .addColumn('siteId', 'text', partOf('sites', optional))
    .addColumn('siteEpoch', 'integer')
    .addColumn('need', 'text', required)
    .addColumn('kind', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('origin', 'text', required)
    .addColumn('reason', 'text')
    .addColumn('cause', 'text')
    .addColumn('elicited', 'integer', required)
    .addColumn('claimedUntil', 'text')
    .addColumn('setback', 'text')
    .addColumn('createdAt', 'text', required)
    .addColumn('expiresAt', 'text', required)
    .addColumn('closedAt', 'text')
    .execute();
  await addIndex(db, 'requests', ['memberId', 'createdAt']);
  await addIndex(db, 'requests', ['siteId']);
  await workspaceTable(db, 'requestCodes', partOf('requests', primary)).addColumn('sealed', 'text', required).execute();
  await workspaceTable(db, 'liveViews')
    .addColumn('memberId', 'text', partOf('members'))
    .addColumn('siteId', 'text', partOf('sites'))
    .addColumn('siteEpoch', 'integer', required)
    .addColumn('account', 'text')
    .addColumn('aliveUntil', 'text', required)
    .execute();
}
