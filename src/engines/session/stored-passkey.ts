import type { Passkey } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { PasskeyKey } from '../../contract/passkey.ts';
import type { Secret } from '../../contract/secret.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Core } from '../../core/core.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { changeSite, nextEpoch, withStatus } from '../../core/sites/change.ts';
import { findLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { atomically, type Database, deleteRows, putRow, updateRows } from '../../core/store/database.ts';
import type { LoginRow } from '../../core/store/tables.ts';

/** What is stored in clear beside a passkey. */
export interface PasskeyFacts extends Passkey {
  /** The counter of its last signature. */
  count: number;
}

export interface NewPasskey extends Pick<Passkey, 'origin' | 'account'> {
  key: Secret<PasskeyKey>;
}

type WithFacts = Pick<LoginRow, 'passkeyFacts'> | null | undefined;

export function passkeyOf(login: WithFacts): PasskeyFacts | undefined {
  return login?.passkeyFacts ? JSON.parse(login.passkeyFacts) : undefined;
}

export function showPasskey(login: WithFacts): Passkey | null {
  const facts = passkeyOf(login);
  if (!facts) return null;
  const { count: _, ...shown } = facts;
  return shown;
}

export function hasUsablePasskey(login: WithFacts): boolean {
  return passkeyOf(login)?.refused === false;
}

/** A passkey is part of a login, and someone else's is not this member's to add to. */
export function ensureMayEnrol(
  site: SiteRecord,
  memberId: string,
  login: Pick<LoginRow, 'storedBy'> | null | undefined,
): void {
  if (!login || login.storedBy === memberId) return;
  throw new KeyporterError(
    'forbidden',
    `Another member stored the login of ${site.name}, so only they can add a passkey to it. Ask them, or store a login of your own first.`,
  );
}

/** Seals a passkey into the member's login, in place of an earlier one. A site without a login gets one with no password. */
export async function storePasskey(core: Core, member: Member, seen: SiteRecord, made: NewPasskey): Promise<void> {
  const { key: passkey, origin, account } = made;
  await changeSite(core.db, seen, async (tx, site) => {
    const login = await findLogin(tx, site.id);
    ensureMayEnrol(site, member.id, login);
    const row = await core.sealLogin(
      tx,
      site,
      member.id,
      login ? { passkey } : { passkey, username: account, password: '' },
    );
    const facts: PasskeyFacts = {
      origin,
      account,
      enrolledAt: row.enteredAt,
      workedAt: null,
      refused: false,
      count: 1,
    };
    const passkeyFacts = JSON.stringify(facts);
    // What has been counted against the password stands.
    await putRow(tx, 'logins', { ...(login ?? row), sealed: row.sealed, passkeyFacts });
    await audit(tx, callerOf(member), { action: 'site.add-passkey', site, detail: origin });
    return site.status === 'active' ? undefined : withStatus('new');
  });
}

/** Deletes the passkey, and with it the login if that has no other way in. The session stays. */
export function removePasskey(core: Core, member: Member, seen: SiteRecord, keepsLogin: boolean): Promise<SiteRecord> {
  return changeSite(core.db, seen, async (tx, site) => {
    const login = await findLogin(tx, site.id);
    await audit(tx, callerOf(member), { action: 'site.remove-passkey', site, detail: passkeyOf(login)?.origin });
    if (login && keepsLogin) {
      const { sealed } = await core.sealLogin(tx, site, login.storedBy, { passkey: null });
      await updateRows(tx, 'logins', { id: site.id }, { sealed, passkeyFacts: null });
    } else await deleteRows(tx, 'logins', { id: site.id });
    return nextEpoch(site, site.status === 'active' ? 'active' : 'new', ['revoked', 'wrong_password']);
  });
}

/**
 * Takes the counter for one signature, which is stored before the signature exists. A site takes a counter that does
 * not grow for the sign of a copied key, so it also keeps up with the clock, and a restored backup is not behind.
 */
export function takeCount(db: Database, { site, caller }: Lease, known: PasskeyFacts): Promise<number | undefined> {
  const seconds = Math.floor((Date.now() - Date.parse(known.enrolledAt)) / 1000);
  return atomically(db, async (tx) => {
    const facts = await notePasskey(tx, site, known, ({ count }) => ({ count: Math.max(count + 1, seconds) }));
    if (facts) await audit(tx, caller, { action: 'site.use-passkey', site, detail: facts.origin });
    return facts?.count;
  });
}

/** Changes the facts of a passkey, unless it has been removed or replaced since they were read. */
export function notePasskey(
  db: Database,
  { id }: SiteRecord,
  known: PasskeyFacts,
  change: (facts: PasskeyFacts) => Partial<PasskeyFacts>,
): Promise<PasskeyFacts | undefined> {
  return atomically(db, async (tx) => {
    const stored = passkeyOf(await findLogin(tx, id));
    if (stored?.enrolledAt !== known.enrolledAt) return undefined;
    const facts = { ...stored, ...change(stored) };
    await updateRows(tx, 'logins', { id }, { passkeyFacts: JSON.stringify(facts) });
    return facts;
  });
}
