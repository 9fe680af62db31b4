import type { Schema } from './columns.ts';

export async function up({ schema }: Schema): Promise<void> {
  for (const column of ['timeout', 'context'])
    await schema.alterTable('modelProviders').addColumn(column, 'integer').execute();
  await schema.alterTable('runs').addColumn('cachedTokens', 'integer').execute();
  await schema.alterTable('runs').addColumn('waiting', 'text').execute();
}
