import type { Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema.alterTable('logins').addColumn('passkeyFacts', 'text').execute();
}
