import { z } from 'zod';
import { KeyporterError } from '../contract/errors.ts';
import { usableSites, withScope } from '../core/lease/find.ts';
import { checkArguments } from '../engines/procedures/check-plan.ts';
import { pagingInput } from './page-copies.ts';
import { runOnce } from './procedure-runs.ts';
import { namedValues } from './save-procedure.ts';
import { defineTool, type KeptProcedure, type ToolContext } from './tool.ts';

const MOST_SITES = 10_000;

export const runProcedure = defineTool({
  name: 'run_procedure',
  description:
    'Do a saved task in one call. list_sites names them. It stops, with the page, if anything is not as expected.',
  needs: 'browser',
  writesBy: 'steps',
  annotations: { readOnlyHint: false, destructiveHint: true },
  input: z.object({
    name: z.string().trim().max(100),
    arguments: namedValues,
    site: z.string().optional(),
    changes: z.boolean().optional(),
    max_tokens: pagingInput.max_tokens,
  }),
  async call({ name, arguments: values = {}, site, changes, max_tokens }, context) {
    const { procedure, origin } = await find(context, name, site);
    checkArguments(procedure.name, procedure.plan, values);
    return runOnce(context, procedure, { values, origin, changes, max_tokens });
  },
});

async function find(
  { engines, run, procedures, lease }: ToolContext,
  name: string,
  site: string | undefined,
): Promise<{ procedure: KeptProcedure; origin: string }> {
  // A lease says why a site cannot be used.
  const sites =
    site === undefined
      ? (await usableSites(engines.db, await withScope(engines, run.caller), MOST_SITES)).map((found) => found.site)
      : [(await lease({ site, detail: name })).site];
  const [procedure, ...others] = await procedures.list(
    run.caller.agent.id,
    sites.map(({ id }) => id),
    name,
  );
  const own = sites.find(({ id }) => id === procedure?.siteId);
  if (!procedure || !own)
    throw new KeyporterError('not_found', 'No site that is granted to you has that procedure. list_sites names them.');
  if (others.length > 0) {
    const ids = [procedure, ...others].map(({ siteId }) => siteId).join(', ');
    throw new KeyporterError('site_ambiguous', `Several sites have that procedure: ${ids}. Pass one as \`site\`.`);
  }
  return { procedure, origin: new URL(own.url).origin };
}
