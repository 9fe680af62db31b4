import { audit } from '../../core/audit/audit.ts';
import type { Core } from '../../core/core.ts';
import type { GivenGrant } from '../../core/events.ts';
import { callerOf, mayEdit } from '../../core/identity/members.ts';
import { findRow } from '../../core/store/database.ts';
import { addConnection } from './definitions.ts';

/**
 * A built-in agent needs a site both granted and listed, and someone who may do both is not asked twice. That is not so
 * where another member has granted it a private site: a change of its definition would put their grant on hold.
 */
export async function listGranted({ db, events }: Pick<Core, 'db' | 'events'>, given: GivenGrant): Promise<void> {
  const { member, agent, site, list } = given;
  const definition = await findRow(db, 'definitions', { id: agent.id });
  if (!list || definition?.playsFor !== null || !mayEdit(member, agent)) return;
  const othersPrivate = await db
    .selectFrom('grants')
    .innerJoin('sites', 'sites.id', 'siteId')
    .select('siteId')
    .where((eb) => eb.and({ agentId: agent.id, shared: 0 }).and('creatorId', '!=', member.id))
    .executeTakeFirst();
  if (othersPrivate || (await findRow(db, 'connections', { agentId: agent.id, siteId: site.id }))) return;
  await addConnection(db, agent, site);
  await audit(db, callerOf(member, agent), { action: 'agent.define', site, detail: 'listed with its grant' });
  await events.emit('sites-listed', db, agent);
}
