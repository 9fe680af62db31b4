import type { WebsiteAccess, WebsiteMode, WebsiteSwitches } from '../../contract/api/conversations.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member, mayEdit, readMember } from '../../core/identity/members.ts';
import { type SiteRecord, visibleTo } from '../../core/sites/sites.ts';
import { type Database, deleteRows, findRow, insertIfNew, insertRow, putRow } from '../../core/store/database.ts';
import type { AgentRow, RowKey } from '../../core/store/tables.ts';
import { addConnection, listedIn } from '../runner/definitions.ts';
import { type AddingTerms, judgeAdding, type Talk } from './adding-rules.ts';
import type { ConversationRow } from './tables.ts';

async function isSwitchedOn(db: Database, { id, workspaceId }: RowKey): Promise<boolean> {
  const switches = db.selectFrom('websiteSwitches').select('id').where('id', 'in', [id, workspaceId]);
  return (await switches.executeTakeFirst()) !== undefined;
}

async function modeOf(db: Database, agent: RowKey): Promise<WebsiteMode> {
  const row = await findRow(db, 'websiteModes', { id: agent.id });
  return row && (await isSwitchedOn(db, agent)) ? row.mode : 'off';
}

/** An agent that is made while the feature is on starts on Automatic. */
export async function setFirstMode(db: Database, { id, workspaceId }: RowKey): Promise<void> {
  if (await isSwitchedOn(db, { id, workspaceId }))
    await putRow(db, 'websiteModes', { id, workspaceId, mode: 'automatic' });
}

/** The caller has checked that the member is an admin of the agent. */
export async function setMode(db: Database, member: Member, agent: AgentRow, mode: WebsiteMode): Promise<void> {
  if (mode !== 'off' && !(await isSwitchedOn(db, agent))) {
    throw new KeyporterError(
      'forbidden',
      "Websites from conversations are off here. The installation's owner turns them on, under Installation.",
    );
  }
  await putRow(db, 'websiteModes', { id: agent.id, workspaceId: agent.workspaceId, mode });
  await audit(db, callerOf(member, agent), { action: 'agent.website-access', detail: mode });
}

/** As they stand now, so that a changed mode or role counts from the next call. */
export async function addingTermsOf(
  db: Database,
  { agentId, memberId, channel }: Talk,
): Promise<AddingTerms & { admin: Member | undefined }> {
  const agent = await findRow(db, 'agents', { id: agentId });
  const member = await readMember(db, memberId);
  const admin = agent && member && mayEdit(member, agent) ? member : undefined;
  return { mode: agent ? await modeOf(db, agent) : 'off', channel, admin };
}

/** While the agent's mode is not off, a member's conversations count the sites that they allowed there as listed. */
export async function listedFor(db: Database, { agentId, memberId, workspaceId }: ConversationRow): Promise<string[]> {
  const listed = await listedIn(db, agentId);
  if (!memberId || (await modeOf(db, { id: agentId, workspaceId })) === 'off') return listed;
  const allowed = db
    .selectFrom('conversationSites')
    .select('siteId')
    .where((eb) => eb.and({ agentId, memberId }));
  return [...listed, ...(await allowed.execute()).map(({ siteId }) => siteId)];
}

/** The mode or the member's role may have changed since the card was shown. */
export async function allowInConversations(
  tx: Database,
  member: Member,
  agent: AgentRow,
  site: SiteRecord,
): Promise<void> {
  if ((await listedIn(tx, agent.id)).includes(site.id)) return;
  const terms = await addingTermsOf(tx, { agentId: agent.id, memberId: member.id, channel: 'console' });
  if (judgeAdding(terms, false) instanceof KeyporterError) {
    throw new KeyporterError('forbidden', `You can no longer add sites to ${agent.name} here. See its Website access.`);
  }
  await insertIfNew(tx, 'conversationSites', { agentId: agent.id, siteId: site.id, memberId: member.id });
}

/** The agents that had a site in conversations list it once it is a regular one. */
export async function listKeptSite(tx: Database, site: SiteRecord): Promise<void> {
  const allowed = tx.deleteFrom('conversationSites').where('siteId', '=', site.id);
  for (const { agentId } of await allowed.returning('agentId').execute())
    await addConnection(tx, { id: agentId }, site);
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
export async function setSwitch(db: Database, owner: Member, id: string, on: boolean): Promise<void> {
  const agent = await findRow(db, 'agents', { id });
  const workspaceId = agent?.workspaceId ?? id;
  if (!(await findRow(db, 'workspaces', { id: workspaceId }))) {
    throw new KeyporterError('not_found', 'No workspace or agent has that id. See `keyporter workspace ls`.');
  }
  await deleteRows(db, 'websiteSwitches', { id });
  if (on) await insertRow(db, 'websiteSwitches', { id, workspaceId });
  const event = { action: 'website-access.switch', detail: on ? 'on' : 'off' };
  await audit(db, { ...callerOf(owner, agent), workspaceId }, event);
}
