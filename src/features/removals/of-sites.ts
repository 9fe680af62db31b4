import type { Named } from '../../contract/api/route.ts';
import { findLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { agentCutOff, type Dependent, partsOf, type Remover, type Rule, rule } from '../dependents.ts';

/** Whoever may edit a site must always be able to shut it, so nothing here asks for a further right. */
export const ofSites: Rule[] = [
  rule('sites', ['grants'], async ({ db }, site) =>
    (await agentsOf(db, site)).map((agent) => ({
      kind: 'grant',
      id: `${agent.id}/${site.id}`,
      name: agent.name,
      agent,
      next: [
        ['grants', { agent, site }],
        ['agent-cut-off', agent],
      ],
    })),
  ),
  rule('sites', ['logins'], loginOf),
  rule('sites', ['sessions'], sessionsOf),
  partsOf('sites', ['siteHosts', 'screenshots']),

  rule('logins', [], loginOf),

  rule('site-revoke', [], loginOf),
  rule('site-revoke', [], sessionsOf),
  rule('site-revoke', [], async ({ db }, site) => (await agentsOf(db, site)).map(agentCutOff)),

  rule('site-reset', [], async (remover, site) => {
    const { db } = remover;
    if (!(await sessionsOf(remover, site)).some(({ kind }) => kind === 'session')) return [];
    const agents = await agentsOf(db, site);
    // Without a login, nothing signs them in again.
    if (!(await findLogin(db, site.id))) return agents.map(agentCutOff);
    return agents.map((agent) => ({ kind: 'agent', ...agent, fate: 'signed-out', agent }));
  }),
];

function agentsOf(db: Database, site: SiteRecord): Promise<Named[]> {
  const granted = db.selectFrom('agents').innerJoin('grants', 'agentId', 'agents.id').where('siteId', '=', site.id);
  return granted.select(['id', 'name']).orderBy('nameKey').execute();
}

async function loginOf({ db }: Remover, site: SiteRecord): Promise<Dependent[]> {
  return (await findLogin(db, site.id)) ? [{ kind: 'login', id: site.id }] : [];
}

async function sessionsOf({ db }: Remover, site: SiteRecord): Promise<Dependent[]> {
  const rows = await db.selectFrom('sessions').select('id').where('siteId', '=', site.id).execute();
  return rows.map(({ id }) => ({ kind: id === site.id ? 'session' : 'browser-state', id }));
}
