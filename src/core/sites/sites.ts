import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { Named } from '../../contract/api/route.ts';
import type { NewSite, SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../audit/audit.ts';
import { callerOf, type Member, mayEdit } from '../identity/members.ts';
import { resolveSettings, type SiteSettings } from '../policy/site-settings.ts';
import { atomically, type Database, deleteRows, findRow } from '../store/database.ts';
import { nameKey, nameTaken } from '../store/names.ts';
import { flag, type RowKey, type SiteRow, type Tables } from '../store/tables.ts';

/** A site's row, with its lists and flags read. One that was read for a caller who may not know it has a `veiledName`. */
export type SiteRecord = Omit<SiteRow, keyof SiteSettings> & SiteSettings & { veiledName?: string };

export function readSite(row: SiteRow): SiteRecord {
  return {
    ...row,
    domains: JSON.parse(row.domains),
    signInOrigins: JSON.parse(row.signInOrigins),
    strict: row.strict === 1,
    shared: row.shared === 1,
  };
}

/** A private site does not exist for anyone but its creator, not even for an admin. */
export function visibleTo(member: RowKey): (eb: ExpressionBuilder<Tables, 'sites'>) => Expression<SqlBool> {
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
  throw notEditable(site);
}

export function notEditable(site: Named): KeyporterError {
  return new KeyporterError('forbidden', `Only its creator or an admin can change or grant ${site.name}. Ask them.`);
}

export async function siteById(db: Database, id: string): Promise<SiteRecord | undefined> {
  const row = await findRow(db, 'sites', { id });
  return row && readSite(row);
}

/** @param addedIn Makes it provisional: see `SiteRow`. */
export function addSite(
  db: Database,
  member: Member,
  input: NewSite,
  addedIn: string | null = null,
): Promise<SiteRecord> {
  const settings = resolveSettings(input);
  return atomically(db, async (tx) => {
    if (input.name) await ensureNameFree(tx, member, input.name);
    const name = input.name ?? (await freeName(tx, member, new URL(settings.url).host.replace(/^www\./, '')));
    const owned = { id: newId('site'), workspaceId: member.workspaceId, creatorId: member.id, addedIn };
    const fresh = { status: 'new' as const, epoch: 0, createdAt: timestamp() };
    const insertion = tx.insertInto('sites').values({ ...columnsOf(name, settings), ...owned, ...fresh });
    const site = readSite(await insertion.returningAll().executeTakeFirstOrThrow());
    await indexHosts(tx, site, site.domains);
    await audit(tx, callerOf(member), { action: 'site.add', site, detail: site.domains.join(', ') });
    return site;
  });
}

/** The columns for new settings, for `changeSite`. Whether the member may widen the site is the caller's to check. */
export async function applySettings(
  tx: Database,
  member: Member,
  site: SiteRecord,
  change: SiteChange,
): Promise<Partial<SiteRow>> {
  const settings = resolveSettings(change, site);
  const name = change.name ?? site.name;
  if (settings.shared !== site.shared && site.creatorId !== member.id) {
    throw new KeyporterError('forbidden', `Only the creator of ${site.name} decides whether it is shared. Ask them.`);
  }
  if (nameKey(name) !== site.nameKey) await ensureNameFree(tx, member, name);
  await indexHosts(tx, site, settings.domains);
  return columnsOf(name, settings);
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

async function indexHosts(db: Database, { id: siteId, workspaceId }: SiteRecord, domains: string[]): Promise<void> {
  await deleteRows(db, 'siteHosts', { siteId });
  await db
    .insertInto('siteHosts')
    .values(domains.map((host) => ({ workspaceId, host, siteId })))
    .execute();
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
