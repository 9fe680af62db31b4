import { sql } from 'kysely';
import { primary, required, type Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await createKeys(db);
  await createAuditChain(db);
}

async function createKeys(db: Schema): Promise<void> {
  await db.schema
    .alterTable('dataKeys')
    .addColumn('retired', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
  await db.schema
    .createTable('vault')
    .addColumn('id', 'text', primary)
    .addColumn('sealed', 'text', required)
    .addColumn('askedAt', 'text')
    .execute();
  await db.schema
    .createTable('keyHolders')
    .addColumn('id', 'text', primary)
    .addColumn('keyIds', 'text', required)
    .addColumn('aliveUntil', 'text', required)
    .execute();
}

async function createAuditChain(db: Schema): Promise<void> {
  await db.schema.alterTable('audit').addColumn('mark', 'text').execute();
  await db.schema.alterTable('audit').addColumn('link', 'integer').execute();
  await sql`create index audit_unlinked on audit (id) where link is null and mark is not null`.execute(db);
  await db.schema
    .createTable('auditLinks')
    .addColumn('position', 'integer', primary)
    .addColumn('workspaceId', 'text', required)
    .addColumn('firstId', 'bigint', required)
    .addColumn('lastId', 'bigint', required)
    .addColumn('count', 'integer', required)
    .addColumn('digest', 'text', required)
    .addColumn('signature', 'text', required)
    .execute();
}
