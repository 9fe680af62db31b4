import { sql } from 'kysely';
import type { Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema.alterTable('logins').addColumn('proven', 'integer').execute();
  await sql`update logins set proven = 1 where "pinnedOrigin" is not null`.execute(db);
}
