import { type RawBuilder, sql } from 'kysely';
import { isSqlite, sealedTables } from './catalog.ts';
import type { Database } from './database.ts';

export const RETIRED_KEY = 'sealed under a retired key';

/** The id of the data key in a sealed value, which follows its four-character label. */
export function keyIdIn(column: string): RawBuilder<string> {
  return sql`substr(${sql.ref(column)}, 5, 20)`;
}

const LIVE_KEY = sql`from "dataKeys" where id = ${keyIdIn('new.sealed')} and retired = 0`;

/**
 * Has the database refuse a value under a data key that a rotation has retired. A value is sealed before it is written,
 * so a writer that stalls in between could otherwise store something that no key opens any more.
 */
export async function guardSealedTables(db: Database): Promise<void> {
  const tables = await sealedTables(db);
  await (isSqlite(db) ? guardSqlite(db, tables) : db.transaction().execute((tx) => guardPostgres(tx, tables)));
}

async function guardSqlite(db: Database, tables: string[]): Promise<void> {
  for (const table of tables) {
    for (const event of ['insert', 'update of sealed']) {
      await sql`create trigger if not exists ${sql.id(`${table} ${event}`)} before ${sql.raw(event)} on ${sql.id(table)}
        when not exists (select 1 ${LIVE_KEY}) begin select raise(abort, ${sql.lit(RETIRED_KEY)}); end`.execute(db);
    }
  }
}

/** The shared lock makes the retiring of a key wait for the writers that have passed this check. */
async function guardPostgres(tx: Database, tables: string[]): Promise<void> {
  // Nodes that start together take turns.
  await sql`lock table kysely_migration in exclusive mode`.execute(tx);
  await sql`create or replace function live_key() returns trigger language plpgsql as $$ begin
    perform 1 ${LIVE_KEY} for share;
    if not found then raise exception ${sql.lit(RETIRED_KEY)}; end if;
    return new;
  end $$`.execute(tx);
  const { rows } = await sql<{ name: string }>`select relname as name from pg_trigger join pg_class t on t.oid = tgrelid
    where tgname = 'live_key' and pg_table_is_visible(t.oid)`.execute(tx);
  for (const table of tables.filter((wanted) => !rows.some(({ name }) => name === wanted))) {
    await sql`create trigger live_key before insert or update of sealed on ${sql.id(table)}
      for each row execute function live_key()`.execute(tx);
  }
}
