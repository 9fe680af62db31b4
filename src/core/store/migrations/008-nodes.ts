import { addIndex, primary, required, type Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema
    .createTable('nodes')
    .addColumn('id', 'text', primary)
    .addColumn('url', 'text')
    .addColumn('ports', 'text', required)
    .addColumn('addresses', 'text', required)
    .addColumn('pauses', 'text', required)
    .addColumn('aliveUntil', 'text', required)
    .execute();
  const runs = db.schema.alterTable('runs');
  await runs.addColumn('nodeId', 'text').execute();
  await runs.addColumn('calledAt', 'text').execute();
  await runs.addColumn('positions', 'integer', (column) => column.notNull().defaultTo(0)).execute();
  await addIndex(db, 'runs', ['tokenId', 'status', 'label']);
  await db.schema.alterTable('liveViews').addColumn('nodeId', 'text').execute();
}
