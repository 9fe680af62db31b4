import type { Role } from '../../contract/api/account.ts';
import type { ListedMember } from '../../contract/api/members.ts';
import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Database, deleteRows, updateRows } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import type { MemberRow } from '../../core/store/tables.ts';
import type { Removal } from '../dependents.ts';
import { ensureMayReset } from './links.ts';
import { dropUnattachedPeople } from './people.ts';
import { findOwner } from './records.ts';

export type RosterEntry = MemberRow & { email: string | null };

/** The members of one workspace, or of all, oldest first. */
export function readRoster(db: Database, workspaceId?: string): Promise<RosterEntry[]> {
  return db
    .selectFrom('members')
    .innerJoin('people', 'people.id', 'members.personId')
    .selectAll('members')
    .select('email')
    .$if(workspaceId !== undefined, (query) => query.where('workspaceId', '=', workspaceId ?? ''))
    .orderBy('createdAt')
    .execute();
}

/** The roster, with what the viewer may do to each by the same checks that doing it meets. */
export async function listMembers(db: Database, viewer: Member): Promise<ListedMember[]> {
  const [roster, first] = [await readRoster(db, viewer.workspaceId), await findOwner(db)];
  const passes = (check: () => unknown): Promise<boolean> =>
    Promise.resolve()
      .then(check)
      .then(
        () => true,
        (failure) => !asRefusal(failure),
      );
  const listed: ListedMember[] = [];
  for (const member of roster) {
    const may = {
      setRole:
        viewer.role === 'admin' && (member.role === 'member' || (await passes(() => ensureMayDemote(roster, member)))),
      resetPassword: member.id !== viewer.id && (await passes(() => ensureMayReset(db, viewer, member))),
      remove: await passes(() => heirOf(roster, viewer, member, first)),
    };
    const { id, name, email, role, owner, createdAt } = member;
    listed.push({ id, name, email, role, owner: owner === 1, may, createdAt });
  }
  return listed;
}

/** Finds a member by id, then by e-mail address, then by name. People choose their names, so those come last. */
export function pickMember(roster: RosterEntry[], given: string): RosterEntry {
  const key = nameKey(given);
  const exact = roster.find(({ id, email }) => id === given || email === key);
  const [member, ...others] = exact ? [exact] : roster.filter(({ name }) => nameKey(name) === key);
  if (!member) throw new KeyporterError('not_found', `There is no member "${given}". See \`keyporter member ls\`.`);
  if (others.every(({ personId }) => personId === member.personId)) return member;
  throw new KeyporterError('conflict', `Several members are named "${given}". Use an e-mail address or an id.`);
}

export async function setRole(db: Database, admin: Member, given: string, role: Role): Promise<ListedMember> {
  const roster = await rosterToChange(db, admin);
  const member = pickMember(roster, given);
  if (role === 'member') {
    ensureMayDemote(roster, member);
    // Or they could come back as an admin through a link of their own.
    await deleteRows(db, 'links', { makerId: member.id });
  }
  await updateRows(db, 'members', { id: member.id }, { role });
  await audit(db, callerOf(admin), { action: 'member.role', detail: `${member.name}: ${role}` });
  const listed = await listMembers(db, member.id === admin.id ? { ...admin, role } : admin);
  return listed.find(({ id }) => id === member.id) as ListedMember;
}

/** What was private to a member goes with them, as do the logins that they stored. The rest passes to an admin. */
export async function memberRemoval(db: Database, by: Member, given: string): Promise<Removal<void>> {
  const roster = await rosterToChange(db, by);
  const member = pickMember(roster, given);
  const heir = heirOf(roster, by, member, await findOwner(db));
  return {
    subjects: [['members', { member, heir }]],
    because: `${member.name} ${member.id === by.id ? 'left' : 'was removed'}`,
    async run() {
      await deleteRows(db, 'members', { id: member.id });
      await dropUnattachedPeople(db);
      await audit(db, callerOf(by), { action: 'member.remove', detail: member.name });
    },
  };
}

function ensureMayDemote(roster: RosterEntry[], member: Member): void {
  if (member.owner) throw new KeyporterError('forbidden', "The installation's owner is always an admin.");
  anotherAdmin(roster, member);
}

/** Who gets what a member leaves behind. It throws if the removal is not allowed. */
function heirOf(roster: RosterEntry[], by: Member, member: Member, firstOwner: Member | undefined): Member {
  const leaving = member.id === by.id;
  if (!leaving && by.role !== 'admin') {
    throw new KeyporterError('forbidden', 'Only an admin of the workspace can remove someone else. Ask one.');
  }
  if (member.owner && (!leaving || member.id === firstOwner?.id)) {
    throw new KeyporterError(
      'forbidden',
      "The installation's owner cannot be removed, nor leave their first workspace.",
    );
  }
  return leaving ? anotherAdmin(roster, member) : by;
}

/** The caller's role is checked again in the transaction, so that two admins cannot remove each other at once. */
async function rosterToChange(db: Database, by: Member): Promise<RosterEntry[]> {
  const roster = await readRoster(db, by.workspaceId);
  if (roster.some(({ id, role }) => id === by.id && role === by.role)) return roster;
  throw new KeyporterError('forbidden', 'Your own role has just changed. Ask an admin.');
}

function anotherAdmin(roster: RosterEntry[], member: Member): Member {
  const admin = roster.find(({ id, role }) => role === 'admin' && id !== member.id);
  if (admin) return admin;
  throw new KeyporterError('last_admin', `${member.name} is the only admin. Make someone else an admin first.`);
}
