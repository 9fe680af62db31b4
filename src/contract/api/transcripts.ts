import { z } from 'zod';
import { AfterPosition, PageSize, type Routes, Time } from './route.ts';
import { RunOutcome, RunStatus } from './runs.ts';

const text = z.string();

/** Something that happened in a run. */
export const Happening = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('task'), text }),
  z.object({ kind: z.literal('model'), text }),
  z.object({
    kind: z.literal('begun'),
    tool: z.string(),
    text: text.describe(
      'The steps that a built-in run is about to take. Their `tool` step follows, unless the gateway is killed',
    ),
  }),
  z.object({
    kind: z.literal('tool'),
    tool: z.string(),
    arguments: z.string().describe('As JSON, unless it was cut'),
    text: text.describe('The result, or the detail of the error'),
    error: z.string().nullable().describe("The error's code"),
    ms: z.int(),
  }),
  z.object({ kind: z.literal('mail'), from: z.string(), subject: z.string(), text }),
  z.object({ kind: z.literal('note'), text: text.describe('From the gateway itself') }),
  z.object({ kind: z.literal('outcome'), status: RunStatus, ...RunOutcome.shape }),
]);
export type Happening = z.output<typeof Happening>;

export const TranscriptStep = z
  .object({ position: z.int().describe('Counts up from 1'), at: Time, hasPicture: z.boolean() })
  .and(Happening)
  .meta({ id: 'TranscriptStep' });
export type TranscriptStep = z.output<typeof TranscriptStep>;

export const transcriptRoutes = {
  'GET /api/v1/runs/{id}/transcript': {
    summary: "Read a run's steps, oldest first",
    who: 'member',
    query: z.object({ after: AfterPosition, limit: PageSize }),
    reply: z.array(TranscriptStep),
  },
  'GET /api/v1/runs/{id}/pictures/{position}': {
    summary: "Get a step's masked screenshot",
    who: 'member',
    reply: 'raw',
  },
} satisfies Routes;
