import { SqliteAdapter, sql } from 'kysely';
import type { Database } from './database.ts';

/** A table as the database itself describes it, so that no list here can fall behind the migrations. */
export interface StoredTable {
  name: string;
  columns: string[];
  /** The columns of its primary key, in order. */
  key: string[];
  /** The tables that it refers to. */
  parents: string[];
}

interface ColumnFact {
  tableName: string;
  name: string;
  keyPosition: number | null;
  parent: string | null;
}

const SQLITE_COLUMNS = sql<ColumnFact>`
  select t.name as "tableName", c.name, nullif(c.pk, 0) as "keyPosition",
    (select f."table" from pragma_foreign_key_list(t.name) f where f."from" = c.name) as parent
  from sqlite_master t, pragma_table_info(t.name) c
  where t.type = 'table' and t.name not like 'sqlite%'
  order by t.name, c.cid`;

const POSTGRES_COLUMNS = sql<ColumnFact>`
  select t.relname as "tableName", c.attname as name,
    (select array_position(k.conkey, c.attnum) from pg_constraint k
      where k.conrelid = t.oid and k.contype = 'p') as "keyPosition",
    (select p.relname from pg_constraint f join pg_class p on p.oid = f.confrelid
      where f.conrelid = t.oid and c.attnum = any(f.conkey) limit 1) as parent
  from pg_class t join pg_namespace n on n.oid = t.relnamespace join pg_attribute c on c.attrelid = t.oid
  where t.relkind = 'r' and n.nspname = current_schema() and c.attnum > 0 and not c.attisdropped
  order by t.relname, c.attnum`;

export function isSqlite(db: Database): boolean {
  return db.getExecutor().adapter instanceof SqliteAdapter;
}

/** Every table but the migrator's own, each after those that it refers to. */
export async function storedTables(db: Database): Promise<StoredTable[]> {
  const { rows } = await (isSqlite(db) ? SQLITE_COLUMNS : POSTGRES_COLUMNS).execute(db);
  const names = new Set(rows.map(({ tableName }) => tableName).filter((name) => !name.startsWith('kysely_')));
  const ordered: StoredTable[] = [];
  const add = (name: string): void => {
    if (!names.delete(name)) return;
    const table = describe(name, rows);
    table.parents.forEach(add);
    ordered.push(table);
  };
  names.forEach(add);
  return ordered;
}

/** The tables whose values are sealed under a workspace's data key. */
export async function sealedTables(db: Database): Promise<string[]> {
  const sealed = (await storedTables(db)).filter(({ columns }) =>
    ['sealed', 'workspaceId'].every((column) => columns.includes(column)),
  );
  return sealed.map(({ name }) => name).filter((name) => name !== 'dataKeys');
}

function describe(name: string, facts: ColumnFact[]): StoredTable {
  const own = facts.filter(({ tableName }) => tableName === name);
  const key = own.filter((fact) => fact.keyPosition).sort((a, b) => Number(a.keyPosition) - Number(b.keyPosition));
  return {
    name,
    columns: own.map((fact) => fact.name),
    key: key.map((fact) => fact.name),
    parents: own.flatMap(({ parent }) => parent ?? []),
  };
}
