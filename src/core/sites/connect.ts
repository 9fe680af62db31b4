import type { LoginInput, NewSite, SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { conversationSiteAt, convertSite } from '../../features/chat/website-access.ts';
import { audit, callerOf } from '../audit/audit.ts';
import type { Access } from '../core.ts';
import { findAgent } from '../identity/agents.ts';
import type { Member } from '../identity/members.ts';
import { addsSignInOrigin, resolveSettings, type SiteSettings, widensSite } from '../policy/site-settings.ts';
import { parseWebUrl, targetOf } from '../policy/url.ts';
import type { Database } from '../store/database.ts';
import type { LoginRow } from '../store/tables.ts';
import { putGrant } from './grants.ts';
import { findLogin, openLogin, sealLogin, updateLogin } from './logins.ts';
import { addSite, findSite, type SiteRecord, updateSite } from './sites.ts';
import { startEpoch } from './status.ts';

/** Adds a site with its login and grants: all of it, or nothing. One that a conversation added is converted instead. */
export async function connectSite(access: Access, member: Member, input: NewSite): Promise<SiteRecord> {
  const { db, keyring } = access;
  ensureReachable(access, resolveSettings(input));
  const agents = await Promise.all((input.agents ?? []).map((name) => findAgent(db, member, name)));
  const earlier = await conversationSiteAt(db, member, parseWebUrl(input.url));
  if (earlier) {
    const { agents: _, ...change } = input;
    await editSite(access, member, earlier, change);
    await convertSite(db, earlier);
    const site = await findSite(db, member, earlier.id);
    for (const agent of agents) await putGrant(db, member, agent, site, {});
    return site;
  }
  const place = { id: newId('site'), workspaceId: member.workspaceId };
  const login = input.login && (await sealLogin(keyring, place, member.id, input.login, undefined));
  return db.transaction().execute(async (tx) => {
    const site = await addSite(tx, member, place.id, input);
    await audit(tx, callerOf(member), { action: 'site.add', site, detail: site.domains.join(', ') });
    if (login) await storeLogin(tx, member, site, login, undefined);
    for (const agent of agents) await putGrant(tx, member, agent, site, {});
    return site;
  });
}

/** Stores a login. This is also how a person reconnects a site, or confirms a password that was rejected. */
export async function setLogin(access: Access, member: Member, site: SiteRecord, input: LoginInput): Promise<void> {
  const { row, previous } = await prepareLogin(access, member, site, input);
  await access.db.transaction().execute((tx) => storeLogin(tx, member, site, row, previous));
}

/** Changes a site's settings. Widening it takes the person whose secrets it holds, or the login again (promise 4). */
export async function editSite(access: Access, member: Member, site: SiteRecord, change: SiteChange): Promise<void> {
  const next = resolveSettings(change, site);
  if (next.url !== site.url || addsSignInOrigin(site, next)) ensureReachable(access, next);
  const login = change.login && (await prepareLogin(access, member, site, change.login));
  await access.db.transaction().execute(async (tx) => {
    const stored = await findLogin(tx, site.id);
    if (widensSite(site, next)) await leaveOwnSecretsOnly(tx, member, site, login ? 'replaced' : stored);
    const edited = await updateSite(tx, member, site, change);
    // The password is wanted on a new origin, so the pin and the attempt that was blocked on its way there lapse.
    if (stored && addsSignInOrigin(site, next))
      await updateLogin(tx, stored, { pinnedOrigin: null, basic: 0, openAttempts: 0 });
    if (changesReach(site, next))
      await startEpoch(tx, site, site.status === 'active' ? 'active' : 'new', {
        keep: ['revoked', 'wrong_password', 'site_expired'],
      });
    const { login: _, ...settings } = change;
    await audit(tx, callerOf(member), { action: 'site.edit', site: edited, detail: Object.keys(settings).join(', ') });
    if (login) await storeLogin(tx, member, edited, login.row, login.previous);
  });
}

function ensureReachable({ dialer }: Access, { url, signInOrigins }: SiteSettings): void {
  for (const address of [url, ...signInOrigins]) dialer.checkReachable(targetOf(new URL(address)));
}

function changesReach(site: SiteSettings, next: SiteSettings): boolean {
  const keys = ['url', 'domains', 'signInUrl', 'signInOrigins', 'engine', 'strict', 'shared'] as const;
  return keys.some((key) => String(site[key]) !== String(next[key]));
}

async function leaveOwnSecretsOnly(
  db: Database,
  member: Member,
  site: SiteRecord,
  login: LoginRow | 'replaced' | undefined,
): Promise<void> {
  const othersSession = db
    .selectFrom('sessions')
    .select('id')
    .where('id', '=', site.id)
    .where('storedBy', '!=', member.id);
  if (login === 'replaced') {
    await db.deleteFrom('sessions').where('id', 'in', othersSession).execute();
  } else if ((login && login.storedBy !== member.id) || (await othersSession.executeTakeFirst())) {
    throw new KeyporterError(
      'widening_needs_secret',
      `That would let someone else's login or session for ${site.name} travel to a new place. Ask the person who ` +
        'stored it to make this change, or enter the login again along with it.',
    );
  }
}

async function prepareLogin(
  { db, keyring }: Access,
  member: Member,
  site: SiteRecord,
  input: LoginInput,
): Promise<{ row: LoginRow; previous: LoginRow | undefined }> {
  const previous = await findLogin(db, site.id);
  // A login that no longer opens is what the person is replacing, so that is no reason to stop them.
  const opened = previous && (await openLogin(keyring, previous).catch(() => undefined));
  return { row: await sealLogin(keyring, site, member.id, input, opened), previous };
}

async function storeLogin(
  db: Database,
  member: Member,
  site: SiteRecord,
  row: LoginRow,
  previous: LoginRow | undefined,
): Promise<void> {
  await db
    .insertInto('logins')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
  // A working session outlives a new password, but not a change of account.
  const keepsSession =
    site.status === 'active' && (!previous || (previous.username === row.username && !previous.basic));
  if (!keepsSession) await db.deleteFrom('sessions').where('id', '=', site.id).execute();
  await startEpoch(db, site, keepsSession ? 'active' : 'new');
  await audit(db, callerOf(member), { action: 'site.set-login', site });
}
