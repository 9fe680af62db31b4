import { z } from 'zod';
import { Named, PageSize, type Routes, Time, TimeInput } from './route.ts';

export const RunSummary = z
  .object({
    id: z.string(),
    agent: Named,
    memberId: z.string().nullable().describe('The principal; null for an anonymous visitor'),
    label: z.string().nullable(),
    status: z.enum(['running', 'ended']),
    startedAt: Time,
    endedAt: Time.nullable(),
  })
  .meta({ id: 'Run' });
export type RunSummary = z.output<typeof RunSummary>;

export const runRoutes = {
  'GET /api/v1/runs': {
    summary: "List the caller's runs, newest first",
    who: 'member',
    query: z.object({ before: TimeInput.optional(), limit: PageSize }),
    reply: z.array(RunSummary),
  },
} satisfies Routes;
