import { type ColumnDefinitionBuilder, type CreateTableBuilder, type Kysely, SqliteAdapter } from 'kysely';

export type Schema = Kysely<unknown>;
type Column = (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder;

export const required: Column = (column) => column.notNull();
export const primary: Column = (column) => column.notNull().primaryKey();

/** A reference whose row goes when its parent does. */
export function partOf(table: string, shape: Column = required): Column {
  return (column) => shape(column).references(`${table}.id`).onDelete('cascade');
}

export const optional: Column = (column) => column;

/** Starts a table of rows that belong to a workspace. */
export function workspaceTable(db: Schema, name: string, id: Column = primary): CreateTableBuilder<string, string> {
  return db.schema.createTable(name).addColumn('id', 'text', id).addColumn('workspaceId', 'text', partOf('workspaces'));
}

/** Starts a table whose ids count up. This is the one place where the two databases need different SQL. */
export function countedTable(db: Schema, name: string): CreateTableBuilder<string, string> {
  const table = db.schema.createTable(name);
  return db.getExecutor().adapter instanceof SqliteAdapter
    ? table.addColumn('id', 'integer', (column) => column.primaryKey().autoIncrement())
    : table.addColumn('id', 'bigserial', (column) => column.primaryKey());
}

export async function addIndex(db: Schema, table: string, columns: string[], unique = false): Promise<void> {
  const index = db.schema
    .createIndex([table, ...columns].join('_'))
    .on(table)
    .columns(columns);
  await (unique ? index.unique() : index).execute();
}
