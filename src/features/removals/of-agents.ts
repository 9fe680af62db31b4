import { type Member, mayEdit } from '../../core/identity/members.ts';
import { hasExpired } from '../../core/identity/tokens.ts';
import { resetSite } from '../../core/sites/disconnect.ts';
import { readSite, type SiteRecord, visibleTo } from '../../core/sites/sites.ts';
import { type Database, deleteRows } from '../../core/store/database.ts';
import type { AgentRow, TokenRow } from '../../core/store/tables.ts';
import { countHeld, type Dependent, type Remover, type Rule, rowsLike, rule } from '../dependents.ts';

export const ofAgents: Rule[] = [
  // Whoever may edit an agent may end any of its tokens, and give up any of its grants.
  rule('agents', ['tokens'], async ({ db, by }, { id }) => tokensOf(by, await rowsLike(db, 'tokens', { agentId: id }))),

  rule('agents', ['grants'], async ({ db, by }, agent) => {
    const granted = db.selectFrom('sites').innerJoin('grants', 'siteId', 'sites.id').where('agentId', '=', agent.id);
    return (await granted.selectAll('sites').orderBy('nameKey').execute()).map(readSite).map((site) => ({
      kind: 'grant',
      id: `${agent.id}/${site.id}`,
      name: nameFor(by, site),
      site,
      next: [['grants', { agent, site }]],
    }));
  }),

  rule('agents', ['runs'], ({ db }, { id }) => countHeld(db, 'runs', 'run', { agentId: id })),

  rule('agents', ['sessions'], browserStateOf),

  rule('agent-reset', [], async (remover, agent) =>
    (await browserStateOf(remover, agent)).map((state) =>
      mayEdit(remover.by, { creatorId: state.holderId ?? remover.by.id })
        ? { ...state, carryOut: () => deleteRows(remover.db, 'sessions', { id: state.id }) }
        : { ...state, fate: 'kept' },
    ),
  ),

  rule('agent-reset', [], async ({ db, by }, agent) =>
    (await sitesWithLogin(db, by, agent)).map((site): Dependent => {
      const listed = { kind: 'site', id: site.id, name: site.name, site } as const;
      if (!mayEdit(by, site)) return { ...listed, fate: 'kept' };
      const carryOut = (): Promise<unknown> => resetSite(db, by, site);
      return { ...listed, fate: 'signed-out', next: [['site-reset', site]], carryOut, auditsItself: true };
    }),
  ),

  rule('agent-tokens', [], async ({ db, by }, agent) => {
    const reached = { agentId: agent.id, ...(!mayEdit(by, agent) && { memberId: by.id }) };
    return tokensOf(by, await rowsLike(db, 'tokens', reached)).map((token) => ({
      ...token,
      next: [['tokens', token]],
    }));
  }),

  rule('tokens', [], async ({ db }, { id }) =>
    (await rowsLike(db, 'runs', { tokenId: id, status: 'running' })).map((run) => ({
      kind: 'run',
      id: run.id,
      fate: 'stopped',
    })),
  ),
];

/** The sites that resetting an agent is about. A session that a person had to capture is not one to drop. */
export async function sitesWithLogin(db: Database, member: Member, agent: AgentRow): Promise<SiteRecord[]> {
  const rows = await db
    .selectFrom('sites')
    .where(visibleTo(member))
    .innerJoin('grants', 'grants.siteId', 'sites.id')
    .innerJoin('logins', 'logins.id', 'sites.id')
    .where('agentId', '=', agent.id)
    .selectAll('sites')
    .orderBy('nameKey')
    .execute();
  return rows.map(readSite);
}

export function nameFor(member: Member, site: SiteRecord): string | undefined {
  return site.shared || site.creatorId === member.id ? site.name : undefined;
}

export function tokensOf(by: Member, tokens: TokenRow[]): Dependent[] {
  return tokens
    .filter(({ expiresAt }) => !hasExpired(expiresAt))
    .map(({ id, name, memberId }) => ({ kind: 'token', id, name: memberId === by.id ? name : undefined }));
}

/** A state's id ends in its holder, which is a member, a run or a persona. */
async function browserStateOf({ db }: Remover, { id: agentId, workspaceId }: AgentRow): Promise<Dependent[]> {
  const members = await rowsLike(db, 'members', { workspaceId });
  const states = await db.selectFrom('sessions').select('id').where('agentId', '=', agentId).execute();
  return states.map(({ id }) => ({
    kind: 'browser-state',
    id,
    holderId: members.find((member) => id.endsWith(`/${member.id}`))?.id,
  }));
}
