import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { LoginInput } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { changeFields, type LoginFields } from '../../contract/login-fields.ts';
import type { PasskeyKey } from '../../contract/passkey.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Keyring } from '../keys/keyring.ts';
import { Redactor } from '../redact/redactor.ts';
import { type Database, findRow, updateRows } from '../store/database.ts';
import { flag, type LoginRow, type RowKey } from '../store/tables.ts';
import type { SiteRecord } from './sites.ts';
import { parseTotp } from './totp.ts';

/** A stored login, opened. */
export interface Login extends Omit<LoginRow, 'sealed'> {
  password: Secret;
  /** A login that signs in by mail alone is stored with an empty password. */
  hasPassword: boolean;
  totpSecret: Secret | null;
  /** What else its form asks for, by label. `true` ticks a box. */
  fields: Record<string, Secret | true>;
  passkey?: Secret<PasskeyKey> | undefined;
}

interface LoginContent {
  password: string;
  totpSecret: string | null;
  fields?: LoginFields;
  passkey?: PasskeyKey | undefined;
}

/** No request can hold a passkey: only the live view makes one. Null removes it. */
export type LoginEntry = LoginInput & { passkey?: Secret<PasskeyKey> | null };

export async function openLogin(db: Database, keyring: Keyring, row: LoginRow): Promise<Login> {
  const content = await keyring.unseal<LoginContent>('logins', row, db);
  const { password, totpSecret, fields = {}, passkey } = content.reveal();
  const { sealed: _, ...facts } = row;
  const seed = totpSecret === null ? null : new Secret(totpSecret);
  const values = Object.entries(fields).map(([label, value]) => [label, value === true || new Secret(value)]);
  return {
    ...facts,
    password: new Secret(password),
    hasPassword: password !== '',
    totpSecret: seed,
    fields: Object.fromEntries(values),
    passkey: passkey && new Secret(passkey),
  };
}

export function maskLogin(redactor: Redactor, login: Login | null | undefined): void {
  if (login) redactor.add(login.password, 'password');
  if (login?.totpSecret) redactor.add(login.totpSecret, 'token');
}

/** Masks what a member has stored, in that member's own words. A login that no longer opens is passed over. */
export async function passwordsStoredBy(db: Database, keyring: Keyring, memberId: string): Promise<Redactor> {
  const redactor = new Redactor();
  for (const row of await db.selectFrom('logins').selectAll().where('storedBy', '=', memberId).execute())
    maskLogin(redactor, await openLogin(db, keyring, row).catch(() => null));
  return redactor;
}

/** The login in clear, for a request to the one origin that has taken it by HTTP Basic. */
export function basicLoginFor(login: Login | null, url: URL): { username: string; password: string } | undefined {
  if (!login?.basic || login.rejected || login.pinnedOrigin !== url.origin) return undefined;
  return { username: login.username ?? '', password: login.password.reveal() };
}

export function findLogin(db: Database, siteId: string): Promise<LoginRow | undefined> {
  return findRow(db, 'logins', { id: siteId });
}

/**
 * The row for a login that a person has just entered. What they leave out is kept from their own login for the same
 * account. It starts unpinned and with no attempts against it, unless the form is sent as before.
 */
export async function sealLogin(
  db: Database,
  keyring: Keyring,
  site: RowKey,
  storedBy: string,
  input: LoginEntry,
): Promise<LoginRow> {
  const previous = await findLogin(db, site.id);
  if (input.totpSecret) parseTotp(new Secret(input.totpSecret));
  const username = input.username === undefined ? (previous?.username ?? null) : input.username || null;
  // Someone else's seed is not theirs to keep: they could then widen the site and have its codes typed anywhere.
  const kept = previous?.username === username && previous.storedBy === storedBy ? previous : undefined;
  // A login that no longer opens is what the person is replacing, so that is no reason to stop them.
  const opened = kept && (await keyring.unseal<LoginContent>('logins', kept, db).catch(() => undefined))?.reveal();
  const password = input.password ?? opened?.password;
  if (password === undefined)
    throw new KeyporterError('invalid_request', 'You have stored no login for that username. Give the password too.');
  const totpSecret = (input.totpSecret ?? opened?.totpSecret) || null;
  const known = [input.password, input.fields, input.provider].every((part) => part === undefined) ? kept : undefined;
  const place = { id: site.id, workspaceId: site.workspaceId };
  const passkey = input.passkey === undefined ? opened?.passkey : input.passkey?.reveal();
  const content: LoginContent = { password, totpSecret, passkey, fields: changeFields(opened?.fields, input.fields) };
  return {
    ...place,
    storedBy,
    enteredAt: timestamp(),
    username,
    provider: input.provider === undefined ? (kept?.provider ?? null) : input.provider,
    hasTotp: flag(totpSecret !== null),
    pinnedOrigin: known?.pinnedOrigin ?? null,
    proven: known?.proven ?? 0,
    basic: 0,
    openAttempts: 0,
    rejected: known?.rejected ?? 0,
    passkeyFacts: (passkey && kept?.passkeyFacts) ?? null,
    sealed: await keyring.seal('logins', place, new Secret(content), db),
  };
}

/** Whether the two fill a sign-in form alike, and with `seeds` its code too. */
export function isSameLogin(one: Login, other: Login, seeds = false): boolean {
  const sent = ({ username, provider, password, totpSecret, fields }: Login): unknown[] => [
    [username, provider, password.reveal(), seeds && totpSecret?.reveal()],
    new Map(Object.entries(fields).map(([label, value]) => [label, value === true || value.reveal()])),
  ];
  return isDeepStrictEqual(sent(one), sent(other));
}

/** Records what became of one entered password. If a person has entered another since, nothing changes. */
export async function updateLogin(
  db: Database,
  login: Pick<LoginRow, 'id' | 'enteredAt'>,
  facts: Partial<LoginRow>,
): Promise<void> {
  await updateRows(db, 'logins', { id: login.id, enteredAt: login.enteredAt }, facts);
}

/** Names an account, so that two sites which hold the same one share its sign-in lock. */
export function accountOf(site: SiteRecord, login: Pick<LoginRow, 'provider' | 'username'>): string {
  const issuer = login.provider ?? new URL(site.url).host.replace(/^www\./, '');
  return createHash('sha256')
    .update(JSON.stringify([issuer, login.username?.toLowerCase()]))
    .digest('hex');
}
