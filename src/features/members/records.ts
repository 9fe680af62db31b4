import type { Identity } from '../../contract/api/system.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import type { Member } from '../../core/identity/members.ts';
import { atomically, type Database, getRow, insertIfNew, insertRow } from '../../core/store/database.ts';
import { flag } from '../../core/store/tables.ts';

export interface DataKeys {
  /** Gives a new workspace its key, within the caller's transaction. */
  addDataKey(db: Database, workspaceId: string): Promise<void>;
}

/** Without `personId` it is a new person, who has no address or password yet. */
interface Newcomer {
  name: string;
  owner?: boolean;
  personId?: string;
}

/** Makes a workspace with its data key and its first admin. */
export function addWorkspace(db: Database, keys: DataKeys, name: string, admin: Newcomer): Promise<Member> {
  return atomically(db, async (tx) => {
    const workspaceId = newId('ws');
    await insertRow(tx, 'workspaces', { id: workspaceId, name, createdAt: timestamp() });
    await keys.addDataKey(tx, workspaceId);
    return addMember(tx, workspaceId, { ...admin, role: 'admin' });
  });
}

export async function addMember(
  db: Database,
  workspaceId: string,
  { name, role, owner = false, personId = newId('person') }: Newcomer & Pick<Member, 'role'>,
): Promise<Member> {
  const member = { id: newId('member'), workspaceId, name, role, owner: flag(owner) };
  await insertIfNew(db, 'people', { id: personId });
  await insertRow(db, 'members', { ...member, personId, createdAt: timestamp() });
  return member;
}

/** The installation's owner. First start makes one, with a workspace. Call it in a transaction. */
export async function ensureOwner(db: Database, keys: DataKeys): Promise<{ owner: Member; firstStart: boolean }> {
  const found = await findOwner(db);
  const owner = found ?? (await addWorkspace(db, keys, 'Default', { name: 'Owner', owner: true }));
  return { owner, firstStart: !found };
}

/** The owner in the installation's first workspace, which is where the gateway's own command line acts. */
export function findOwner(db: Database): Promise<Member | undefined> {
  return db.selectFrom('members').selectAll().where('owner', '=', 1).orderBy('createdAt').executeTakeFirst();
}

export async function describeMember(
  db: Database,
  { id, name, role, owner, workspaceId }: Member,
): Promise<Omit<Identity, 'operations'>> {
  const workspace = { id: workspaceId, name: (await getRow(db, 'workspaces', { id: workspaceId })).name };
  return { member: { id, name, role, owner: owner === 1 }, workspace };
}
