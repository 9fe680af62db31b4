import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { followRun } from '../../client/follow-run.ts';
import type { RunInput, RunSummary } from '../../contract/api/runs.ts';
import type { TranscriptStep } from '../../contract/api/transcripts.ts';
import { ownTimeZone } from '../../contract/time-zone.ts';
import { action, type Context, showing } from '../action.ts';
import { readInput } from '../files.ts';
import { note, oneLine, table } from '../output.ts';
import { stepLine } from '../step-line.ts';
import { FILE_ID, putFile } from '../stored-files.ts';
import { list, wholeNumber } from '../values.ts';

type RunOptions = RunInput & { detach?: boolean; file?: string[] };

const GOALS = {
  reached: 'reached its goal',
  partly: 'partly reached its goal',
  blocked: 'was blocked',
  unknown: 'gave no verdict',
};
const NEEDS_PERSON = ['captcha', 'code_needed', 'passkey', 'approval_needed'];
const TASK_SHOWN = 50;

export function addRunCommands(program: Command): void {
  const run = program
    .command('run [agent] [task]')
    .description('give a built-in agent a task (- reads it from standard input), or send personas to a URL')
    .option('--agent <agent>', 'in place of the first argument')
    .option('--task <task>', 'in place of the second')
    .option('--target <url>', 'the URL that the personas visit')
    .option('--personas <personas>', 'who visits it, separated by commas', list)
    .option('--logins <sites>', 'the sites whose logins they may use', list)
    .option('--model <model>', 'PROVIDER or PROVIDER/MODEL, for personas without an agent')
    .option('--label <label>', 'a name to know the run by')
    .option(
      '--file <path>',
      "a file to start with, or a stored file's id; may be repeated",
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option('--detach', 'do not wait for the end')
    .action(action(start));
  run
    .command('ls')
    .description('list your runs')
    .option('--limit <count>', 'how many', wholeNumber, 20)
    .action(action(listRuns));
  run.command('show <run>').description('follow a run to its end, and show its outcome').action(action(showRun));
  run
    .command('cancel <run>')
    .description('stop a run')
    .action(showing('POST /api/v1/runs/{id}/cancel', (ended) => listing([ended])));
}

async function start(context: Context<RunOptions>, agentArgument?: string, taskArgument?: string): Promise<void> {
  const { client, options, show } = context;
  const { agent = agentArgument, task: given = taskArgument, target, personas, logins, model, label } = options;
  // With --agent, a lone argument is the task.
  const text = given ?? (options.agent && agentArgument);
  const task = text === '-' ? (await readInput('-')).toString() : text;
  const files: string[] = [];
  for (const path of options.file ?? []) files.push(FILE_ID.test(path) ? path : (await putFile(client, path)).id);
  const body = {
    agent,
    task,
    target,
    personas,
    logins,
    model,
    label,
    timeZone: ownTimeZone(),
    ...(options.file && { files }),
  };
  const { runs } = await client.call('POST /api/v1/runs', { body });
  if (options.detach) return show({ runs }, listing(runs));
  const interrupt = (): void => cancelAll(client, runs);
  process.once('SIGINT', interrupt);
  const ended = await followAll(context, runs).finally(() => process.off('SIGINT', interrupt));
  show({ runs: ended }, ended.map(describe).join('\n\n'));
}

function cancelAll(client: Client, runs: RunSummary[]): void {
  note('Cancelling. Press Ctrl-C again to leave without waiting.');
  for (const { id } of runs)
    client.call('POST /api/v1/runs/{id}/cancel', { id }).catch((error: Error) => note(error.message));
}

async function showRun(context: Context, id: string): Promise<void> {
  const ended = await followAll(context, [await context.client.call('GET /api/v1/runs/{id}', { id })]);
  context.show(ended[0], ended.map(describe).join());
}

/** The exit status says whether all went well, so that a build can depend on it. */
async function followAll({ client, options }: Context, runs: RunSummary[]): Promise<RunSummary[]> {
  const ended = await Promise.all(runs.map((run) => follow(client, run, options.json)));
  const fellShort = ({ outcome }: RunSummary): unknown =>
    outcome?.problem || (outcome?.goal ?? 'reached') !== 'reached';
  if (ended.some(fellShort)) process.exitCode = 1;
  return ended;
}

/** Progress goes to standard error, so that a pipe gets the answer alone. */
async function follow(client: Client, run: RunSummary, quiet = false): Promise<RunSummary> {
  const who = run.persona ? `${run.persona.name}: ` : '';
  if (!quiet) note(`${who}${client.url}/runs/${run.id}`);
  let latest = run;
  // A retry comes both as the run's wait and as a note of its transcript, in either order.
  const told = new Set<string>();
  const tell = (text: string | null): void => {
    if (text && !told.has(text)) note(who + oneLine(text));
    if (text) told.add(text);
  };
  for await (const { event, data } of followRun(client, run.id)) {
    if (event !== 'step') latest = data;
    if (quiet) continue;
    if (event !== 'step') tell(waitOf(data));
    else if (data.kind === 'note') tell(data.text);
    else if (data.kind !== 'outcome' && data.kind !== 'task' && data.kind !== 'begun') {
      told.clear();
      note(who + progressOf(data));
    }
  }
  if (!quiet && latest.tokens > 0) note(`${who}${latest.tokens} tokens, ${latest.cachedTokens} of them cached`);
  return latest;
}

function waitOf({ waiting, waitsFor }: RunSummary): string | null {
  if (!waitsFor) return waiting;
  return waitsFor.link ? `It waits for your answer: ${waitsFor.link}` : "It waits for an answer from the site's owner.";
}

/** A step that waits for a person is shown whole, as it holds the link for them. */
function progressOf(step: TranscriptStep): string {
  const waits = step.kind === 'tool' && (step.tool === 'request_access' || NEEDS_PERSON.includes(`${step.error}`));
  return waits ? step.text : stepLine(step);
}

async function listRuns({ client, options, show }: Context<{ agent?: string; limit: number }>): Promise<void> {
  const runs = await client.call('GET /api/v1/runs', { query: { agent: options.agent, limit: options.limit } });
  show(runs, listing(runs));
}

function listing(runs: RunSummary[]): string {
  const rows = runs.map(({ id, agent, persona, status, waitsFor, startedAt, label, task, target }) => ({
    id,
    who: (persona ?? agent).name,
    status: waitsFor ? 'waiting for a person' : status,
    started: startedAt,
    task: (label ?? target ?? task)?.slice(0, TASK_SHOWN),
  }));
  return table(rows, 'No runs yet. Start one with `keyporter run AGENT "TASK"`.');
}

function describe({ id, status, persona, outcome }: RunSummary): string {
  if (!outcome) return `${id}: ${status}.`;
  const { answer, problem, goal, obstacles } = outcome;
  const failure =
    problem && `The run ${status === 'cancelled' ? 'ended' : 'failed'} (${problem.code}): ${problem.detail}`;
  const others = obstacles.filter((obstacle) => obstacle !== problem?.detail).map((obstacle) => `- ${obstacle}`);
  return [persona && goal && `${persona.name} ${GOALS[goal]}.`, answer, failure, ...others].filter(Boolean).join('\n');
}
