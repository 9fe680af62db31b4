import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { ParameterName, Value } from '../procedure.ts';
import { ModelName } from './definitions.ts';
import { FileId } from './files.ts';
import { AfterPosition, component, Name, Named, PageSize, type Routes, Time, TimeInput, TimeZone } from './route.ts';

export const RunStatus = z
  .enum(['queued', 'running', 'succeeded', 'failed', 'cancelled', 'ended'])
  .describe(
    '`succeeded` means that the work was done. `ended` is for runs that have no task, such as those of outside agents',
  );
export type RunStatus = z.output<typeof RunStatus>;

export function isOver(status: RunStatus): boolean {
  return status !== 'queued' && status !== 'running';
}

export const Goal = z.enum(['reached', 'partly', 'blocked']);

export const RunOutcome = component('RunOutcome', {
  answer: z.string().nullable().describe("The agent's answer, or a persona's account of its visit"),
  problem: z.object({ code: z.string(), detail: z.string() }).nullable().describe('Why it failed'),
  goal: z
    .enum([...Goal.options, 'unknown'])
    .nullable()
    .describe('How much of the work was done. Null for an agent that was stopped'),
  obstacles: z.array(z.string()).describe('What got in the way'),
  unchanged: z.boolean().optional().describe('It was asked for changes, and found none'),
});
export type RunOutcome = z.output<typeof RunOutcome>;

export const RunSummary = component('Run', {
  id: z.string(),
  agent: Named,
  memberId: z.string().nullable().describe('The principal; null for an anonymous visitor'),
  label: z.string().nullable(),
  status: RunStatus,
  task: z.string().nullable(),
  target: z.string().nullable(),
  persona: Named.nullable(),
  scheduleId: z.string().nullable(),
  outcome: RunOutcome.nullable(),
  steps: z.int().describe('Replies of the model'),
  tokens: z.int(),
  cachedTokens: z.int().describe("Those of `tokens` that were read from the provider's cache"),
  waiting: z.string().nullable().describe('Why it is waiting for its model, if that takes long'),
  waitsFor: z
    .object({ requestId: z.string(), link: z.string().nullable().describe("Null if it is another member's to answer") })
    .nullable()
    .describe('The request that a person has to answer before it goes on'),
  startedAt: Time.describe('When it was asked for'),
  endedAt: Time.nullable(),
});
export type RunSummary = z.output<typeof RunSummary>;

export const RunInput = z
  .strictObject({
    agent: Name.optional().describe("With a target, the caller's own agent for personas is the default"),
    task: z.string().trim().min(1).max(100_000).optional().describe("With a target, it adds to each persona's goal"),
    target: z.string().optional().describe('The URL that the personas visit'),
    personas: z.array(Name).max(50).optional(),
    logins: z.array(Name).max(20).optional().describe('The sites whose logins the personas may use'),
    model: ModelName.optional().describe('For a target without an agent'),
    read: z
      .strictObject({
        urls: z.array(z.string().max(10_000)).min(1).max(LIMITS.urlsPerCall),
        site: Name.optional(),
        mode: z.enum(['auto', 'article', 'full']).optional(),
        find: z.string().max(500).optional(),
        follow: z.int().min(1).max(LIMITS.pagesPerCall).optional(),
        sql: z.string().max(LIMITS.sqlLength).optional(),
      })
      .optional()
      .describe('Pages to read with no model, as `authenticated_fetch` takes them'),
    procedure: z
      .strictObject({ name: Name, site: Name.optional(), arguments: z.record(ParameterName, Value).optional() })
      .optional()
      .describe('A procedure to run with no model'),
    changes: z.boolean().optional().describe('With either: only what has changed, and no report if nothing has'),
    label: Name.optional(),
  })
  .meta({
    id: 'RunInput',
    description: '`agent` with `task`, `read` or `procedure`; or else `target` and `personas`.',
  });
export type RunInput = z.output<typeof RunInput>;

/** A schedule outlasts any file, so only a run that starts now takes some. */
export const NewRun = RunInput.extend({
  files: z.array(FileId).max(50).optional().describe('Files that each run starts with, from `PUT /api/v1/files`'),
  timeZone: TimeZone.optional(),
}).meta({ id: 'NewRun', description: 'Either `agent` and `task`, or `target` and `personas`.' });
export type NewRun = z.output<typeof NewRun>;

export const runRoutes = {
  'GET /api/v1/runs': {
    summary: "List the caller's runs, newest first",
    who: 'member',
    query: z.object({
      agent: z.string().optional(),
      schedule: z.string().optional().describe("A schedule's id"),
      status: RunStatus.optional(),
      before: TimeInput.optional(),
      limit: PageSize,
    }),
    reply: z.array(RunSummary),
  },
  'POST /api/v1/runs': {
    summary: 'Start a run of a built-in agent, or one run for each persona',
    who: 'member',
    body: NewRun,
    reply: z.object({ runs: z.array(RunSummary) }),
    status: 202,
  },
  'GET /api/v1/runs/{id}': {
    summary: 'Show a run',
    who: 'member',
    query: z.object({
      wait: z.coerce.number<number>().min(0).max(120).default(0).describe('Seconds to wait for its end'),
    }),
    reply: RunSummary,
  },
  'POST /api/v1/runs/{id}/cancel': { summary: 'Stop a run', who: 'member', reply: RunSummary },
  'GET /api/v1/runs/{id}/events': {
    summary: 'Follow a run as server-sent events: `run` now and then, each `step`, and `end` with the run',
    who: 'member',
    query: z.object({ after: AfterPosition }),
    reply: 'raw',
  },
} satisfies Routes;
