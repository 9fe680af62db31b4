import { KeyporterError } from '../../contract/errors.ts';
import { type Database, findRow } from './database.ts';
import type { RowKey, Tables } from './tables.ts';

/** The tables whose rows have a name that is theirs alone in a workspace. */
type NamedTable = {
  [Name in keyof Tables]: Tables[Name] extends RowKey & { nameKey: string } ? Name : never;
}[keyof Tables];

/** Names are matched without regard to case. The two databases fold case differently, so it is done here. */
export function nameKey(name: string): string {
  return name.trim().normalize().toLowerCase();
}

export function nameTaken(kind: string, name: string): KeyporterError {
  return new KeyporterError('name_taken', `The ${kind} name "${name}" is taken. Choose another, or use that ${kind}.`);
}

export function listNamed<Table extends NamedTable>(
  db: Database,
  table: Table,
  workspaceId: string,
): Promise<Tables[Table][]> {
  return db
    .selectFrom(table as 'agents')
    .selectAll()
    .where('workspaceId', '=', workspaceId)
    .orderBy('nameKey')
    .execute() as never;
}

/** The workspace's row with this id, or else with this name. */
export async function findNamed<Table extends NamedTable>(
  db: Database,
  table: Table,
  workspaceId: string,
  nameOrId: string,
): Promise<Tables[Table] | undefined> {
  const find = (like: object): Promise<unknown> => findRow(db, table as 'agents', { workspaceId, ...like });
  return ((await find({ id: nameOrId })) ?? (await find({ nameKey: nameKey(nameOrId) }))) as never;
}

/** Refuses a name that another row than this one has. */
export async function ensureNameFree(
  db: Database,
  table: NamedTable,
  kind: string,
  { id, workspaceId }: RowKey,
  name: string,
): Promise<void> {
  const holder = await findRow(db, table as 'agents', { workspaceId, nameKey: nameKey(name) });
  if (holder && holder.id !== id) throw nameTaken(kind, name);
}
