import type { agentRoutes, Grant } from '../../contract/api/agents.ts';
import { addAgent, describeAgent, findAgent, findEditableAgent, removeAgent } from '../../core/identity/agents.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { endToken, issueAgentToken } from '../../core/identity/tokens.ts';
import { resetAgent } from '../../core/sites/disconnect.ts';
import { listGrants, putGrant, removeGrant, type StoredGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { listNamed } from '../../core/store/names.ts';
import { visitorWarnings } from '../../features/channels/visitor-warnings.ts';
import { atomic, type Handlers } from '../../features/handler.ts';
import type { GatewayParts } from '../gateway-parts.ts';

export const agentHandlers: Handlers<typeof agentRoutes, GatewayParts> = {
  'GET /api/v1/agents': async ({ member }, { db }) =>
    (await listNamed(db, 'agents', member.workspaceId)).map((agent) => describeAgent(member, agent)),

  'POST /api/v1/agents': atomic(async ({ member, body }, parts) => {
    const agent = await addAgent(parts, member, body.name);
    const { token } = await issueAgentToken(parts.db, member, agent, {});
    return { ...describeAgent(member, agent), token: token.reveal() };
  }),

  'GET /api/v1/agents/{id}': async ({ member, params }, { db }) =>
    describeAgent(member, await findAgent(db, member, params.id)),

  'DELETE /api/v1/agents/{id}': async ({ member, params }, { db }) =>
    removeAgent(db, member, await findEditableAgent(db, member, params.id)),

  'POST /api/v1/agents/{id}/reset': async ({ member, params }, { db }) => ({
    sites: await resetAgent(db, member, await findEditableAgent(db, member, params.id)),
  }),

  'POST /api/v1/agents/{id}/tokens': async ({ member, params, body }, { db }) => {
    const { id, token } = await issueAgentToken(db, member, await findAgent(db, member, params.id), body);
    return { id, token: token.reveal() };
  },

  'DELETE /api/v1/tokens/{id}': ({ member, params }, { db }) => endToken(db, member, params.id),

  'GET /api/v1/grants': async ({ member, query }, { db }) => {
    const agentId = query.agent && (await findAgent(db, member, query.agent)).id;
    const siteId = query.site && (await findSite(db, member, query.site)).id;
    return (await listGrants(db, member, { agentId, siteId })).map(await grantWarner(db, member));
  },

  'PUT /api/v1/agents/{id}/grants/{siteId}': atomic(async ({ member, params, body }, { db }) => {
    const agent = await findAgent(db, member, params.id);
    const grant = await putGrant(db, member, agent, await findEditableSite(db, member, params.siteId), body);
    return (await grantWarner(db, member))(grant);
  }),

  'DELETE /api/v1/agents/{id}/grants/{siteId}': async ({ member, params }, { db }) => {
    const agent = await findAgent(db, member, params.id);
    // Whoever looks after the agent may give a grant up, though only the site's side may give one.
    const site = await (mayEdit(member, agent) ? findSite : findEditableSite)(db, member, params.siteId);
    await removeGrant(db, member, agent, site);
  },
};

async function grantWarner(db: Database, member: Member): Promise<(grant: StoredGrant) => Grant> {
  const warningsFor = await visitorWarnings(db, member);
  return (grant) => ({ ...grant, warnings: warningsFor({ agentId: grant.agent.id, siteId: grant.site.id }) });
}
