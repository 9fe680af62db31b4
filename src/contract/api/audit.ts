import { z } from 'zod';
import { component, Named, PageSize, QueryInt, type Routes, Time, TimeInput } from './route.ts';

const Decision = z.enum(['allowed', 'refused']);

export const AuditEntry = component('AuditEntry', {
  id: z.number(),
  at: Time,
  action: z.string().describe('A tool name, or a change such as `site.add`'),
  decision: Decision,
  reason: z.string().nullable().describe('The error code of a refusal or a failure'),
  detail: z.string().nullable(),
  memberId: z.string().nullable(),
  runId: z.string().nullable(),
  agent: Named.nullable(),
  site: Named.nullable(),
});
export type AuditEntry = z.output<typeof AuditEntry>;

export const AuditFilter = z.object({
  site: z.string().optional(),
  agent: z.string().optional(),
  run: z.string().optional(),
  action: z.string().optional(),
  decision: Decision.optional(),
  since: TimeInput.optional(),
  before: QueryInt.optional().describe('Only rows with a lower id, for paging'),
  limit: PageSize,
});
export type AuditFilter = z.output<typeof AuditFilter>;

export const auditRoutes = {
  'GET /api/v1/audit': {
    summary: 'List audit rows, newest first',
    who: 'member',
    query: AuditFilter,
    reply: z.array(AuditEntry),
  },
} satisfies Routes;
