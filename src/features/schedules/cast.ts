import type { Named } from '../../contract/api/route.ts';
import type { RunInput } from '../../contract/api/runs.ts';
import type { Cast } from '../../contract/api/schedules.ts';
import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { findSite } from '../../core/sites/sites.ts';
import { type Database, getRow } from '../../core/store/database.ts';
import { findPersona } from '../personas/records.ts';
import { findProcedure } from '../procedures/records.ts';
import { type Order, openOrder, sealOrder, swapSchedule } from './records.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';

type Ids = Pick<Order, 'agentId' | 'personaIds' | 'loginIds'>;
type Find = (db: Database, member: Member, nameOrId: string) => Promise<Named>;

/** One thing that an order refers to. */
interface Part extends Named {
  /** What its editor wrote. */
  given: string;
  isGone: boolean;
}

interface Parts {
  agent: Part | undefined;
  personas: Part[] | undefined;
  logins: Part[] | undefined;
}

/** The ids of what a run names. A name that fits nothing stands for itself. */
export async function idsIn(db: Database, member: Member, run: RunInput, agentId?: string): Promise<Ids> {
  const { agent, personas, logins } = await lookUp(db, member, { run, agentId });
  return { agentId: agent?.id, personaIds: personas?.map(({ id }) => id), loginIds: logins?.map(({ id }) => id) };
}

/** A run without a model, as it holds after its site is renamed or another gets a procedure of the same name. */
export async function withSiteIds(db: Database, member: Member, run: RunInput): Promise<RunInput> {
  const { read, procedure } = run;
  if (read?.site) return { ...run, read: { ...read, site: (await findSite(db, member, read.site)).id } };
  if (!procedure) return run;
  const { name, siteId } = await findProcedure(db, member, procedure.name, procedure.site);
  return { ...run, procedure: { ...procedure, name, site: siteId } };
}

/** The run to start for an order. */
export async function runById(db: Database, member: Member, order: Order): Promise<RunInput> {
  const parts = await lookUp(db, member, order);
  for (const [noun, list] of Object.entries({ agent: [parts.agent], persona: parts.personas, site: parts.logins })) {
    const gone = list?.find((part) => part?.isGone);
    if (gone)
      throw new KeyporterError('not_found', `The ${noun} "${gone.name}" is gone. Edit the schedule to choose another.`);
  }
  return runWith(order, parts, ({ id }) => id);
}

/** An order's run as it was given, with today's names where it had names. */
export async function describeRun(db: Database, member: Member, order: Order): Promise<{ run: RunInput; cast: Cast }> {
  const parts = await lookUp(db, member, order);
  const { agent, personas = [], logins = [] } = parts;
  const named = ({ id, name }: Part): Named => ({ id, name });
  return {
    run: runWith(order, parts, ({ id, name, given }) => (given === id ? id : name)),
    cast: { agent: agent ? named(agent) : null, personas: personas.map(named), logins: logins.map(named) },
  };
}

/** Gives the orders that earlier versions stored their ids. One that cannot be opened holds up no other. */
export async function addMissingIds({ db, sealer, log }: ScheduleParts): Promise<void> {
  const upgrade = async (row: ScheduleRow): Promise<void> => {
    const order = await openOrder(sealer, row);
    const ids = await idsIn(db, await getRow(db, 'members', { id: row.memberId }), order.run, order.agentId);
    await swapSchedule(db, row, { sealed: await sealOrder(sealer, row, { ...order, ...ids }), hasIds: 1 });
  };
  for (const row of await db.selectFrom('schedules').selectAll().where('hasIds', 'is', null).execute())
    await upgrade(row).catch((err: unknown) => log.error({ err, scheduleId: row.id }, 'upgrading a schedule failed'));
}

async function lookUp(db: Database, member: Member, order: Ids & Pick<Order, 'run'>): Promise<Parts> {
  const one = async (find: Find, given: string, id = given): Promise<Part> => {
    const found = await find(db, member, id).catch(asRefusal);
    if (found instanceof KeyporterError) return { id, name: given, given, isGone: true };
    return { id: found.id, name: found.name, given, isGone: false };
  };
  const all = (find: Find, names?: string[], ids?: string[]): Promise<Part[]> | undefined =>
    names && Promise.all(names.map((name, place) => one(find, name, ids?.[place])));
  const { agent, personas, logins } = order.run;
  return {
    agent: agent === undefined ? undefined : await one(findAgent, agent, order.agentId),
    personas: await all(findPersona, personas, order.personaIds),
    logins: await all(findSite, logins, order.loginIds),
  };
}

function runWith({ run }: Order, { agent, personas, logins }: Parts, word: (part: Part) => string): RunInput {
  return { ...run, agent: agent && word(agent), personas: personas?.map(word), logins: logins?.map(word) };
}
