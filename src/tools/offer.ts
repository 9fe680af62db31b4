import { z } from 'zod';
import type { ToolListing } from '../contract/api/tools.ts';
import type { Core } from '../core/core.ts';
import { usableEngines, usableSites, withScope } from '../core/lease/find.ts';
import type { Caller } from '../core/policy/lease.ts';
import { runInput } from './arguments.ts';
import { TOOLS } from './list.ts';
import type { RunOptions } from './runs/run.ts';
import type { Tool } from './tool.ts';

const SITES_NAMED = 5;
const MORE_SITES = 'more in list_sites';

/** A built-in run is offered its tools at every step, so their schemas are made once. It has no use for a label. */
const schemas = new Map<string, ToolListing['inputSchema']>();

/**
 * A built-in run is offered the tools that its grants can use now. Anyone else gets them all, since many clients list
 * tools once and never again, whatever they are told.
 */
export async function offeredTools(
  core: Core,
  asking: Caller,
  { builtIn = false, conversation }: Partial<RunOptions> = {},
): Promise<ToolListing[]> {
  const { db } = core;
  const caller = await withScope(core, asking);
  const usable = await usableSites(db, caller, SITES_NAMED + 1);
  const sites = usable
    .slice(0, SITES_NAMED)
    .map(({ site }) => `${site.name} (${site.id}: ${site.domains.slice(0, 3).join(' ')})`);
  if (!builtIn) return allTools(sites);
  // In a conversation that may add sites, opening one is how it is added.
  const mayAdd = conversation !== undefined && !(await conversation.judgeAdding(true));
  const engines = await usableEngines(db, caller);
  const mayBrowse = engines.some((engine) => engine !== 'basic');
  const met = { nothing: true, site: mayAdd || engines.length > 0, browser: mayAdd || mayBrowse };
  const named = [...sites, ...(usable.length > SITES_NAMED ? [MORE_SITES] : [])].join(', ') || 'none yet';
  return TOOLS.filter(({ needs }) => met[needs]).map((tool) => listingOf(tool, named, true));
}

/** The list for outside clients. It says nothing that a later grant would make untrue. */
export function allTools(sites: string[] = []): ToolListing[] {
  const named = sites.length > 0 ? [...sites, `any ${MORE_SITES}`].join(', ') : 'see list_sites';
  return TOOLS.map((tool) => listingOf(tool, named, false));
}

function listingOf(tool: Tool, sites: string, builtIn: boolean): ToolListing {
  const { name, description, annotations } = tool;
  return {
    name,
    description: name === 'authenticated_fetch' ? `${description} Sites: ${sites}.` : description,
    inputSchema: schemaFor(builtIn, tool),
    annotations,
  };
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
