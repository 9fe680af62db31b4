import { z } from 'zod';
import type { ToolListing } from '../contract/api/tools.ts';
import type { Core } from '../core/core.ts';
import { usableEngines, usableSites, withScope } from '../core/lease/find.ts';
import type { Caller } from '../core/policy/lease.ts';
import { TOOLS } from './list.ts';
import type { RunOptions } from './runs/run.ts';
import type { Tool } from './tool.ts';

/** Every tool also takes this: a label that keeps one caller's parallel tasks apart. */
export const runInput = { run: z.string().min(1).max(100).optional() };

const SITES_NAMED = 5;

/** A built-in run is offered its tools at every step, so their schemas are made once. It has no use for a label. */
const schemas = new Map<string, ToolListing['inputSchema']>();

/** The tools that an agent's grants can use now. */
export async function offeredTools(
  core: Core,
  asking: Caller,
  { builtIn = false, conversation }: Partial<RunOptions> = {},
): Promise<ToolListing[]> {
  const { db } = core;
  const caller = await withScope(core, asking);
  const usable = await usableSites(db, caller, SITES_NAMED + 1);
  // In a conversation that may add sites, opening one is how it is added.
  const mayAdd = conversation !== undefined && !(await conversation.judgeAdding(true));
  const engines = await usableEngines(db, caller);
  const mayBrowse = engines.some((engine) => engine !== 'basic');
  const met = { nothing: true, site: mayAdd || engines.length > 0, browser: mayAdd || mayBrowse };
  const sites = usable.map(({ site }, index) =>
    index < SITES_NAMED ? `${site.name} (${site.id}: ${site.domains.slice(0, 3).join(' ')})` : 'more in list_sites',
  );
  return TOOLS.filter(({ needs }) => met[needs]).map((tool) => ({
    name: tool.name,
    description:
      tool.name === 'authenticated_fetch'
        ? `${tool.description} Sites: ${sites.join(', ') || 'none yet'}.`
        : tool.description,
    inputSchema: schemaFor(builtIn, tool),
    annotations: tool.annotations,
  }));
}

function schemaFor(builtIn: boolean, { name, input }: Tool): ToolListing['inputSchema'] {
  const key = `${name} ${builtIn}`;
  const schema = schemas.get(key) ?? inputSchemaOf(builtIn ? input : input.extend(runInput));
  schemas.set(key, schema);
  return schema;
}

/** Length limits are checked all the same, and are left out because every prompt would pay for them. */
export function inputSchemaOf(input: z.ZodObject): ToolListing['inputSchema'] {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const key of ['minLength', 'maxLength', 'minItems', 'maxItems', 'minimum']) delete jsonSchema[key];
    },
  });
  return { ...schema, type: 'object' };
}
