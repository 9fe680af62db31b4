import type { agentRoutes, Grant } from '../../contract/api/agents.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { addAgent, describeAgent, findAgent, findEditableAgent, removeAgent } from '../../core/identity/agents.ts';
import { callerOf, mayEdit } from '../../core/identity/members.ts';
import { endToken, findToken, issueAgentToken } from '../../core/identity/tokens.ts';
import { findGrant, putGrant, removeGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite } from '../../core/sites/sites.ts';
import { listNamed } from '../../core/store/names.ts';
import { atomic, type Handlers } from '../../features/handler.ts';
import { sitesWithLogin } from '../../features/removals/of-agents.ts';
import type { GatewayParts } from '../gateway-parts.ts';
import { showGrants } from '../grant-list.ts';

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

  'DELETE /api/v1/agents/{id}': async ({ member, params }, { db }) => {
    const agent = await findEditableAgent(db, member, params.id);
    return {
      subjects: [['agents', agent]],
      because: 'the agent was deleted',
      run: () => removeAgent(db, member, agent),
    };
  },

  'POST /api/v1/agents/{id}/reset': async ({ member, params }, { db }) => {
    const agent = await findEditableAgent(db, member, params.id);
    const sites = (await sitesWithLogin(db, member, agent)).filter((site) => mayEdit(member, site));
    return {
      subjects: [['agent-reset', agent]],
      because: `${agent.name} was reset`,
      async run() {
        await audit(db, callerOf(member, agent), { action: 'agent.reset' });
        return { sites: sites.map(({ id, name }) => ({ id, name })) };
      },
    };
  },

  'POST /api/v1/agents/{id}/tokens': async ({ member, params, body = { rotate: true } }, { db }) => {
    const agent = await findAgent(db, member, params.id);
    return {
      subjects: body.rotate ? [['agent-tokens', agent]] : [],
      because: "the agent's tokens were rotated",
      async run() {
        const { id, token } = await issueAgentToken(db, member, agent, body);
        return { id, token: token.reveal() };
      },
    };
  },

  'DELETE /api/v1/tokens/{id}': async ({ member, params }, { db }) => {
    const token = await findToken(db, member, params.id);
    return { subjects: [['tokens', token]], because: 'its token was ended', run: () => endToken(db, member, token) };
  },

  'GET /api/v1/grants': async ({ member, query }, { db }) => {
    const agentId = query.agent && (await findAgent(db, member, query.agent)).id;
    const siteId = query.site && (await findSite(db, member, query.site)).id;
    return showGrants(db, member, { agentId, siteId });
  },

  'PUT /api/v1/agents/{id}/grants/{siteId}': atomic(async ({ member, params, body }, { db, events }) => {
    const agent = await findAgent(db, member, params.id);
    const site = await findEditableSite(db, member, params.siteId);
    await putGrant(db, member, agent, site, body);
    await events.emit('granted', db, { member, agent, site, list: body.list ?? false, procedures: body.procedures });
    return (await showGrants(db, member, { agentId: agent.id, siteId: site.id }))[0] as Grant;
  }),

  'DELETE /api/v1/agents/{id}/grants/{siteId}': async ({ member, params }, { db }) => {
    const agent = await findAgent(db, member, params.id);
    // Whoever looks after the agent may give a grant up, though only the site's side may give one.
    const site = await (mayEdit(member, agent) ? findSite : findEditableSite)(db, member, params.siteId);
    if (!(await findGrant(db, agent.id, site.id))) {
      throw new KeyporterError('not_found', `${agent.name} has no grant for ${site.name}. See \`keyporter grant ls\`.`);
    }
    return {
      subjects: [
        ['grants', { agent, site }],
        ['agent-cut-off', agent],
      ],
      because: 'the grant was removed',
      run: () => removeGrant(db, member, agent, site),
    };
  },
};
