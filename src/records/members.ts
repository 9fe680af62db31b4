import type { Identity } from '../contract/api/system.ts';
import { newId } from '../contract/ids.ts';
import { timestamp } from '../contract/time.ts';
import { atomically, type Database } from '../store/database.ts';
import type { MemberRow } from '../store/tables/members.ts';
import { flag } from '../store/tables.ts';
import type { Keyring } from './keyring.ts';

/** A person in one workspace. */
export type Member = Pick<MemberRow, 'id' | 'workspaceId' | 'name' | 'role' | 'owner'>;

/** Makes a workspace with its data key and its first admin. */
export function addWorkspace(
  db: Database,
  keyring: Keyring,
  name: string,
  admin: { name: string; owner: boolean },
): Promise<Member> {
  return atomically(db, async (tx) => {
    const workspaceId = newId('ws');
    await tx.insertInto('workspaces').values({ id: workspaceId, name, createdAt: timestamp() }).execute();
    await tx.insertInto('dataKeys').values(keyring.newDataKey(workspaceId)).execute();
    return addMember(tx, workspaceId, { ...admin, role: 'admin' });
  });
}

export async function addMember(
  db: Database,
  workspaceId: string,
  person: { name: string; role: Member['role']; owner?: boolean },
): Promise<Member> {
  const member = { ...person, id: newId('member'), workspaceId, owner: flag(person.owner ?? false) };
  await db
    .insertInto('members')
    .values({ ...member, createdAt: timestamp() })
    .execute();
  return member;
}

/** The installation's owner. First start makes one, with a workspace. */
export function ensureOwner(db: Database, keyring: Keyring): Promise<{ owner: Member; firstStart: boolean }> {
  return atomically(db, async (tx) => {
    const found = await tx
      .selectFrom('members')
      .selectAll()
      .where('owner', '=', 1)
      .orderBy('createdAt')
      .executeTakeFirst();
    const owner = found ?? (await addWorkspace(tx, keyring, 'Default', { name: 'Owner', owner: true }));
    return { owner, firstStart: !found };
  });
}

export async function describeMember(db: Database, { id, name, role, owner, workspaceId }: Member): Promise<Identity> {
  const workspace = await db
    .selectFrom('workspaces')
    .select(['id', 'name'])
    .where('id', '=', workspaceId)
    .executeTakeFirstOrThrow();
  return { member: { id, name, role, owner: owner === 1 }, workspace };
}

/** Whether a member may edit a thing that they can see. */
export function mayEdit(member: Member, thing: { creatorId: string }): boolean {
  return thing.creatorId === member.id || member.role === 'admin';
}
