import type { Member } from '../../core/identity/members.ts';
import { dropHeldState } from '../../core/session/open-session.ts';
import { changeSite, nextEpoch } from '../../core/sites/change.ts';
import { resetSite, revokeSite } from '../../core/sites/disconnect.ts';
import { readSite, type SiteRecord } from '../../core/sites/sites.ts';
import { type Database, deleteRows, updateRows } from '../../core/store/database.ts';
import {
  countHeld,
  type Dependent,
  inWorkspace,
  partsOf,
  type Remover,
  type Rule,
  rowsLike,
  rule,
} from '../dependents.ts';
import { nameFor, tokensOf } from './of-agents.ts';

export const ofMembers: Rule[] = [
  rule('members', ['tokens'], async ({ db, by }, { member }) =>
    tokensOf(by, await rowsLike(db, 'tokens', { memberId: member.id })),
  ),

  rule('members', [], async ({ db }, { member, heir }) =>
    (await rowsLike(db, 'agents', { creatorId: member.id })).map(({ id, name }) => ({
      kind: 'agent',
      id,
      name,
      fate: 'passed-on',
      agent: { id, name },
      carryOut: () => updateRows(db, 'agents', { id }, { creatorId: heir.id }),
    })),
  ),

  rule('members', [], ownSitesOf),

  rule('members', [], (remover, { member }) => sharedSecretsOf(remover, member)),

  // A run under way stops when it finds its member gone.
  rule('members', [], async ({ db }, { member: { id, workspaceId } }) => {
    const theirs = { workspaceId, memberId: id };
    const ended = db.deleteFrom('runs').where((eb) => eb.and(theirs).and('endedAt', 'is not', null));
    return (await countHeld(db, 'runs', 'run', theirs)).map((runs) => ({ ...runs, carryOut: () => ended.execute() }));
  }),

  rule('members', [], async ({ db }, { member: { id, workspaceId } }) => heldStateOf(db, workspaceId, id)),

  inWorkspace('members', 'member'),
  inWorkspace('agents', 'agent'),
  inWorkspace('sites', 'site'),
  inWorkspace('logins', 'login'),
  inWorkspace('runs', 'run'),
  partsOf('workspaces', ['dataKeys', 'audit']),
];

/** What browsing has left under a member's id or a persona's. */
export async function heldStateOf(db: Database, workspaceId: string, holder: string): Promise<Dependent[]> {
  const held = db.selectFrom('sessions').where('workspaceId', '=', workspaceId).where('id', 'like', `%/${holder}`);
  const carryOut = (): Promise<void> => dropHeldState(db, { workspaceId }, holder);
  return (await held.select('id').execute()).map(({ id }) => ({ kind: 'browser-state', id, carryOut }));
}

/**
 * Private sites go, and what they held is as private as they were. A shared one whose name the heir already uses keeps
 * its old creator, and admins can still change and delete it.
 */
async function ownSitesOf(
  { db, by }: Remover,
  { member, heir }: Record<'member' | 'heir', Member>,
): Promise<Dependent[]> {
  const taken = new Set((await rowsLike(db, 'sites', { creatorId: heir.id })).map(({ nameKey }) => nameKey));
  return (await rowsLike(db, 'sites', { creatorId: member.id })).map(readSite).map((site): Dependent => {
    const listed = { kind: 'site', id: site.id } as const;
    const name = nameFor(by, site);
    if (!site.shared) return { ...listed, name, carryOut: () => changeSite(db, site, () => 'delete') };
    if (taken.has(site.nameKey)) return { ...listed, name, fate: 'kept' };
    const carryOut = (): Promise<unknown> => changeSite(db, site, () => ({ creatorId: heir.id }));
    return { ...listed, name, fate: 'passed-on', site, carryOut };
  });
}

/** Nobody goes on signing in as a person who has left. A site that then holds no secret is revoked, and keeps its grants. */
async function sharedSecretsOf(remover: Remover, member: Member): Promise<Dependent[]> {
  const { db, by } = remover;
  const rows = await db
    .selectFrom('sites')
    .leftJoin('logins', 'logins.id', 'sites.id')
    .leftJoin('sessions', 'sessions.id', 'sites.id')
    .selectAll('sites')
    .select(['logins.storedBy as loginBy', 'sessions.storedBy as sessionBy'])
    .where((eb) => eb('shared', '=', 1).or('creatorId', '!=', member.id))
    .where((eb) => eb('logins.storedBy', '=', member.id).or('sessions.storedBy', '=', member.id))
    .orderBy('nameKey')
    .execute();
  return rows.map(({ loginBy, sessionBy, ...row }): Dependent => {
    const site = readSite(row);
    const kind = loginBy === member.id ? 'login' : 'session';
    const listed = { kind, id: site.id, name: nameFor(by, site), site } as const;
    if ([loginBy, sessionBy].every((storer) => storer === null || storer === member.id))
      return { ...listed, next: [['site-revoke', site]], carryOut: () => revokeSite(remover, by, site) };
    if (kind === 'session') return { ...listed, next: [['site-reset', site]], carryOut: () => resetSite(db, by, site) };
    return { ...listed, carryOut: () => dropLogin(db, site) };
  });
}

function dropLogin(db: Database, seen: SiteRecord): Promise<SiteRecord> {
  return changeSite(db, seen, async (tx, site) => {
    await deleteRows(tx, 'logins', { id: site.id });
    return nextEpoch(site, site.status === 'active' ? 'active' : 'new');
  });
}
