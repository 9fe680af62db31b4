import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { NewSite, SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import { audit, callerOf } from '../audit/audit.ts';
import { type Member, mayEdit } from '../identity/members.ts';
import { resolveSettings, type SiteSettings } from '../policy/site-settings.ts';
import { atomically, type Database } from '../store/database.ts';
import { nameKey, nameTaken } from '../store/names.ts';
import { flag, type SiteRow, type Tables } from '../store/tables.ts';

/** A site's row, with its lists and flags read. */
export type SiteRecord = Omit<SiteRow, keyof SiteSettings | 'browserPages'> & SiteSettings & { browserPages: string[] };

export function readSite(row: SiteRow): SiteRecord {
  return {
    ...row,
    domains: JSON.parse(row.domains),
    signInOrigins: JSON.parse(row.signInOrigins),
    browserPages: JSON.parse(row.browserPages),
    strict: row.strict === 1,
    shared: row.shared === 1,
  };
}

/** A private site does not exist for anyone but its creator, not even for an admin. */
export function visibleTo(member: Member): (eb: ExpressionBuilder<Tables, 'sites'>) => Expression<SqlBool> {
  return (eb) =>
    eb('sites.workspaceId', '=', member.workspaceId).and(
      eb('sites.shared', '=', 1).or('sites.creatorId', '=', member.id),
    );
}

export async function findSite(db: Database, member: Member, nameOrId: string): Promise<SiteRecord> {
  const visible = db.selectFrom('sites').selectAll().where(visibleTo(member));
  const byId = await visible.where('id', '=', nameOrId).execute();
  const [site, other] = byId.length > 0 ? byId : await visible.where('nameKey', '=', nameKey(nameOrId)).execute();
  if (!site) {
    throw new KeyporterError(
      'not_found',
      `There is no site "${nameOrId}". See \`keyporter site ls\`, or add it with \`keyporter site add <url>\`.`,
    );
  }
  if (other) {
    throw new KeyporterError(
      'site_ambiguous',
      `Several sites are named "${nameOrId}". Use an id: ${site.id}, ${other.id}.`,
    );
  }
  return readSite(site);
}

export async function findEditableSite(db: Database, member: Member, nameOrId: string): Promise<SiteRecord> {
  const site = await findSite(db, member, nameOrId);
  if (mayEdit(member, site)) return site;
  throw new KeyporterError('forbidden', `Only its creator or an admin can change or grant ${site.name}. Ask them.`);
}

export function addSite(db: Database, member: Member, id: string, input: NewSite): Promise<SiteRecord> {
  const settings = resolveSettings(input);
  return atomically(db, async (tx) => {
    if (input.name) await ensureNameFree(tx, member, input.name);
    const name = input.name ?? (await freeName(tx, member, new URL(settings.url).host.replace(/^www\./, '')));
    const row = await tx
      .insertInto('sites')
      .values({
        ...columnsOf(name, settings),
        id,
        workspaceId: member.workspaceId,
        creatorId: member.id,
        browserPages: '[]',
        status: 'new',
        epoch: 0,
        createdAt: timestamp(),
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    return indexHosts(tx, readSite(row));
  });
}

/** Saves new settings. Whether the member may widen the site is the caller's to check first. */
export function updateSite(db: Database, member: Member, site: SiteRecord, change: SiteChange): Promise<SiteRecord> {
  const settings = resolveSettings(change, site);
  const name = change.name ?? site.name;
  if (settings.shared !== site.shared && site.creatorId !== member.id) {
    throw new KeyporterError('forbidden', `Only the creator of ${site.name} decides whether it is shared. Ask them.`);
  }
  return atomically(db, async (tx) => {
    if (nameKey(name) !== site.nameKey) await ensureNameFree(tx, member, name);
    const row = await tx
      .updateTable('sites')
      .set({ ...columnsOf(name, settings), ...(change.engine && { browserPages: '[]' }) })
      .where('id', '=', site.id)
      .returningAll()
      .executeTakeFirstOrThrow();
    await tx.deleteFrom('siteHosts').where('siteId', '=', site.id).execute();
    return indexHosts(tx, readSite(row));
  });
}

export function removeSite(db: Database, member: Member, site: SiteRecord): Promise<void> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom('sites').where('id', '=', site.id).execute();
    await audit(tx, callerOf(member), { action: 'site.remove', site });
  });
}

type SettingColumns = Pick<SiteRow, keyof SiteSettings | 'name' | 'nameKey'>;

function columnsOf(name: string, settings: SiteSettings): SettingColumns {
  return {
    ...settings,
    name,
    nameKey: nameKey(name),
    domains: JSON.stringify(settings.domains),
    signInOrigins: JSON.stringify(settings.signInOrigins),
    strict: flag(settings.strict),
    shared: flag(settings.shared),
  };
}

async function indexHosts(db: Database, site: SiteRecord): Promise<SiteRecord> {
  const rows = site.domains.map((host) => ({ workspaceId: site.workspaceId, host, siteId: site.id }));
  await db.insertInto('siteHosts').values(rows).execute();
  return site;
}

async function nameIsFree(db: Database, member: Member, name: string): Promise<boolean> {
  const taken = db.selectFrom('sites').select('id').where(visibleTo(member)).where('nameKey', '=', nameKey(name));
  return (await taken.executeTakeFirst()) === undefined;
}

async function ensureNameFree(db: Database, member: Member, name: string): Promise<void> {
  if (!(await nameIsFree(db, member, name))) throw nameTaken('site', name);
}

/** A second account on one website becomes `example.com-2`. */
async function freeName(db: Database, member: Member, host: string): Promise<string> {
  for (let count = 1; ; count++) {
    const name = count === 1 ? host : `${host}-${count}`;
    if (await nameIsFree(db, member, name)) return name;
  }
}
