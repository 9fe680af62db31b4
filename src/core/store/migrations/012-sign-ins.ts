import type { Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  const columns = { lastSiteId: 'text', signedInAt: 'text', swaps: 'integer' } as const;
  for (const [name, type] of Object.entries(columns))
    await db.schema.alterTable('accounts').addColumn(name, type).execute();
}
