import { sql } from 'kysely';
import { partOf, required, type Schema } from './columns.ts';

export async function up(db: Schema): Promise<void> {
  await db.schema
    .createTable('channelFaults')
    .addColumn('channelId', 'text', partOf('channels'))
    .addColumn('cause', 'text', required)
    .addColumn('detail', 'text', required)
    .addPrimaryKeyConstraint('channelFaults_key', ['channelId', 'cause'])
    .execute();
  const [faults, channels] = [sql.table('channelFaults'), sql.table('channels')];
  await sql`insert into ${faults} select id, case kind when 'widget' then 'agent' else 'delivery' end, problem
    from ${channels} where problem is not null`.execute(db);
  await db.schema.alterTable('channels').dropColumn('problem').execute();
  await db.schema
    .alterTable('channels')
    .addColumn('heard', 'integer', (column) => column.notNull().defaultTo(1))
    .execute();
}
