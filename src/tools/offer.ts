import { z } from 'zod';
import type { ToolListing } from '../contract/api/tools.ts';
import { mayBrowse, usableStandings } from '../core/lease/find.ts';
import type { Caller } from '../core/policy/lease.ts';
import type { Database } from '../core/store/database.ts';
import { judgeAdding } from '../features/chat/adding-rules.ts';
import { addingTermsOf } from '../features/chat/website-access.ts';
import { TOOLS } from './list.ts';
import type { Tool } from './tool.ts';

/** Every tool also takes this: a label that keeps one caller's parallel tasks apart. */
export const runInput = { run: z.string().min(1).max(100).optional() };

const SITES_NAMED = 5;

/** A built-in run is offered its tools at every step, so their schemas are made once. It has no use for a label. */
const schemas = new Map<string, ToolListing['inputSchema']>();

/** The tools that an agent's grants can use now. */
export async function offeredTools(db: Database, caller: Caller): Promise<ToolListing[]> {
  const standings = await usableStandings(db, caller, SITES_NAMED + 1);
  // In a conversation that may add sites, opening one is how it is added.
  const mayAdd =
    caller.conversation !== undefined && typeof judgeAdding(await addingTermsOf(db, caller), true) === 'string';
  const met = { nothing: true, site: mayAdd || standings.length > 0, browser: mayAdd || (await mayBrowse(db, caller)) };
  const sites = standings.map(({ site }, index) =>
    index < SITES_NAMED ? `${site.name} (${site.id}: ${site.domains.slice(0, 3).join(' ')})` : 'more in list_sites',
  );
  return TOOLS.filter(({ needs }) => met[needs]).map((tool) => ({
    name: tool.name,
    description:
      tool.name === 'authenticated_fetch'
        ? `${tool.description} Sites: ${sites.join(', ') || 'none yet'}.`
        : tool.description,
    inputSchema: schemaFor(caller, tool),
    annotations: tool.annotations,
  }));
}

function schemaFor({ builtIn = false }: Caller, { name, input }: Tool): ToolListing['inputSchema'] {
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
