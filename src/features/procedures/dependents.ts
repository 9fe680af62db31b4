import type { SiteRecord } from '../../core/sites/sites.ts';
import { partsOf, type Rule, rowsLike, rule } from '../dependents.ts';
import { listNamings } from './granted.ts';
import type { ProcedureRow } from './tables.ts';

declare module '../dependents.ts' {
  interface Subjects {
    procedures: ProcedureRow & { site: SiteRecord };
  }
}

export const procedureDependents: Rule[] = [
  rule('sites', ['procedures'], async ({ db }, site) =>
    (await rowsLike(db, 'procedures', { siteId: site.id })).map((row) => ({
      kind: 'procedure',
      id: row.id,
      name: row.name,
      next: [['procedures', { ...row, site }]],
    })),
  ),
  rule('procedures', ['grantedProcedures'], async ({ db }, { id, workspaceId }) =>
    (await listNamings(db, workspaceId))
      .filter(({ procedureId }) => procedureId === id)
      .map(({ agent }) => ({ kind: 'agent', ...agent, fate: 'cut-off', agent })),
  ),
  partsOf('grants', ['grantedProcedures']),
];
