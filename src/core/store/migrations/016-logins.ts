import { sql } from 'kysely';
import type { Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema.alterTable('sites').addColumn('problemFacts', 'text').execute();
  await db.schema.alterTable('logins').addColumn('triedAt', 'text').execute();
  await db.schema.alterTable('logins').addColumn('outages', 'integer').execute();
  // A password that had never worked was held back after one attempt. It stays so under the larger budget.
  await sql`update logins set "openAttempts" = 4 where "pinnedOrigin" is null and "openAttempts" > 0`.execute(db);
}
