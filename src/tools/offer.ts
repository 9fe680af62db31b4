import { z } from 'zod';
import type { ToolListing } from '../contract/api/tools.ts';
import type { Caller } from '../policy/lease.ts';
import { mayBrowse, usableStandings } from '../records/standings.ts';
import type { Database } from '../store/database.ts';
import { TOOLS } from './list.ts';
import type { Tool } from './tool.ts';

/** Every tool also takes this: a label that keeps one caller's parallel tasks apart. */
export const runInput = { run: z.string().min(1).max(100).optional() };

const SITES_NAMED = 5;

/** The tools that an agent's grants can use now. */
export async function offeredTools(db: Database, caller: Caller): Promise<ToolListing[]> {
  const standings = await usableStandings(db, caller, SITES_NAMED + 1);
  const met = { nothing: true, site: standings.length > 0, browser: await mayBrowse(db, caller) };
  const sites = standings.map(({ site }, index) =>
    index < SITES_NAMED ? `${site.name} (${site.id}: ${site.domains.slice(0, 3).join(' ')})` : 'more in list_sites',
  );
  return TOOLS.filter(({ needs }) => met[needs]).map((tool) => ({
    name: tool.name,
    description:
      tool.name === 'authenticated_fetch' ? `${tool.description} Sites: ${sites.join(', ')}.` : tool.description,
    inputSchema: inputSchemaOf(tool),
    annotations: tool.annotations,
  }));
}

/** Length limits are checked all the same, and are left out because every prompt would pay for them. */
function inputSchemaOf(tool: Tool): ToolListing['inputSchema'] {
  const { $schema: _, ...schema } = z.toJSONSchema(tool.input.extend(runInput), {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const key of ['minLength', 'maxLength', 'minItems', 'maxItems', 'minimum']) delete jsonSchema[key];
    },
  });
  return { ...schema, type: 'object' };
}
