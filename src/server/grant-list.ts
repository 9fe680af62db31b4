import type { Grant } from '../contract/api/agents.ts';
import type { Member } from '../core/identity/members.ts';
import { listGrants, type StoredGrant } from '../core/sites/grants.ts';
import type { Database } from '../core/store/database.ts';
import { visitorWarnings } from '../features/channels/visitor-warnings.ts';
import { listNamings } from '../features/procedures/granted.ts';

/** Grants on the sites that a member can see, as the API shows them. */
export async function showGrants(
  db: Database,
  member: Member,
  only: Parameters<typeof listGrants>[2],
): Promise<Grant[]> {
  const warningsFor = await visitorWarnings(db, member);
  const unlisted = await unlistedGrants(db, member);
  const namings = await listNamings(db, member.workspaceId);
  const named = ({ agent, site }: StoredGrant, holds: boolean): string[] =>
    namings
      .filter((naming) => naming.agent.id === agent.id && naming.siteId === site.id && naming.holds === holds)
      .map(({ name }) => name);
  return (await listGrants(db, member, only)).map((grant) => ({
    ...grant,
    procedures: named(grant, true),
    changedProcedures: named(grant, false),
    unlisted: unlisted.has(`${grant.agent.id}/${grant.site.id}`),
    warnings: warningsFor({ agentId: grant.agent.id, siteId: grant.site.id }),
  }));
}

/** A site that was allowed in conversations is meant to serve only those. */
async function unlistedGrants(db: Database, { workspaceId }: Member): Promise<Set<string>> {
  const pair = ['agentId', 'siteId'] as const;
  const rows = await db
    .selectFrom('grants')
    .select(pair)
    .where('agentId', 'in', db.selectFrom('definitions').select('id').where('workspaceId', '=', workspaceId))
    .except(db.selectFrom('connections').select(pair))
    .except(db.selectFrom('conversationSites').select(pair))
    .execute();
  return new Set(rows.map(({ agentId, siteId }) => `${agentId}/${siteId}`));
}
