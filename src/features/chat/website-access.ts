import type { WebsiteAccess, WebsiteMode, WebsiteSwitches } from '../../contract/api/conversations.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { defaultBoundary } from '../../core/policy/boundary.ts';
import type { Caller } from '../../core/policy/lease.ts';
import { readSite, type SiteRecord, visibleTo } from '../../core/sites/sites.ts';
import { atomically, type Database } from '../../core/store/database.ts';
import type { AgentRow } from '../../core/store/tables.ts';
import type { AddingTerms } from './adding-rules.ts';

type OfWorkspace = Pick<AgentRow, 'id' | 'workspaceId'>;

async function isSwitchedOn(db: Database, { id, workspaceId }: OfWorkspace): Promise<boolean> {
  const switches = db.selectFrom('websiteSwitches').select('id').where('id', 'in', [id, workspaceId]);
  return (await switches.executeTakeFirst()) !== undefined;
}

async function modeOf(db: Database, agent: OfWorkspace): Promise<WebsiteMode> {
  const row = await db.selectFrom('websiteModes').select('mode').where('id', '=', agent.id).executeTakeFirst();
  return row && (await isSwitchedOn(db, agent)) ? row.mode : 'off';
}

async function putMode(db: Database, { id, workspaceId }: OfWorkspace, mode: WebsiteMode): Promise<void> {
  await db
    .insertInto('websiteModes')
    .values({ id, workspaceId, mode })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ mode }))
    .execute();
}

/** An agent that is made while the feature is on starts on Automatic. */
export async function setFirstMode(db: Database, agent: OfWorkspace): Promise<void> {
  if (await isSwitchedOn(db, agent)) await putMode(db, agent, 'automatic');
}

/** The caller has checked that the member is an admin of the agent. */
export function setMode(db: Database, member: Member, agent: AgentRow, mode: WebsiteMode): Promise<void> {
  return atomically(db, async (tx) => {
    if (mode !== 'off' && !(await isSwitchedOn(tx, agent))) {
      throw new KeyporterError(
        'forbidden',
        "Websites from conversations are off here. The installation's owner turns them on, under Installation.",
      );
    }
    await putMode(tx, agent, mode);
    await audit(tx, callerOf(member, agent), { action: 'agent.website-access', detail: mode });
  });
}

/** As they stand now, so that a changed mode or role counts from the next call. */
export async function addingTermsOf(
  db: Database,
  { agent, memberId, conversation }: Caller,
): Promise<AddingTerms & { admin: Member | undefined }> {
  if (!agent || !conversation) return { mode: 'off', channel: undefined, admin: undefined };
  const row = await db.selectFrom('agents').selectAll().where('id', '=', agent.id).executeTakeFirst();
  const member = await db.selectFrom('members').selectAll().where('id', '=', memberId).executeTakeFirst();
  const admin = row && member && mayEdit(member, row) ? member : undefined;
  return { mode: row ? await modeOf(db, row) : 'off', channel: conversation.channel, admin };
}

/** The sites that the member has allowed an agent in conversations. */
export function allowedInConversations(db: Database, member: Member, agent: Named): Promise<Named[]> {
  return db
    .selectFrom('sites')
    .where(visibleTo(member))
    .innerJoin('conversationSites', 'siteId', 'sites.id')
    .select(['id', 'name'])
    .where((eb) => eb.and({ agentId: agent.id, memberId: member.id }))
    .orderBy('nameKey')
    .execute();
}

export async function describeWebsiteAccess(db: Database, member: Member, agent: AgentRow): Promise<WebsiteAccess> {
  const sites = await allowedInConversations(db, member, agent);
  const available = await isSwitchedOn(db, agent);
  return { available, mode: await modeOf(db, agent), editable: mayEdit(member, agent), sites };
}

export async function listSwitches(db: Database): Promise<WebsiteSwitches> {
  const on = new Set((await db.selectFrom('websiteSwitches').select('id').execute()).map(({ id }) => id));
  const workspaces = await db.selectFrom('workspaces').select(['id', 'name']).orderBy('createdAt').execute();
  const agents = await db
    .selectFrom('agents')
    .select(['id', 'name', 'workspaceId'])
    .where('id', 'in', db.selectFrom('definitions').select('id').where('playsFor', 'is', null))
    .orderBy('nameKey')
    .execute();
  const switched = ({ id, name }: Named): Named & { on: boolean } => ({ id, name, on: on.has(id) });
  return workspaces.map((workspace) => ({
    ...switched(workspace),
    agents: agents.filter(({ workspaceId }) => workspaceId === workspace.id).map(switched),
  }));
}

/** @param id A workspace's or an agent's. */
export function setSwitch(db: Database, owner: Member, id: string, on: boolean): Promise<void> {
  return atomically(db, async (tx) => {
    const agent = await tx.selectFrom('agents').selectAll().where('id', '=', id).executeTakeFirst();
    const workspaceId = agent?.workspaceId ?? id;
    if (!(await tx.selectFrom('workspaces').select('id').where('id', '=', workspaceId).executeTakeFirst())) {
      throw new KeyporterError('not_found', 'No workspace or agent has that id. See `keyporter workspace ls`.');
    }
    await tx.deleteFrom('websiteSwitches').where('id', '=', id).execute();
    if (on) await tx.insertInto('websiteSwitches').values({ id, workspaceId }).execute();
    const event = { action: 'website-access.switch', detail: on ? 'on' : 'off' };
    await audit(tx, { ...callerOf(owner, agent), workspaceId }, event);
  });
}

/** The member's site that was added in a conversation for the same website, if there is one. */
export async function conversationSiteAt(db: Database, member: Member, url: URL): Promise<SiteRecord | undefined> {
  const row = await db
    .selectFrom('sites')
    .selectAll()
    .where((eb) => eb.and({ workspaceId: member.workspaceId, creatorId: member.id }))
    .where('conversationId', 'is not', null)
    .where('domains', '=', JSON.stringify(defaultBoundary(url)))
    .executeTakeFirst();
  return row && readSite(row);
}

/** Makes a site that was added in a conversation a regular one, which the agents that had it now list. */
export async function convertSite(db: Database, site: SiteRecord): Promise<void> {
  if (site.conversationId === null) return;
  await atomically(db, async (tx) => {
    await tx.updateTable('sites').set({ conversationId: null }).where('id', '=', site.id).execute();
    const allowed = tx.deleteFrom('conversationSites').where('siteId', '=', site.id);
    for (const connection of await allowed.returning(['agentId', 'siteId']).execute()) {
      await tx
        .insertInto('connections')
        .values(connection)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  });
}
