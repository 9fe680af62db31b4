import type { Workspace } from '../../contract/api/members.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Database, deleteRows, updateRows } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import type { Removal } from '../dependents.ts';
import { dropUnattachedPeople, personOf } from './people.ts';
import { addWorkspace, type DataKeys, findOwner } from './records.ts';

export async function listWorkspaces(db: Database): Promise<Workspace[]> {
  const rows = await db
    .selectFrom('workspaces')
    .innerJoin('members', 'members.workspaceId', 'workspaces.id')
    .select(['workspaces.id', 'workspaces.name', 'workspaces.createdAt', (eb) => eb.fn.countAll().as('members')])
    .groupBy('workspaces.id')
    .orderBy('workspaces.createdAt')
    .execute();
  return rows.map((row) => ({ ...row, members: Number(row.members) }));
}

export async function findWorkspace(db: Database, nameOrId: string): Promise<Workspace> {
  const all = await listWorkspaces(db);
  const found = all.find(({ id }) => id === nameOrId) ?? all.find(({ name }) => nameKey(name) === nameKey(nameOrId));
  if (found) return found;
  throw new KeyporterError('not_found', `There is no workspace "${nameOrId}". See \`keyporter workspace ls\`.`);
}

export async function createWorkspace(db: Database, keys: DataKeys, owner: Member, name: string): Promise<Workspace> {
  await ensureNameFree(db, name);
  const personId = (await personOf(db, owner.id)).id;
  const { workspaceId } = await addWorkspace(db, keys, name, { name: owner.name, owner: true, personId });
  await audit(db, callerOf(owner), { action: 'workspace.add', detail: name });
  return findWorkspace(db, workspaceId);
}

export async function renameWorkspace(
  db: Database,
  owner: Member,
  workspace: Workspace,
  name: string,
): Promise<Workspace> {
  if (nameKey(name) !== nameKey(workspace.name)) await ensureNameFree(db, name);
  await updateRows(db, 'workspaces', { id: workspace.id }, { name });
  await audit(db, callerOf(owner), { action: 'workspace.rename', detail: `${workspace.name} to ${name}` });
  return { ...workspace, name };
}

/** Deletes a workspace and every row of it. Its data key goes too, so a stray copy of a sealed value opens no more. */
export async function workspaceRemoval(db: Database, owner: Member, { id, name }: Workspace): Promise<Removal<void>> {
  const first = await findOwner(db);
  if (!first || first.workspaceId === id) {
    throw new KeyporterError('conflict', "The installation's first workspace stays. Rename it, or delete its sites.");
  }
  const auditedAs = owner.workspaceId === id ? first : owner;
  return {
    subjects: [['workspaces', { id, name }]],
    because: `the workspace ${name} was deleted`,
    auditedAs,
    async run() {
      await deleteRows(db, 'workspaces', { id });
      await dropUnattachedPeople(db);
      await audit(db, callerOf(auditedAs), { action: 'workspace.remove', detail: name });
    },
  };
}

async function ensureNameFree(db: Database, name: string): Promise<void> {
  if ((await listWorkspaces(db)).some((other) => nameKey(other.name) === nameKey(name))) {
    throw new KeyporterError('name_taken', `The workspace name "${name}" is taken. Choose another.`);
  }
}
