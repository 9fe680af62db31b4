import type { LoginInput, NewSite, SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../audit/audit.ts';
import type { Core } from '../core.ts';
import { findAgent } from '../identity/agents.ts';
import { callerOf, type Member } from '../identity/members.ts';
import { defaultBoundary } from '../policy/boundary.ts';
import {
  addsSignInOrigin,
  movesSite,
  resolveSettings,
  type SiteSettings,
  widensSite,
} from '../policy/site-settings.ts';
import { parseWebUrl, targetOf } from '../policy/url.ts';
import { atomically, type Database, deleteRows, putRow } from '../store/database.ts';
import type { LoginRow, SessionRow } from '../store/tables.ts';
import { changeSite, nextEpoch, withStatus } from './change.ts';
import { putGrant } from './grants.ts';
import { findLogin, updateLogin } from './logins.ts';
import { addSite, applySettings, readSite, type SiteRecord } from './sites.ts';

/** Adds a site with its login and grants: all of it, or nothing. A provisional site for that website is kept instead. */
export function connectSite(core: Core, member: Member, input: NewSite): Promise<SiteRecord> {
  ensureReachable(core, resolveSettings(input));
  return atomically(core.db, async (db) => {
    const inside = { ...core, db };
    const { agents: names = [], access, showCredentials, ...change } = input;
    const agents = await Promise.all(names.map((name) => findAgent(db, member, name)));
    const earlier = await provisionalSiteAt(db, member, parseWebUrl(input.url));
    let site = earlier
      ? await keepSite(inside, await editSite(inside, member, earlier, change))
      : await addSite(db, member, input);
    if (!earlier && input.login) site = await setLogin(inside, member, site, input.login);
    for (const agent of agents) {
      await putGrant(db, member, agent, site, { access, showCredentials });
      await core.events.emit('granted', db, { member, agent, site, list: true });
    }
    return site;
  });
}

/** Stores a login that has not been tried. The session goes: it may be another account's, and would vouch for this one. */
export function setLogin(core: Core, member: Member, seen: SiteRecord, input: LoginInput): Promise<SiteRecord> {
  return changeSite(core.db, seen, async (tx, site) => {
    const row = await core.sealLogin(tx, site, member.id, input);
    // Whole, so that nothing which was counted against the earlier login stays.
    await deleteRows(tx, 'logins', { id: site.id });
    await putRow(tx, 'logins', row);
    await deleteRows(tx, 'sessions', { id: site.id });
    await audit(tx, callerOf(member), { action: 'site.set-login', site });
    return nextEpoch(site, 'new');
  });
}

/** Stores a session that has been seen to work. One that a person brought is their change, and starts an epoch. */
export function storeSession(
  { db, events }: Core,
  seen: SiteRecord,
  row: SessionRow,
  by: 'sign-in' | 'person',
): Promise<SiteRecord> {
  return changeSite(db, seen, async (tx, site) => {
    await putRow(tx, 'sessions', row);
    await events.emit('site-signed-in', tx, site);
    return by === 'person' ? nextEpoch(site, 'active') : withStatus('active');
  });
}

/** Changes a site's settings. Widening it takes the person whose secrets it holds, or the login again (promise 4). */
export function editSite(
  core: Core,
  member: Member,
  seen: SiteRecord,
  { login, ...settings }: SiteChange,
): Promise<SiteRecord> {
  return atomically(core.db, async (db) => {
    const edited = await changeSite(db, seen, async (tx, site) => {
      const next = resolveSettings(settings, site);
      if (next.url !== site.url || addsSignInOrigin(site, next)) ensureReachable(core, next);
      const stored = await findLogin(tx, site.id);
      if (widensSite(site, next)) await leaveOwnSecretsOnly(tx, member, site, login ? 'replaced' : stored);
      // The password is wanted on a new origin, so the pin and the attempt that was blocked on its way there lapse.
      const moves = movesSite(site, next);
      if (stored && (moves || addsSignInOrigin(site, next)))
        await updateLogin(tx, stored, { pinnedOrigin: null, basic: 0, openAttempts: 0, ...(moves && { proven: 0 }) });
      if (moves) await deleteRows(tx, 'sessions', { siteId: site.id });
      const status = site.status === 'active' && !moves ? 'active' : 'new';
      const epoch = changesReach(site, next) && nextEpoch(site, status, ['revoked', 'wrong_password', 'site_expired']);
      return { ...(await applySettings(tx, member, site, settings)), ...epoch };
    });
    await audit(db, callerOf(member), { action: 'site.edit', site: edited, detail: Object.keys(settings).join(', ') });
    return login ? setLogin({ ...core, db }, member, edited, login) : edited;
  });
}

/** Makes a provisional site a regular one. */
export async function keepSite({ db, events }: Core, seen: SiteRecord): Promise<SiteRecord> {
  if (seen.addedIn === null) return seen;
  return changeSite(db, seen, (tx, site) => events.emit('site-kept', tx, site).then(() => ({ addedIn: null })));
}

async function provisionalSiteAt(db: Database, member: Member, url: URL): Promise<SiteRecord | undefined> {
  const same = { workspaceId: member.workspaceId, creatorId: member.id, domains: JSON.stringify(defaultBoundary(url)) };
  const row = await db
    .selectFrom('sites')
    .selectAll()
    .where((eb) => eb.and(same))
    .where('addedIn', 'is not', null)
    .executeTakeFirst();
  return row && readSite(row);
}

function ensureReachable({ dialer }: Core, { url, signInOrigins }: SiteSettings): void {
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
