import type { Database } from '../../core/store/database.ts';

/** Whether a site has a login or a session. */
export async function holdsSecrets(db: Database, siteId: string): Promise<boolean> {
  const login = db.selectFrom('logins').select('id').where('id', '=', siteId);
  const session = db.selectFrom('sessions').select('id').where('id', '=', siteId);
  return (await login.union(session).executeTakeFirst()) !== undefined;
}
