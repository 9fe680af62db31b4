import { sql } from 'kysely';
import { primary, type Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  for (const column of ['spentHashes', 'network'])
    await db.schema.alterTable('authorizations').addColumn(column, 'text').execute();
  await db.schema.createTable('installation').addColumn('defaultPort', 'integer', primary).execute();
  // Clients and proxies have been told the port that was the default when this installation was made.
  await sql`insert into ${sql.table('installation')} select 8787 from ${sql.table('workspaces')} limit 1`.execute(db);
}
