import type { Named } from '../../contract/api/route.ts';
import type { Caller } from '../policy/lease.ts';
import { type Database, findRow } from '../store/database.ts';
import type { MemberRow } from '../store/tables.ts';

/** A person in one workspace. */
export type Member = Pick<MemberRow, 'id' | 'workspaceId' | 'name' | 'role' | 'owner'>;

/** Whether a member may edit a thing that they can see. */
export function mayEdit(member: Member, thing: { creatorId: string }): boolean {
  return thing.creatorId === member.id || member.role === 'admin';
}

/** A member doing something themselves, to an agent or not. */
export function callerOf(member: Member, agent: Named | null = null): Caller {
  return { workspaceId: member.workspaceId, memberId: member.id, agent, runId: null };
}

export function readMember(db: Database, id: string | null): Promise<Member | undefined> {
  return findRow(db, 'members', { id: id ?? '' });
}
