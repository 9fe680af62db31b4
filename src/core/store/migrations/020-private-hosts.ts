import { primary, required, type Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema
    .createTable('privateHosts')
    .addColumn('host', 'text', primary)
    .addColumn('openedAt', 'text', required)
    .execute();
}
