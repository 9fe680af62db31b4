import type { AuditFilter, auditRoutes } from '../../contract/api/audit.ts';
import type { usageRoutes } from '../../contract/api/usage.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { findSite } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import type { Handlers } from '../../features/handler.ts';
import { listAudit } from '../audit-list.ts';
import type { GatewayParts } from '../gateway-parts.ts';
import { countUsage } from '../usage.ts';

export const auditHandlers: Handlers<typeof auditRoutes & typeof usageRoutes, GatewayParts> = {
  'GET /api/v1/audit': async ({ member, query }, { db }) => listAudit(db, member, await withIds(db, member, query)),

  'GET /api/v1/usage': ({ member, query }, { db }) => countUsage(db, member, query),
};

/** The filter, with its site and agent as ids. */
export async function withIds<Filter extends Pick<AuditFilter, 'site' | 'agent'>>(
  db: Database,
  member: Member,
  filter: Filter,
): Promise<Filter> {
  return {
    ...filter,
    site: await idOf('site', filter.site, (name) => findSite(db, member, name)),
    agent: await idOf('agent', filter.agent, (name) => findAgent(db, member, name)),
  };
}

/** An id is taken as it is, since rows outlive the site or agent that they are about. */
async function idOf(
  prefix: string,
  given: string | undefined,
  find: (name: string) => Promise<{ id: string }>,
): Promise<string | undefined> {
  return !given || new RegExp(`^${prefix}_[\\da-f]{16}$`).test(given) ? given : (await find(given)).id;
}
