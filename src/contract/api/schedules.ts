import { z } from 'zod';
import { component, Name, Named, PageSize, type Routes, strictComponent, Time } from './route.ts';
import { RunInput, RunSummary } from './runs.ts';

const cron = z.string().trim().min(1).max(500).describe('Five fields, such as `30 7 * * MON-FRI`, or `@daily`');
const timeZone = z.string().trim().min(1).max(100).describe('An IANA name, such as `Europe/Berlin`');

export const FiringStatus = z.enum(['due', 'starting', 'running', 'succeeded', 'failed', 'cancelled', 'skipped']);
export type FiringStatus = z.output<typeof FiringStatus>;

export const Delivery = z.enum(['pending', 'sending', 'delivered', 'failed']);
export type Delivery = z.output<typeof Delivery>;

export const Firing = z
  .object({
    id: z.int(),
    dueAt: Time,
    status: FiringStatus,
    problem: z.object({ code: z.string(), detail: z.string() }).nullable().describe('Why it was skipped or failed'),
    runs: z.array(RunSummary),
    delivery: Delivery.nullable().describe('To the webhook'),
    channelDelivery: Delivery.nullable().describe('To the channel'),
  })
  .meta({ id: 'Firing', description: 'One time that a schedule came due, or was run by hand.' });
export type Firing = z.output<typeof Firing>;

const Cast = z
  .object({ agent: Named.nullable(), personas: z.array(Named), logins: z.array(Named) })
  .describe('What `run` refers to. One that has been deleted keeps the name that it was given by');
export type Cast = z.output<typeof Cast>;

export const Schedule = component('Schedule', {
  id: z.string(),
  name: z.string(),
  memberId: z.string().describe('The last editor, for whom it acts'),
  cron,
  timeZone,
  when: z.string().describe('The times in English'),
  paused: z.boolean(),
  nextAt: Time.nullable(),
  run: RunInput.nullable().describe('With the names of today. Shown to the last editor only, like all that follows'),
  cast: Cast.nullable(),
  webhookUrl: z.string().nullable(),
  channel: Named.nullable(),
  last: Firing.nullable(),
});
export type Schedule = z.output<typeof Schedule>;

export const SavedSchedule = Schedule.extend({
  webhookSecret: z.string().nullable().describe('Made whenever `webhookUrl` is given, and shown only this once'),
}).meta({ id: 'SavedSchedule' });
export type SavedSchedule = z.output<typeof SavedSchedule>;

export const NewSchedule = strictComponent('NewSchedule', {
  name: Name,
  cron,
  timeZone: timeZone.optional().describe('An IANA name. The default is UTC'),
  run: RunInput,
  webhookUrl: z.string().nullable().optional().describe('Where results are posted; null for nowhere'),
  channel: Name.nullish().describe('A channel that the caller has linked, in whose private chat they get the results'),
});
export type NewSchedule = z.output<typeof NewSchedule>;

export const scheduleRoutes = {
  'GET /api/v1/schedules': {
    summary: "List the caller's schedules, and for an admin everyone's",
    who: 'member',
    reply: z.array(Schedule),
  },
  'POST /api/v1/schedules': {
    summary: 'Add a schedule that acts for the caller',
    who: 'member',
    body: NewSchedule,
    reply: SavedSchedule,
    status: 201,
  },
  'GET /api/v1/schedules/{id}': { summary: 'Show a schedule', who: 'member', reply: Schedule },
  'PATCH /api/v1/schedules/{id}': {
    summary: 'Change a schedule, which then acts for the caller',
    who: 'member',
    body: NewSchedule.partial(),
    reply: SavedSchedule,
  },
  'DELETE /api/v1/schedules/{id}': { summary: 'Remove a schedule. Its runs stay', who: 'member', destroys: true },
  'POST /api/v1/schedules/{id}/pause': { summary: 'Pause a schedule', who: 'member', reply: Schedule },
  'POST /api/v1/schedules/{id}/resume': { summary: 'Resume a schedule from now on', who: 'member', reply: Schedule },
  'POST /api/v1/schedules/{id}/run': { summary: 'Run a schedule now', who: 'member', reply: Firing, status: 202 },
  'GET /api/v1/schedules/{id}/firings': {
    summary: "List a schedule's results, newest first",
    who: 'member',
    query: z.object({ limit: PageSize }),
    reply: z.array(Firing),
  },
  'GET /api/v1/schedule-times': {
    summary: 'Say when a cron expression would fire next',
    who: 'member',
    query: z.object({ cron, timeZone: timeZone.default('UTC') }),
    reply: z.object({ when: z.string(), next: z.array(Time) }),
  },
} satisfies Routes;
