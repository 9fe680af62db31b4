import { z } from 'zod';
import { type ImpactKey, impactKey } from '../impact.ts';
import { component, type Route } from './route.ts';

export const DependentKind = z.enum([
  'member',
  'agent',
  'site',
  'channel',
  'schedule',
  'persona',
  'procedure',
  'model',
  'mcp-server',
  'login',
  'session',
  'grant',
  'token',
  'invitation',
  'identity',
  'address',
  'account',
  'write-kind',
  'request',
  'conversation',
  'run',
  'file',
  'browser-state',
]);
export type DependentKind = z.output<typeof DependentKind>;

export const Fate = z
  .enum(['deleted', 'paused', 'stopped', 'signed-out', 'cut-off', 'passed-on', 'kept'])
  .describe('What is `cut-off` stays, without the thing that it used. What is `kept` is left as it is');
export type Fate = z.output<typeof Fate>;

export const DependentGroup = component('DependentGroup', {
  kind: DependentKind,
  fate: Fate,
  count: z.number(),
  names: z.array(z.string()).describe('Of the first ten that have a name which the caller may know'),
  allowed: z.boolean().describe("False if they are an admin's or another member's, and the caller is no admin"),
});
export type DependentGroup = z.output<typeof DependentGroup>;

export const Impact = component('Impact', {
  dependents: z.array(DependentGroup),
  refusal: z.string().nullable().describe('Why the caller may not go ahead'),
});
export type Impact = z.output<typeof Impact>;

/** The routes of a table that destroy something. */
export type Destroying<Table> = {
  [Key in keyof Table]: Table[Key] extends { destroys: true } ? Key : never;
}[keyof Table];

type ImpactRoutes<Table> = Record<
  ImpactKey<Destroying<Table>>,
  Pick<Route, 'summary' | 'who'> & { reply: typeof Impact }
>;

/** Each route that destroys has a twin that only says what it would do, and needs the same rights. */
export function impactRoutes<Table extends Record<string, Route>>(table: Table): ImpactRoutes<Table> {
  const twins = Object.entries(table)
    .filter(([, { destroys }]) => destroys)
    .map(([key, { who }]) => [impactKey(key), { summary: `Say what \`${key}\` would affect`, who, reply: Impact }]);
  return Object.fromEntries(twins);
}
