import type { Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema.alterTable('sites').addColumn('problemFacts', 'text').execute();
}
