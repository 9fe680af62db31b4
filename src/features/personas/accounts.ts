import { randomInt } from 'node:crypto';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { type Boundary, defaultBoundary } from '../../core/policy/boundary.ts';
import { getRow, insertIfNew } from '../../core/store/database.ts';
import type { OwnAccount } from '../../engines/read/own-password.ts';
import type { PersonaRow, PersonaStore } from './tables.ts';

/** What a persona signs up and signs in with on one website. */
export interface PersonaAccount extends OwnAccount {
  username: string;
  /** When an earlier run was first given it. */
  since?: string;
}

type Stored = Pick<PersonaAccount, 'username' | 'domains'> & { password: string };

const LOWER = 'abcdefghijkmnpqrstuvwxyz';
const UPPER = 'ABCDEFGHJKLMNPQRSTUVWXYZ';
const DIGITS = '23456789';
const SYMBOLS = '!#$@';
/** Sixteen characters of all four kinds, which suits nearly every site's rules. It holds about 70 bits. */
const PASSWORD_SHAPE = [UPPER, LOWER, DIGITS, LOWER, UPPER, LOWER, SYMBOLS, LOWER, DIGITS, UPPER, LOWER, UPPER];
const PASSWORD_LENGTH = 16;

/** A new account for a persona that keeps nothing, or else the one that it has on this website. */
export async function accountFor(
  { db, sealer }: PersonaStore,
  persona: PersonaRow,
  target: URL,
  domains: Boundary,
): Promise<PersonaAccount> {
  const fresh: Stored = { username: `persona${randomInt(1e7, 1e8)}`, password: makePassword(), domains };
  if (!persona.persistent) return opened(fresh);
  const place = { id: newId('account'), workspaceId: persona.workspaceId };
  const host = defaultBoundary(target).join();
  const sealed = await sealer.seal('personaAccounts', place, new Secret(fresh));
  // Stored before it is typed, so that a crash cannot leave an account whose password nobody has.
  await insertIfNew(db, 'personaAccounts', { ...place, personaId: persona.id, host, sealed, createdAt: timestamp() });
  const row = await getRow(db, 'personaAccounts', { personaId: persona.id, host });
  if (row.id === place.id) return opened(fresh);
  return { ...opened((await sealer.unseal<Stored>('personaAccounts', row)).reveal()), since: row.createdAt };
}

function opened(stored: Stored): PersonaAccount {
  return { ...stored, password: new Secret(stored.password) };
}

function makePassword(): string {
  return Array.from({ length: PASSWORD_LENGTH }, (_, place) => {
    const characters = PASSWORD_SHAPE[place % PASSWORD_SHAPE.length] as string;
    return characters[randomInt(characters.length)];
  }).join('');
}
