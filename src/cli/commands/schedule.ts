import type { Command } from 'commander';
import { callInWords } from '../../client/call-words.ts';
import type { RunInput } from '../../contract/api/runs.ts';
import type { Firing, NewSchedule, SavedSchedule, Schedule } from '../../contract/api/schedules.ts';
import { ownTimeZone } from '../../contract/time-zone.ts';
import { action, type Context, showing } from '../action.ts';
import { type Asking, destroy } from '../destroy.ts';
import { readInput } from '../files.ts';
import { columns, table } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { list, namedValue, wholeNumber } from '../values.ts';

type Terms = Omit<RunInput, 'label' | 'read' | 'procedure'> &
  Omit<NonNullable<RunInput['read']>, 'urls'> &
  Pick<NewSchedule, 'cron' | 'timeZone'> & {
    webhook?: string | false;
    channel?: string | false;
    read?: string[];
    procedure?: string;
    argument?: Record<string, string>;
  };

const RESULTS_SHOWN = 10;
const RESULT_WIDTH = 100;

export function addScheduleCommands(program: Command): void {
  const schedule = program
    .command('schedule')
    .description('run an agent, personas, a read or a procedure at set times');
  withTerms(schedule.command('add <name>').description('add a schedule that acts for you'))
    .requiredOption('--cron <cron>', 'minute, hour, day, month and weekday, as in "30 7 * * MON-FRI"')
    .action(action(add));
  withTerms(schedule.command('edit <schedule>').description('change a schedule, which then acts for you'))
    .option('--cron <cron>', 'new times')
    .option('--name <name>', 'a new name')
    .option('--no-webhook', 'post results to no webhook')
    .option('--no-channel', 'send results to no chat')
    .action(action(edit));
  schedule.command('ls').description('list schedules').action(showing('GET /api/v1/schedules', describeAll));
  schedule.command('show <schedule>').description('show its next times and latest results').action(action(showOne));
  schedule.command('run <schedule>').description('run it now').action(action(runNow));
  schedule.command('pause <schedule>').description('stop it from firing').action(action(pause));
  schedule.command('resume <schedule>').description('let it fire again, from now on').action(action(resume));
  withConfirm(schedule.command('rm <schedule>')).description('remove it; its runs stay').action(action(remove));
}

function withTerms(command: Command): Command {
  return command
    .option('--time-zone <zone>', "such as Europe/Berlin; a new schedule gets this computer's")
    .option('--agent <agent>', 'the agent, which for a task must be a built-in one')
    .option('--task <task>', 'what it is to do; - reads it from standard input')
    .option('--read <url...>', 'pages to read, with no model')
    .option('--follow <pages>', 'with --read: go through this many pages by their next link', wholeNumber)
    .option('--find <text>', 'with --read: only the rows or sections that match')
    .option('--sql <select>', 'with --read: one SELECT over the tables')
    .option('--procedure <name>', 'a procedure to run, with no model')
    .option('--argument <name=value>', 'for the procedure; repeat it for more', namedValue)
    .option('--site <site>', 'of the pages or the procedure, if several fit')
    .option('--changes', 'with --read or --procedure: report only what has changed, and nothing if nothing has')
    .option('--no-changes', 'report all of it, every time')
    .option('--target <url>', 'the URL that personas visit')
    .option('--personas <personas>', 'who visits it, separated by commas', list)
    .option('--logins <sites>', 'the sites whose logins they may use', list)
    .option('--model <model>', 'for personas without an agent')
    .option('--webhook <url>', 'post each result there, signed with a new secret')
    .option('--channel <channel>', 'send each result to the private chat that you have linked there');
}

/** What was given, over what there was. A task, pages and a procedure each take the place of the others. */
async function runOf(terms: Partial<Terms>, before: RunInput = {}): Promise<RunInput | undefined> {
  const { agent, task: given, target, personas, logins, model, changes, site, follow, find, sql } = terms;
  const task = given === '-' ? (await readInput('-')).toString() : given;
  const read = withValues({ urls: terms.read, follow, find, sql });
  const procedure = withValues({ name: terms.procedure, arguments: terms.argument });
  const plain = withValues({ agent, task, target, personas, logins, model, changes });
  if (!read && !procedure && !plain && !site) return undefined;
  const isOfAnotherKind = task || terms.read || terms.procedure;
  const kept = isOfAnotherKind
    ? { agent: before.agent, label: before.label, ...(task ? {} : { changes: before.changes }) }
    : before;
  const over = (old: object | undefined, fresh: object | undefined, isKept: boolean): object | undefined =>
    fresh || (isKept && old) ? { ...old, ...fresh, ...withValues({ site }) } : undefined;
  return {
    ...(task && before.target ? before : kept),
    ...plain,
    read: over(before.read, read, !isOfAnotherKind),
    procedure: over(before.procedure, procedure, !isOfAnotherKind),
  } as RunInput;
}

function withValues(fields: object): object | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

async function add(context: Context<Terms>, name: string): Promise<void> {
  const { cron, timeZone = ownTimeZone(), webhook, channel } = context.options;
  const body = {
    name,
    cron,
    timeZone,
    run: (await runOf(context.options)) ?? {},
    webhookUrl: webhook || null,
    channel: channel || null,
  };
  await showSaved(context, await context.client.call('POST /api/v1/schedules', { body }));
}

async function edit(context: Context<Partial<Terms> & { name?: string }>, id: string): Promise<void> {
  const { client, options } = context;
  const { name, cron, timeZone, webhook, channel } = options;
  const run = await runOf(options, (await client.call('GET /api/v1/schedules/{id}', { id })).run ?? {});
  const body = {
    name,
    cron,
    timeZone,
    run,
    webhookUrl: webhook === false ? null : webhook,
    channel: channel === false ? null : channel,
  };
  await showSaved(context, await client.call('PATCH /api/v1/schedules/{id}', { id, body }));
}

async function showSaved(context: Context, saved: SavedSchedule): Promise<void> {
  const secret = saved.webhookSecret && `The webhook's signing secret, shown only now:\n${saved.webhookSecret}`;
  context.show(saved, [await describe(context, saved), secret].filter(Boolean).join('\n\n'));
}

function describeAll(schedules: Schedule[]): string {
  const rows = schedules.map(({ id, name, cron, timeZone, nextAt, last }) => ({
    id,
    name,
    cron,
    zone: timeZone,
    next: nextAt ? local(nextAt, timeZone) : 'paused',
    last: last?.status,
  }));
  return table(rows, 'No schedules. Add one with `keyporter schedule add NAME --cron … --agent … --task …`.');
}

async function showOne(context: Context, id: string): Promise<void> {
  const { client, show } = context;
  const schedule = await client.call('GET /api/v1/schedules/{id}', { id });
  const query = { limit: RESULTS_SHOWN };
  const firings = schedule.last ? await client.call('GET /api/v1/schedules/{id}/firings', { id, query }) : [];
  show({ ...schedule, firings }, `${await describe(context, schedule)}\n\n${results(firings, schedule.timeZone)}`);
}

async function runNow({ client, show }: Context, id: string): Promise<void> {
  const firing = await client.call('POST /api/v1/schedules/{id}/run', { id });
  const started = firing.runs.map((run) => `Started. Follow it with \`keyporter run show ${run.id}\`.`);
  if (firing.problem) process.exitCode = 1;
  show(firing, firing.problem?.detail ?? started.join('\n'));
}

async function pause({ client, show }: Context, id: string): Promise<void> {
  const schedule = await client.call('POST /api/v1/schedules/{id}/pause', { id });
  show(schedule, `${schedule.name} is paused. A run that is under way goes on.`);
}

async function resume(context: Context, id: string): Promise<void> {
  const schedule = await context.client.call('POST /api/v1/schedules/{id}/resume', { id });
  context.show(schedule, await describe(context, schedule));
}

async function remove(context: Asking, id: string): Promise<void> {
  await destroy(context, `Remove ${id}?`, 'DELETE /api/v1/schedules/{id}', { id });
  context.show({ removed: id }, `Removed ${id}.`);
}

async function describe({ client }: Context, schedule: Schedule): Promise<string> {
  const { name, cron, timeZone, when, paused, run, cast, webhookUrl, channel } = schedule;
  const { next } = await client.call('GET /api/v1/schedule-times', { query: { cron, timeZone } });
  return columns([
    ['Name', name],
    ['When', `${when} (${cron}, ${timeZone})`],
    ['Next', paused ? 'paused' : next.map((time) => local(time, timeZone)).join(', ')],
    ['Who', cast?.personas.map((persona) => persona.name).join(', ') || cast?.agent?.name],
    ['What', run && (run.target ?? run.task ?? callInWords(run))],
    ['Webhook', webhookUrl],
    ['Channel', channel?.name],
  ]);
}

function results(firings: Firing[], timeZone: string): string {
  const rows = firings.map(({ dueAt, status, delivery, channelDelivery, problem, runs }) => ({
    due: local(dueAt, timeZone),
    status,
    webhook: delivery,
    channel: channelDelivery,
    run: runs[0]?.id,
    result: problem?.detail ?? runs[0]?.outcome?.answer?.slice(0, RESULT_WIDTH),
  }));
  return table(rows, 'No results yet.');
}

/** Swedish dates are written as ISO 8601 writes them. */
function local(time: string, timeZone: string): string {
  return new Date(time).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
}
