import { isDeepStrictEqual } from 'node:util';
import type { Account, AccountChange, SignedIn } from '../../contract/api/account.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { audit } from '../../core/audit/audit.ts';
import { countAttempt, forgiveAttempt, type Tally } from '../../core/identity/attempts.ts';
import { callerOf } from '../../core/identity/members.ts';
import type { Bearer } from '../../core/identity/tokens.ts';
import { atomically, type Database, findRow, updateRows } from '../../core/store/database.ts';
import type { MemberRow } from '../../core/store/tables.ts';
import { issueConsoleToken, signOut } from './own-tokens.ts';
import { hashPassword, passwordMatches } from './password.ts';
import type { PersonRow } from './tables.ts';

const PASSWORDS_FROM_ADDRESS = 50;

type Membership = MemberRow & { workspace: string };

export function personOf(db: Database, memberId: string): Promise<PersonRow> {
  return db
    .selectFrom('people')
    .innerJoin('members', 'members.personId', 'people.id')
    .selectAll('people')
    .where('members.id', '=', memberId)
    .executeTakeFirstOrThrow();
}

/** A person's memberships, oldest first. There is always one: a person goes with their last. */
export async function membershipsOf(db: Database, personId: string): Promise<[Membership, ...Membership[]]> {
  const rows = await db
    .selectFrom('members')
    .innerJoin('workspaces', 'workspaces.id', 'members.workspaceId')
    .selectAll('members')
    .select('workspaces.name as workspace')
    .where('personId', '=', personId)
    .orderBy('members.createdAt')
    .execute();
  return rows as [Membership, ...Membership[]];
}

/** An API key is for one workspace, so it is kept from whatever leads to the person's others. The owner's are not. */
export function speaksForPerson({ tokenKind, member }: Bearer): boolean {
  return tokenKind === 'console' || member.owner === 1;
}

export function ensureSpeaksForPerson(bearer: Bearer): void {
  if (!speaksForPerson(bearer)) throw new KeyporterError('forbidden', 'An API key cannot do that. Use the console.');
}

/**
 * The person with this address and password. An unknown address gets the same answer, after the same work and under the
 * same limits. A try is counted before it is judged, so that many at once do not slip through.
 */
export async function provePassword(db: Database, email: string, password: Secret, from: string): Promise<PersonRow> {
  const tallies: Tally[] = [
    [10, 'passwordsForAccountFromAddress', email, from],
    [PASSWORDS_FROM_ADDRESS, 'passwordsFromAddress', from],
    [100, 'passwordsForAccount', email],
  ];
  for (const tally of tallies) await countAttempt(db, tally);
  const person = await findRow(db, 'people', { email });
  if (!(await passwordMatches(password, person?.passwordHash)) || !person) {
    throw new KeyporterError(
      'wrong_credentials',
      'That e-mail address and password do not match. Try again, or ask an admin for a link that resets the password.',
    );
  }
  for (const tally of tallies) await forgiveAttempt(db, tally);
  return person;
}

export async function signIn(db: Database, email: string, password: Secret, from: string): Promise<SignedIn> {
  const person = await provePassword(db, email, password, from);
  const [member] = await membershipsOf(db, person.id);
  return issueConsoleToken(db, member, 'Password');
}

/** Swaps the console's token for one of the same person in another workspace. */
export async function switchWorkspace(db: Database, bearer: Bearer, workspaceId: string): Promise<SignedIn> {
  ensureSpeaksForPerson(bearer);
  const memberships = await membershipsOf(db, (await personOf(db, bearer.member.id)).id);
  const member = memberships.find((membership) => membership.workspaceId === workspaceId);
  if (!member) throw new KeyporterError('not_found', 'You are not in that workspace. Ask its admin to invite you.');
  if (bearer.tokenKind === 'console') await signOut(db, bearer);
  return issueConsoleToken(db, member, 'Switched workspace');
}

export async function describeAccount(db: Database, bearer: Bearer): Promise<Account> {
  const { id, email, passwordHash } = await personOf(db, bearer.member.id);
  const memberships = await membershipsOf(db, id);
  const shown = memberships.filter((member) => speaksForPerson(bearer) || member.id === bearer.member.id);
  const workspaces = shown.map(({ workspaceId, workspace, role }) => ({ id: workspaceId, name: workspace, role }));
  return { name: memberships[0].name, email, hasPassword: passwordHash !== null, workspaces };
}

export async function changeAccount(db: Database, bearer: Bearer, change: AccountChange, from: string): Promise<void> {
  ensureSpeaksForPerson(bearer);
  const person = await personOf(db, bearer.member.id);
  const { currentPassword = '', ...wanted } = change;
  const { name, password, email = person.email } = wanted;
  const changesSignIn = password !== undefined || email !== person.email;
  if (changesSignIn && person.email) await provePassword(db, person.email, new Secret(currentPassword), from);
  const passwordHash = password === undefined ? person.passwordHash : await hashPassword(new Secret(password));
  if (email !== person.email) await countAttempt(db, [PASSWORDS_FROM_ADDRESS, 'passwordsFromAddress', from]);
  await atomically(db, async (tx) => {
    // Proving and hashing a password take too long for a transaction, so what they rested on is checked here.
    if (changesSignIn && !isDeepStrictEqual(await personOf(tx, bearer.member.id), person)) {
      throw new KeyporterError('conflict', 'Your address or password was changed at the same moment. Try again.');
    }
    if (name) await updateRows(tx, 'members', { personId: person.id }, { name });
    if (changesSignIn) await setSignIn(tx, { id: person.id, email, passwordHash }, bearer.tokenId);
    await audit(tx, callerOf(bearer.member), { action: 'account.edit', detail: Object.keys(wanted).join(', ') });
  });
}

/** Saves a person's address and password, and ends the browsers and links that came before, in every workspace. */
export async function setSignIn(db: Database, { id, email, passwordHash }: PersonRow, keptTokenId = ''): Promise<void> {
  if (email === null || passwordHash === null) {
    throw new KeyporterError('invalid_request', 'Signing in takes an e-mail address and a password. Give both.');
  }
  if (((await findRow(db, 'people', { email }))?.id ?? id) !== id) {
    throw new KeyporterError('conflict', 'That e-mail address cannot be used here. Give another.');
  }
  await updateRows(db, 'people', { id }, { email, passwordHash });
  const memberships = db.selectFrom('members').select('id').where('personId', '=', id);
  await db.deleteFrom('links').where('memberId', 'in', memberships).execute();
  await db
    .deleteFrom('tokens')
    .where('memberId', 'in', memberships)
    .where('kind', '=', 'console')
    .where('id', '!=', keptTokenId)
    .execute();
}

/** Forgets the address and password of anyone who is left in no workspace. */
export async function dropUnattachedPeople(db: Database): Promise<void> {
  await db.deleteFrom('people').where('id', 'not in', db.selectFrom('members').select('personId')).execute();
}
