import { type Selectable, sql } from 'kysely';
import type { DependentKind, Fate } from '../contract/api/impact.ts';
import type { Named } from '../contract/api/route.ts';
import type { EventBus } from '../core/events.ts';
import type { Member } from '../core/identity/members.ts';
import type { SiteRecord } from '../core/sites/sites.ts';
import type { Database } from '../core/store/database.ts';
import type { AgentRow, Tables } from '../core/store/tables.ts';

/**
 * What can be destroyed, with what the rules are told of it. A table's name stands for the deletion of one of its rows.
 * A feature adds its own in its `dependents.ts`.
 */
export interface Subjects {
  workspaces: Named;
  members: { member: Member; heir: Member };
  agents: AgentRow;
  sites: SiteRecord;
  logins: SiteRecord;
  grants: { agent: Named; site: SiteRecord };
  tokens: { id: string };
  runs: { id: string };
  'agent-reset': AgentRow;
  'agent-tokens': AgentRow;
  /** It stays, but loses a site, its model or some tools. */
  'agent-cut-off': Named;
  /** Its session ends. */
  'site-reset': SiteRecord;
  /** Its login and all its sessions go. */
  'site-revoke': SiteRecord;
}

export type Subject = { [Name in keyof Subjects]: [Name, Subjects[Name]] }[keyof Subjects];

/** One thing that a removal reaches, or several that are only counted. */
export interface Dependent {
  kind: DependentKind;
  /** What is reached in two ways counts once. */
  id: string;
  /** `deleted` unless given. */
  fate?: Fate;
  /** Only one that whoever removes may know. */
  name?: string | null | undefined;
  count?: number;
  /** It takes this member or an admin to destroy it, and with null an admin. Left out, the right to the subject is enough. */
  holderId?: string | null | undefined;
  /** For its audit row. A private site keeps that row to its creator. */
  agent?: Named;
  site?: SiteRecord;
  /** What its own fate sets off. */
  next?: Subject[];
  /** Does what neither a foreign key nor the route does. */
  carryOut?(): Promise<unknown>;
  /** `carryOut` writes the audit row. */
  auditsItself?: true;
}

/** Who removes, and the transaction in which. */
export interface Remover {
  db: Database;
  events: EventBus;
  by: Member;
}

/** A feature's word on what of its own depends on a subject. */
export interface Rule {
  on: keyof Subjects;
  /** The tables whose foreign key to the subject it accounts for. A test holds these against the database. */
  tables: (keyof Tables)[];
  find(remover: Remover, subject: never): Promise<Dependent[]>;
}

/** @example rule('agents', ['channels'], async ({ db }, agent) => [{ kind: 'channel', id, name, holderId: null }]) */
export function rule<On extends keyof Subjects>(
  on: On,
  tables: Rule['tables'],
  find: (remover: Remover, subject: Subjects[On]) => Promise<Dependent[]>,
): Rule {
  return { on, tables, find };
}

/** For rows that a person takes to be part of their parent, and so go with it unmentioned. */
export function partsOf(parent: keyof Tables, tables: Rule['tables']): Rule {
  return { on: parent as Rule['on'], tables, find: async () => [] };
}

/** What a route that `destroys` gives in place of its reply. Finding it changes nothing. */
export interface Removal<Reply> {
  subjects: Subject[];
  /** Ends each dependent's audit row, as in "the agent was deleted". It names no site, as one may be private. */
  because: string;
  /** In whose name those rows are written, if the caller's own workspace goes. */
  auditedAs?: Member;
  /** Destroys the subject, and audits that. */
  run(): Promise<Reply>;
  /** Follows once all is committed. */
  after?(): Promise<unknown>;
}

export function rowsLike<Table extends keyof Tables>(
  db: Database,
  table: Table,
  like: Partial<Selectable<Tables[Table]>>,
): Promise<Selectable<Tables[Table]>[]> {
  const all = db.selectFrom(table as 'agents').selectAll();
  return all.where((eb) => eb.and(like as object)).execute() as never;
}

type Held = { [Name in keyof Tables]: Tables[Name] extends { agentId: unknown; memberId: unknown } ? Name : never };

/** For what there can be very many of: one count for each agent and member. What is a visitor's takes an admin. */
export async function countHeld<Table extends Held[keyof Tables]>(
  db: Database,
  table: Table,
  kind: DependentKind,
  like: Partial<Selectable<Tables[Table]>>,
): Promise<Dependent[]> {
  const groups = await db
    .selectFrom(table as 'runs')
    .select(['agentId', 'memberId', sql`count(*)`.as('count')])
    .where((eb) => eb.and(like as object))
    .groupBy(['agentId', 'memberId'])
    .execute();
  return groups.map(({ agentId, memberId, count }) => ({
    kind,
    id: `${agentId}/${memberId}`,
    count: Number(count),
    holderId: memberId,
  }));
}

/** Lists a workspace's rows of one table, without their names: its owner need not be a member. */
export function inWorkspace(table: keyof Tables, kind: DependentKind): Rule {
  return rule('workspaces', [table], async ({ db }, { id }) => {
    const rows = db.selectFrom(table as 'agents').where('workspaceId', '=', id);
    const count = Number((await rows.select(sql`count(*)`.as('count')).executeTakeFirstOrThrow()).count);
    return count > 0 ? [{ kind, id, count }] : [];
  });
}

/** An agent that loses something, with all that works through it. */
export function agentCutOff({ id, name }: Named): Dependent {
  const agent = { id, name };
  return { kind: 'agent', id, name, fate: 'cut-off', agent, next: [['agent-cut-off', agent]] };
}
