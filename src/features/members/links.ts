import type { Invitation, IssuedLink } from '../../contract/api/members.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { atomically, type Database, deleteRows, insertRow } from '../../core/store/database.ts';
import { generateToken, hashToken } from '../../core/vault/token.ts';
import { membershipsOf, personOf } from './people.ts';
import type { LinkRow } from './tables.ts';

const HOUR_MS = 3_600_000;

/** The console's page for each kind of link, and how long the link lasts. */
const KINDS = {
  sign_in: { page: '/sign-in', lastsMs: HOUR_MS },
  reset: { page: '/sign-in', lastsMs: 24 * HOUR_MS },
  invitation: { page: '/join', lastsMs: 7 * 24 * HOUR_MS },
};

/** A link that signs a member in, or lets them set a new password. It replaces any earlier one of its kind. */
export function issueMemberLink(
  db: Database,
  publicUrl: URL,
  maker: Member,
  member: Member,
  kind: 'sign_in' | 'reset',
): Promise<IssuedLink> {
  const { id: memberId, workspaceId, name, role } = member;
  return atomically(db, async (tx) => {
    if (kind === 'reset') await ensureMayReset(tx, maker, member);
    await deleteRows(tx, 'links', { memberId, kind });
    return issueLink(tx, publicUrl, maker, { kind, workspaceId, memberId, name, role });
  });
}

export function listInvitations(db: Database, admin: Member): Promise<Invitation[]> {
  return db
    .selectFrom('links')
    .innerJoin('members', 'members.id', 'links.makerId')
    .select(['links.id', 'links.name', 'links.role', 'members.name as invitedBy', 'expiresAt'])
    .where('links.workspaceId', '=', admin.workspaceId)
    .where('kind', '=', 'invitation')
    .where('expiresAt', '>', timestamp())
    .orderBy('expiresAt')
    .execute();
}

export async function withdrawInvitation(db: Database, admin: Member, id: string): Promise<void> {
  const removal = db.deleteFrom('links').where('id', '=', id).where('workspaceId', '=', admin.workspaceId);
  const link = await removal.where('kind', '=', 'invitation').returningAll().executeTakeFirst();
  if (!link) throw new KeyporterError('not_found', 'There is no such invitation. See `keyporter member ls`.');
  await audit(db, callerOf(admin), { action: 'link.withdraw', detail: summarise(link) });
}

/**
 * Whoever makes a reset link could use it themselves. So an admin may make one only for someone who has no other
 * workspace, no private site and no secret stored in their name. For the rest it takes the owner.
 */
export async function ensureMayReset(db: Database, maker: Member, member: Member): Promise<void> {
  if (maker.owner) return;
  if (maker.id === member.id) {
    throw new KeyporterError('forbidden', 'Change your own password on the Account page of the console.');
  }
  if (maker.role !== 'admin') throw new KeyporterError('forbidden', 'Only an admin can reset a password. Ask one.');
  const elsewhere = (await membershipsOf(db, (await personOf(db, member.id)).id)).length > 1;
  if (member.owner || elsewhere || (await hasStoredSecrets(db, member))) {
    throw new KeyporterError(
      'forbidden',
      `A link for ${member.name} would open more than an admin may see. Ask the installation's owner to make it.`,
    );
  }
}

async function hasStoredSecrets(db: Database, { id }: Member): Promise<boolean> {
  const held = db
    .selectFrom('sites')
    .select('id')
    .where('creatorId', '=', id)
    .where('shared', '=', 0)
    .unionAll(db.selectFrom('logins').select('id').where('storedBy', '=', id))
    .unionAll(db.selectFrom('sessions').select('id').where('storedBy', '=', id));
  return (await held.executeTakeFirst()) !== undefined;
}

/** Call it in a transaction. */
export async function issueLink(
  db: Database,
  publicUrl: URL,
  maker: Member,
  terms: Omit<LinkRow, 'id' | 'hash' | 'makerId' | 'expiresAt'>,
): Promise<IssuedLink> {
  const { page, lastsMs } = KINDS[terms.kind];
  const secret = generateToken();
  const expiresAt = timestamp(lastsMs);
  const link = { ...terms, id: newId('link'), hash: hashToken(secret), makerId: maker.id, expiresAt };
  await db.deleteFrom('links').where('expiresAt', '<=', timestamp()).execute();
  await insertRow(db, 'links', link);
  const caller = { ...callerOf(maker), workspaceId: link.workspaceId };
  await audit(db, caller, { action: 'link.add', detail: summarise(link) });
  // A fragment is sent to no server, so it is in no access log and no Referer.
  return { id: link.id, url: new URL(`${page}#${secret.reveal()}`, publicUrl).href, expiresAt };
}

function summarise({ kind, name, role }: LinkRow): string {
  return `${kind.replace('_', '-')} for ${name ?? 'someone'} (${role})`;
}
