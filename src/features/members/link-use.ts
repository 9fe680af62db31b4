import type { LinkAnswer, LinkOffer, SignedIn } from '../../contract/api/account.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { callerOf, type Member, readMember } from '../../core/identity/members.ts';
import { atomically, type Database, deleteRows, findRow, getRow } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';
import { ensureMayReset } from './links.ts';
import { issueConsoleToken } from './own-tokens.ts';
import { hashPassword } from './password.ts';
import { membershipsOf, personOf, provePassword, setSignIn } from './people.ts';
import { addMember } from './records.ts';
import type { LinkRow } from './tables.ts';

/** Only links that do not work count towards the limit, so a stranger cannot keep anyone from a good one. */
export async function findLink(db: Database, secret: Secret, from: string): Promise<LinkRow> {
  const link = await findRow(db, 'links', { hash: hashToken(secret) });
  if (link && link.expiresAt > timestamp()) return link;
  await countAttempt(db, [20, 'badLinks', from]);
  throw linkExpired();
}

export async function describeLink(db: Database, link: LinkRow): Promise<LinkOffer> {
  const { kind, role, memberId, name, workspaceId } = link;
  const workspace = await getRow(db, 'workspaces', { id: workspaceId });
  const email = memberId && (await personOf(db, memberId)).email;
  return { kind, workspace: workspace.name, role, memberId, name, email };
}

/** Does what the link is for, and signs the person in. A refusal leaves the link usable. */
export async function useLink(db: Database, link: LinkRow, answer: LinkAnswer, from: string): Promise<SignedIn> {
  if (link.memberId === null) return acceptInvitation(db, link, answer, from);
  const member = await memberById(db, link.memberId);
  return link.kind === 'reset' ? resetPassword(db, link, member, answer) : spend(db, link, async () => member);
}

/** Accepts an invitation for someone who has an account and has proved it. */
export function joinAs(db: Database, link: LinkRow, personId: string): Promise<SignedIn> {
  if (link.kind !== 'invitation') throw linkExpired();
  return spend(db, link, async (tx) => {
    const memberships = await membershipsOf(tx, personId);
    if (memberships.some(({ workspaceId }) => workspaceId === link.workspaceId)) {
      throw new KeyporterError('conflict', 'You are already in this workspace. Give the link to the person it is for.');
    }
    const [{ name, owner }] = memberships;
    return addMember(tx, link.workspaceId, { name, personId, owner: owner === 1, role: owner ? 'admin' : link.role });
  });
}

async function acceptInvitation(db: Database, link: LinkRow, answer: LinkAnswer, from: string): Promise<SignedIn> {
  const { email, password } = answer;
  if (!email || !password) throw new KeyporterError('invalid_request', 'Give your e-mail address and a password.');
  if (await findRow(db, 'people', { email }))
    return joinAs(db, link, (await provePassword(db, email, new Secret(password), from)).id);
  const passwordHash = await hashPassword(new Secret(password));
  return spend(db, link, async (tx) => {
    const member = await addMember(tx, link.workspaceId, { name: answer.name ?? link.name ?? email, role: link.role });
    await setSignIn(tx, { id: (await personOf(tx, member.id)).id, email, passwordHash });
    return member;
  });
}

async function resetPassword(db: Database, link: LinkRow, member: Member, answer: LinkAnswer): Promise<SignedIn> {
  if (!answer.password) throw new KeyporterError('invalid_request', 'Give a new password.');
  const passwordHash = await hashPassword(new Secret(answer.password));
  return spend(db, link, async (tx) => {
    // The person may have joined another workspace, or stored a secret, since the link was made.
    await ensureMayReset(tx, await memberById(tx, link.makerId), member);
    const { id, email } = await personOf(tx, member.id);
    await setSignIn(tx, { id, email: email ?? answer.email ?? null, passwordHash });
    return member;
  });
}

/** Deleting the row is the claim: of several who come at once, one gets it. */
function spend(db: Database, link: LinkRow, work: (tx: Database) => Promise<Member>): Promise<SignedIn> {
  return atomically(db, async (tx) => {
    if (!(await deleteRows(tx, 'links', { id: link.id }))) throw linkExpired();
    const member = await work(tx);
    const action = link.kind === 'invitation' ? 'member.join' : 'member.reset';
    if (link.kind !== 'sign_in')
      await audit(tx, callerOf(member), { action, detail: `${member.name} (${member.role})` });
    return issueConsoleToken(tx, member, 'One-time link');
  });
}

async function memberById(db: Database, id: string): Promise<Member> {
  return (await readMember(db, id)) ?? Promise.reject(linkExpired());
}

function linkExpired(): KeyporterError {
  return new KeyporterError(
    'link_expired',
    'This link has been used, has expired or was withdrawn. Ask for a new one, or run `keyporter member link` where the gateway runs.',
  );
}
