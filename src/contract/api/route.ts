import { z } from 'zod';
import { isTimeZone } from '../time-zone.ts';

/** One HTTP operation. The server, the OpenAPI document and the client's types all come from these. */
export interface Route {
  summary: string;
  /** The token that it needs. `member` includes admins and the owner; an agent's token opens only `agent` routes. */
  who: 'anyone' | 'agent' | 'member' | 'admin' | 'owner';
  query?: z.ZodObject;
  /** `bytes` is a file sent as it is. */
  body?: z.ZodType | 'bytes';
  /** The largest `bytes` body, if that is less than an import's. */
  mostBytes?: number;
  /** `raw` is anything but one JSON value: a file or a stream. Without a reply the status is 204. */
  reply?: z.ZodType | 'raw';
  status?: 201 | 202;
  /** Pages of any origin may call it. Only for routes that no ambient authority opens. */
  crossOrigin?: true;
  /** It deletes or resets something that others may depend on. `GET` on its path and `/impact` lists them. */
  destroys?: true;
}

/** Keyed by method and path, as in `'GET /api/v1/sites/{id}'`. */
export type Routes = Record<`${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`, Route>;

export type PathParameter<Key> = Key extends `${string}{${infer Name}}${infer Rest}`
  ? Name | PathParameter<Rest>
  : never;

/** The name of a site, agent or the like: one line, and safe to print in a terminal. */
export const Name = z
  .string()
  .trim()
  .normalize()
  .min(1)
  .max(100)
  .regex(/^[^\p{Cc}\p{Zl}\p{Zp}]*$/u, 'must be one line of plain text')
  .regex(/[^.]/, 'must be more than dots');

export const TimeZone = z
  .string()
  .trim()
  .max(100)
  .refine(isTimeZone, 'must be a name such as Europe/Berlin or UTC')
  .describe("An IANA name. The model is told that zone's date, and by default the gateway's");

export const Time = z.iso.datetime({ offset: true });

/** A time with any offset, turned into the stored form. */
export const TimeInput = Time.overwrite((text) =>
  Number.isNaN(Date.parse(text)) ? text : new Date(text).toISOString(),
);

export const Expiry = TimeInput.refine((time) => !(Date.parse(time) <= Date.now()), 'must be a time to come');

export const Named = z.object({ id: z.string(), name: z.string() });
export type Named = z.output<typeof Named>;

export const VisitorWarnings = z
  .array(z.string())
  .describe("What a channel's visitors can read and do with shared logins and MCP servers");

/** A whole number in a query string. */
export const QueryInt = z.coerce.number<number>().int();

export const PageSize = QueryInt.min(1).max(1000).default(100);

export const AfterPosition = QueryInt.min(0).max(1e9).default(0).describe('The last position already seen');

/** An object that the OpenAPI document describes once, under this name. */
export function component<Shape extends z.ZodRawShape>(id: string, shape: Shape): z.ZodObject<Shape> {
  return z.object(shape).meta({ id });
}

/** The same for an object that a caller sends, which may hold no other keys. */
export function strictComponent<Shape extends z.ZodRawShape>(
  id: string,
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape).meta({ id });
}
