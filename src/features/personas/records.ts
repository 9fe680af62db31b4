import type { NewPersona, Persona, PersonaChange } from '../../contract/api/personas.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member, mayEdit } from '../../core/identity/members.ts';
import { type Database, deleteRows, insertRow, updateRows } from '../../core/store/database.ts';
import { ensureNameFree, findNamed, nameKey } from '../../core/store/names.ts';
import { flag } from '../../core/store/tables.ts';
import { madeUpDetails } from './made-up-details.ts';
import type { PersonaRow, PersonaStore } from './tables.ts';

/** What a persona's row seals. */
export type Character = Pick<Persona, 'profile' | 'goal' | 'details'>;

export async function addPersona({ db, sealer }: PersonaStore, member: Member, input: NewPersona): Promise<string> {
  const { name, profile = '', goal, persistent = false } = input;
  const place = { id: newId('persona'), workspaceId: member.workspaceId };
  const character: Character = { profile, goal, details: withChanges(madeUpDetails(), input.details) };
  const sealed = await sealer.seal('personas', place, new Secret(character));
  const row = { ...place, creatorId: member.id, name, nameKey: nameKey(name), sealed, createdAt: timestamp() };
  await ensureNameFree(db, 'personas', 'persona', place, name);
  await insertRow(db, 'personas', { ...row, persistent: flag(persistent) });
  await audit(db, callerOf(member), { action: 'persona.add', detail: name });
  return place.id;
}

export async function editPersona(
  { db, sealer }: PersonaStore,
  member: Member,
  persona: PersonaRow,
  change: PersonaChange,
): Promise<void> {
  const before = await openCharacter(sealer, persona);
  const {
    name = persona.name,
    profile = before.profile,
    goal = before.goal,
    persistent = !!persona.persistent,
  } = change;
  const character: Character = { profile, goal, details: withChanges(before.details, change.details) };
  const sealed = await sealer.seal('personas', persona, new Secret(character));
  await ensureNameFree(db, 'personas', 'persona', persona, name);
  const columns = { name, nameKey: nameKey(name), persistent: flag(persistent), sealed };
  await updateRows(db, 'personas', { id: persona.id }, columns);
  await audit(db, callerOf(member), { action: 'persona.edit', detail: name });
}

/** Drops all that a persistent persona keeps. Its next run has a new address and signs up anew. */
export async function resetPersona(db: Database, member: Member, persona: PersonaRow): Promise<void> {
  await deleteRows(db, 'personaAccounts', { personaId: persona.id });
  await deleteRows(db, 'inboxes', { id: persona.id });
  await audit(db, callerOf(member), { action: 'persona.reset', detail: persona.name });
}

export async function findPersona(
  db: Database,
  { workspaceId }: Pick<Member, 'workspaceId'>,
  nameOrId: string,
): Promise<PersonaRow> {
  const row = await findNamed(db, 'personas', workspaceId, nameOrId);
  if (row) return row;
  throw new KeyporterError(
    'not_found',
    `There is no persona "${nameOrId}". See \`keyporter persona ls\`, or make it with \`keyporter persona add\`.`,
  );
}

export async function findEditablePersona(db: Database, member: Member, nameOrId: string): Promise<PersonaRow> {
  const persona = await findPersona(db, member, nameOrId);
  if (mayEdit(member, persona)) return persona;
  throw new KeyporterError('forbidden', `Only its creator or an admin can change the persona ${persona.name}.`);
}

/** A persona that this member may send on a run. Whoever plays a persistent one gets its accounts and its mail. */
export async function findPlayablePersona(db: Database, member: Member, nameOrId: string): Promise<PersonaRow> {
  const persona = await findPersona(db, member, nameOrId);
  if (!persona.persistent || mayEdit(member, persona)) return persona;
  throw new KeyporterError(
    'forbidden',
    `${persona.name} keeps its accounts, so only its creator or an admin can run it. Add a persona of your own.`,
  );
}

export async function openCharacter(sealer: PersonaStore['sealer'], persona: PersonaRow): Promise<Character> {
  return (await sealer.unseal<Character>('personas', persona)).reveal();
}

export async function describePersona(
  { db, sealer }: PersonaStore,
  member: Member,
  persona: PersonaRow,
): Promise<Persona> {
  const { id, name, createdAt } = persona;
  const [persistent, editable] = [persona.persistent === 1, mayEdit(member, persona)];
  const hosts = db.selectFrom('personaAccounts').select('host').where('personaId', '=', id).orderBy('host');
  // A host may be that of someone's private site.
  const accounts = persona.creatorId === member.id ? (await hosts.execute()).map(({ host }) => host) : [];
  return { id, name, ...(await openCharacter(sealer, persona)), persistent, accounts, editable, createdAt };
}

/** `first_name` and `First name` both replace `firstName`, so that a persona never has two. */
function withChanges(details: Character['details'], changes: Character['details'] = {}): Character['details'] {
  const entries = [...Object.entries(details), ...Object.entries(changes)];
  const latest = new Map(entries.map((entry) => [nameKey(entry[0]).replace(/[ _-]/g, ''), entry]));
  return Object.fromEntries([...latest.values()].filter(([, value]) => value !== ''));
}
