import type { z } from 'zod';
import type { Named, PathParameter } from '../contract/api/route.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import { atomically, type Database } from '../core/store/database.ts';
import type { Removal } from './dependents.ts';

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : Uint8Array;

/** Asking for a route's impact calls its handler without a body. */
type NoneIfForeseen<Route> = Route extends { destroys: true } ? undefined : never;

/** One request, already authenticated and checked against its route. */
export type Call<Key, Route> = {
  params: Record<PathParameter<Key>, string>;
  query: Route extends { query: infer Query } ? Parsed<Query> : undefined;
  body: Route extends { body: infer Body } ? Parsed<Body> | NoneIfForeseen<Route> : undefined;
  request: Request;
  /** The address that the connection came from. */
  remoteAddress: string;
} & (Route extends { who: 'anyone' } ? unknown : Route extends { who: 'agent' } ? Bearer & { agent: Named } : Bearer);

type Result<Route> = Route extends { reply: infer Schema }
  ? Schema extends z.ZodType
    ? z.output<Schema>
    : Response
  : // biome-ignore lint/suspicious/noConfusingVoidType: it is a handler's return type
    void;

/** The code behind a table of routes. The compiler holds the two to each other. */
export type Handlers<Routes, Parts> = {
  [Key in keyof Routes]: (
    call: Call<Key, Routes[Key]>,
    parts: Parts,
  ) => Promise<Routes[Key] extends { destroys: true } ? Removal<Result<Routes[Key]>> : Result<Routes[Key]>>;
};

interface Stored {
  db: Database;
  sealer?: { in(tx: Database): unknown };
}

/** Does some work in one transaction. It must reach the store only through the `db` and `sealer` that it is given. */
export function inTransaction<Parts extends Stored, T>(parts: Parts, work: (parts: Parts) => Promise<T>): Promise<T> {
  return atomically(parts.db, (db) => work({ ...parts, db, sealer: parts.sealer?.in(db) }));
}

/** For every handler that edits what it has read: what it found and checked then still holds when it writes. */
export function atomic<Sent, Parts extends Stored, T>(
  handler: (call: Sent, parts: Parts) => Promise<T>,
): typeof handler {
  return (call, parts) => inTransaction(parts, (inside) => handler(call, inside));
}
