import { KeyporterError } from '../../contract/errors.ts';
import { listNamed } from '../../core/store/names.ts';
import { agentCutOff, inWorkspace, partsOf, type Rule, rule } from '../dependents.ts';
import { isCutOff } from '../network/dependents.ts';
import { chooseModel } from './endpoints.ts';
import type { EndpointRow, ProviderRow } from './tables.ts';

declare module '../dependents.ts' {
  interface Subjects {
    modelProviders: EndpointRow;
    mcpServers: EndpointRow;
  }
}

export const runnerDependents: Rule[] = [
  rule('modelProviders', [], async ({ db }, { id, workspaceId }) => {
    const providers = await listNamed(db, 'modelProviders', workspaceId);
    const agents = await db
      .selectFrom('agents')
      .innerJoin('definitions', 'definitions.id', 'agents.id')
      .select(['agents.id', 'name', 'model'])
      .where('agents.workspaceId', '=', workspaceId)
      .orderBy('nameKey')
      .execute();
    return agents.filter(({ model }) => isModelOf(id, providers, model)).map(agentCutOff);
  }),

  rule('mcpServers', ['agentMcpServers'], async ({ db }, { id }) => {
    const users = db.selectFrom('agents').innerJoin('agentMcpServers', 'agentId', 'id').where('serverId', '=', id);
    return (await users.select(['id', 'name']).orderBy('nameKey').execute()).map(agentCutOff);
  }),

  endpointsAtHost('modelProviders', 'model'),
  endpointsAtHost('mcpServers', 'mcp-server'),
  inWorkspace('modelProviders', 'model'),
  inWorkspace('mcpServers', 'mcp-server'),
  partsOf('agents', ['definitions', 'connections', 'agentMcpServers']),
  partsOf('sites', ['connections']),
  partsOf('runs', ['tasks']),
];

export function isModelOf(providerId: string, providers: ProviderRow[], model: string | null): boolean {
  const chosen = chooseModel(providers, model);
  return !(chosen instanceof KeyporterError) && chosen.id === providerId;
}

function endpointsAtHost(table: 'modelProviders' | 'mcpServers', kind: 'model' | 'mcp-server'): Rule {
  return rule('privateHosts', [], async ({ db, by }, closing) =>
    (await db.selectFrom(table).select(['id', 'name', 'url', 'workspaceId']).execute())
      .filter(({ url }) => isCutOff(closing, url))
      .map(({ id, name, workspaceId }) => ({
        kind,
        id,
        name: workspaceId === by.workspaceId ? name : undefined,
        fate: 'cut-off',
      })),
  );
}
