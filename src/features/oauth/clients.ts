import type { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { type Database, findRow, insertRow } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';

/** Anyone may register, so only this many clients are kept that no member has allowed yet. */
export const MOST_WAITING_CLIENTS = 1000;

export interface OAuthClient {
  id: string;
  name: string;
  redirectUris: string[];
  secretHash: string | null;
}

/** @returns The client's id. */
export async function addOAuthClient(
  db: Database,
  name: string,
  redirectUris: string[],
  secret: Secret | undefined,
): Promise<string> {
  const id = newId('client');
  const newest = db
    .selectFrom('oauthClients')
    .select('id')
    .where('allowedAt', 'is', null)
    .orderBy('createdAt', 'desc')
    .limit(MOST_WAITING_CLIENTS - 1);
  await db.deleteFrom('oauthClients').where('allowedAt', 'is', null).where('id', 'not in', newest).execute();
  const secretHash = secret ? hashToken(secret) : null;
  const client = { id, name, redirectUris: JSON.stringify(redirectUris), secretHash };
  await insertRow(db, 'oauthClients', { ...client, createdAt: timestamp() });
  return id;
}

export async function findOAuthClient(db: Database, id: string): Promise<OAuthClient | undefined> {
  const row = await findRow(db, 'oauthClients', { id });
  return row && { ...row, redirectUris: JSON.parse(row.redirectUris) };
}
