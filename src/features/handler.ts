import type { z } from 'zod';
import type { Named, PathParameter } from '../contract/api/route.ts';
import type { Bearer } from '../core/identity/tokens.ts';
import type { GatewayParts } from '../server/gateway-parts.ts';

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : Uint8Array;

/** One request, already authenticated and checked against its route. */
export type Call<Key, Route> = {
  params: Record<PathParameter<Key>, string>;
  query: Route extends { query: infer Query } ? Parsed<Query> : undefined;
  body: Route extends { body: infer Body } ? Parsed<Body> : undefined;
  request: Request;
  /** The address that the connection came from. */
  remoteAddress: string;
} & (Route extends { who: 'anyone' } ? unknown : Route extends { who: 'agent' } ? Bearer & { agent: Named } : Bearer);

type Reply<Route> = Route extends { reply: infer Schema }
  ? Schema extends z.ZodType
    ? z.output<Schema>
    : Response
  : // biome-ignore lint/suspicious/noConfusingVoidType: it is a handler's return type
    void;

/** The code behind a table of routes. The compiler holds the two to each other. */
export type Handlers<Routes> = {
  [Key in keyof Routes]: (call: Call<Key, Routes[Key]>, parts: GatewayParts) => Promise<Reply<Routes[Key]>>;
};
