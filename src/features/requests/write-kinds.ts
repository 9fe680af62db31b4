import type { ShownWrite, WriteKind } from '../../contract/api/requests.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Write } from '../../contract/traffic.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { findGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite, type SiteRecord } from '../../core/sites/sites.ts';
import { type Database, deleteRows, insertIfNew, updateRows } from '../../core/store/database.ts';
import { sharedRead } from '../../core/store/shared-read.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { WriteHelp } from '../../engines/session/write-parts.ts';
import { editableSites } from './records.ts';
import { toShow } from './shown-write.ts';
import type { RequestStore, WriteKindRow } from './tables.ts';

/** Kinds that were stopped notify nobody, and a site keeps only its latest few. */
const STOPPED_PER_SITE = 50;
const STOPPED_KEPT_MS = 7 * 24 * 3_600_000;
const STOPPED_RENEWED_MS = 3_600_000;

interface Filter {
  id?: string;
  site?: string | undefined;
  agent?: string | undefined;
}

/** One indexed read, and nothing cached, so that taking a kind back counts at once on every node. */
export async function kindsFor(db: Database, { site, caller, reach }: Lease): ReturnType<WriteHelp['kindsFor']> {
  const rows = await sharedRead(db, ['write kinds', site.id], () =>
    db
      .selectFrom('writeKinds')
      .select(['kind', 'agentId'])
      .where('siteId', '=', site.id)
      .where('standing', 'in', ['read', 'allowed'])
      .execute(),
  );
  const of = (agentId: string | null | undefined): string[] =>
    rows.filter((row) => row.agentId === agentId).map(({ kind }) => kind);
  return { reads: of(null), allowed: reach.access === 'ask' ? of(caller.agent?.id) : [] };
}

/** Notes that a kind was stopped, once however often that happens, and gives the link at which to mark it. */
export async function offerAsRead(store: RequestStore, { site }: Lease, write: Write): Promise<string> {
  const { db } = store;
  const id = idOf(site, null, write.kind);
  const known = await db.selectFrom('writeKinds').select('changedAt').where('id', '=', id).executeTakeFirst();
  if (!known) {
    await addKind(store, { site, agent: null }, 'stopped', toShow(write));
    const stopped = { siteId: site.id, standing: 'stopped' } as const;
    const latest = db
      .selectFrom('writeKinds')
      .select('id')
      .where((eb) => eb.and(stopped))
      .orderBy('changedAt', 'desc')
      .limit(STOPPED_PER_SITE);
    await db
      .deleteFrom('writeKinds')
      .where((eb) => eb.and(stopped))
      .where('id', 'not in', latest)
      .execute();
  } else if (known.changedAt < timestamp(-STOPPED_RENEWED_MS)) {
    await updateRows(db, 'writeKinds', { id, standing: 'stopped' }, { changedAt: timestamp() });
  }
  return new URL(`/write-kinds/${id}`, store.publicUrl()).href;
}

export async function deleteOldOffers({ db }: RequestStore): Promise<void> {
  const stopped = db.deleteFrom('writeKinds').where('standing', '=', 'stopped');
  await stopped.where('changedAt', '<', timestamp(-STOPPED_KEPT_MS)).execute();
}

/** Lets a grant send a write's kind unasked. The caller has checked that the member may edit the site. */
export async function allowKind(
  store: RequestStore,
  member: Member,
  { agent, site }: { agent: Named; site: SiteRecord },
  write: ShownWrite,
): Promise<void> {
  ensureOrdinary(write);
  if (!(await findGrant(store.db, agent.id, site.id)))
    throw new KeyporterError('not_found', `${agent.name} has no grant for ${site.name} any more. Decline the write.`);
  if (await addKind(store, { site, agent }, 'allowed', write))
    await audit(store.db, callerOf(member, agent), { action: 'kind.allow', site, detail: write.kind });
}

export async function markAsRead(store: RequestStore, member: Member, id: string): Promise<WriteKind> {
  const found = await findKind(store, member, id);
  if (found.standing === 'allowed')
    throw new KeyporterError('invalid_request', 'Only a kind that a read grant has stopped can be marked as a read.');
  ensureOrdinary(found.example);
  const site = await findEditableSite(store.db, member, found.site.id);
  if (
    await updateRows(store.db, 'writeKinds', { id, standing: 'stopped' }, { standing: 'read', changedAt: timestamp() })
  )
    await audit(store.db, callerOf(member), { action: 'kind.mark', site, detail: found.kind });
  return findKind(store, member, id);
}

export async function takeBack(store: RequestStore, member: Member, id: string): Promise<void> {
  const { kind, standing, agent, ...found } = await findKind(store, member, id);
  const site = await findEditableSite(store.db, member, found.site.id);
  await deleteRows(store.db, 'writeKinds', { id });
  if (standing !== 'stopped')
    await audit(store.db, callerOf(member, agent), { action: 'kind.remove', site, detail: kind });
}

/** Its link is no credential: a kind exists only for those who may edit its site. */
export async function findKind(store: RequestStore, member: Member, id: string): Promise<WriteKind> {
  const [found] = await listKinds(store, member, { id });
  if (found) return found;
  throw new KeyporterError(
    'not_found',
    "There is no such kind of write for you. Only its site's creator, or an admin of a shared site, can see it. " +
      'One that was stopped is kept for a week: have the agent try again.',
  );
}

/** Newest first. With an agent, only those that are allowed for it. */
export async function listKinds({ db, sealer }: RequestStore, member: Member, only: Filter): Promise<WriteKind[]> {
  let query = db
    .selectFrom('writeKinds')
    .innerJoin('sites as site', 'site.id', 'siteId')
    .leftJoin('agents', 'agents.id', 'agentId')
    .selectAll('writeKinds')
    .select(['site.name as siteName', 'agents.name as agentName'])
    .where('siteId', 'in', editableSites(db, member))
    .orderBy('changedAt', 'desc');
  if (only.id !== undefined) query = query.where('writeKinds.id', '=', only.id);
  if (only.site) query = query.where('siteId', '=', (await findSite(db, member, only.site)).id);
  if (only.agent) query = query.where('agentId', '=', (await findAgent(db, member, only.agent)).id);
  return Promise.all(
    (await query.execute()).map(async (row) => ({
      ...{ id: row.id, kind: row.kind, standing: row.standing, changedAt: row.changedAt },
      site: { id: row.siteId, name: row.siteName },
      agent: row.agentId === null ? null : { id: row.agentId, name: `${row.agentName}` },
      example: (await sealer.unseal<ShownWrite>('writeKinds', row)).reveal(),
    })),
  );
}

async function addKind(
  { db, sealer }: RequestStore,
  { site, agent }: { site: SiteRecord; agent: Named | null },
  standing: WriteKindRow['standing'],
  example: ShownWrite,
): Promise<boolean> {
  const { kind } = example;
  const place = { id: idOf(site, agent, kind), workspaceId: site.workspaceId };
  const sealed = await sealer.seal('writeKinds', place, new Secret(example));
  const whose = { siteId: site.id, agentId: agent?.id ?? null };
  return insertIfNew(db, 'writeKinds', { ...place, ...whose, kind, standing, changedAt: timestamp(), sealed });
}

/** The same on every node, so that a kind has one row and one link. */
function idOf(site: Named, agent: Named | null, kind: string): string {
  return `kind_${hashToken(new Secret(JSON.stringify([site.id, agent?.id, kind]))).slice(0, 20)}`;
}

function ensureOrdinary({ isOfAccount }: ShownWrite): void {
  if (!isOfAccount) return;
  throw new KeyporterError(
    'invalid_request',
    'This changes the account itself, so a person must allow it each time. Allow it once, or decline it.',
  );
}
