import { z } from 'zod';
import { component, Named, QueryInt, type Routes } from './route.ts';

const Series = z.object({
  allowed: z.array(z.number()).describe('One count for each of `days`'),
  refused: z.array(z.number()),
});
export type Series = z.output<typeof Series>;

export const Usage = component('Usage', {
  days: z.array(z.iso.date()).describe('Days in UTC, ending today'),
  total: Series,
  sites: z.array(Series.extend({ site: Named })).describe('The busiest first'),
});
export type Usage = z.output<typeof Usage>;

const UsageFilter = z.object({
  site: z.string().optional().describe("A site's id"),
  agent: z.string().optional().describe("An agent's id"),
  days: QueryInt.min(1).max(366).default(30),
  limit: QueryInt.min(1).max(100).default(5).describe('How many sites to list'),
});
export type UsageFilter = z.output<typeof UsageFilter>;

export const usageRoutes = {
  'GET /api/v1/usage': {
    summary: "Count the audit rows of agents' tool calls, per site and day",
    who: 'member',
    query: UsageFilter,
    reply: Usage,
  },
} satisfies Routes;
