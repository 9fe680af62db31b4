import type { Schema } from './columns.ts';

export async function up({ schema }: Schema): Promise<void> {
  await schema.alterTable('modelProviders').addColumn('isDefault', 'integer').execute();
  await schema.alterTable('runs').addColumn('waitsFor', 'text').execute();
  // What a schedule names is sealed, so the gateway finds the ids once it has its key.
  await schema.alterTable('schedules').addColumn('hasIds', 'integer').execute();
  await schema.alterTable('firings').addColumn('channelDelivery', 'text').execute();
}
