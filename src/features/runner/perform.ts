import { z } from 'zod';
import { Goal, type RunOutcome } from '../../contract/api/runs.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { parseInput } from '../../contract/parse.ts';
import { timestamp } from '../../contract/time.ts';
import { listedStandings } from '../../core/lease/find.ts';
import { judgeLease } from '../../core/policy/lease.ts';
import type { Database } from '../../core/store/database.ts';
import { inputSchemaOf } from '../../tools/offer.ts';
import type { Run } from '../../tools/runs/run.ts';
import { preparePlay } from '../personas/play.ts';
import { findDefinition } from './definitions.ts';
import { equip, type Workshop } from './equip.ts';
import { type ExtraTool, type Turn, takeTurn } from './loop.ts';
import type { Task } from './tasks.ts';

/** A site's owner must step in. Were the model told, it would go on to write its report without the site. */
const NOT_SIGNED_IN = new Set<ErrorCode>([
  'site_expired',
  'site_revoked',
  'login_required',
  'wrong_password',
  'code_needed',
  'captcha',
  'passkey',
  'unapproved_origin',
  'no_form_found',
  'sign_in_unverified',
  'sign_in_paused',
  'session_rejected',
]);

const SITES_JUDGED = 100;

const Report = z.object({
  goal: Goal,
  summary: z.string().max(20_000).describe('What you did, and where you ended up'),
  obstacles: z.array(z.string().max(2000)).max(100).default([]).describe('Each thing that confused or stopped you'),
});

/** Does a run's task, or plays its persona. A failure is thrown. */
export async function perform(
  shop: Workshop,
  run: Run,
  task: Task,
  way: Pick<Turn, 'signal' | 'callTool'>,
): Promise<RunOutcome> {
  const { db } = shop.access;
  shop.transcripts.add(run, { kind: 'task', text: openingOf(task) });
  const definition = await findDefinition(db, run.caller.agent);
  await ensureSomeSiteWorks(db, run);
  const turn: Turn = {
    ...(await equip(shop, run, { ...definition, model: task.model ?? definition.model }, way.signal)),
    ...way,
    history: [{ role: 'user', text: openingOf(task) }],
    usage: { steps: 0, tokens: 0 },
    // A persona that starts signed out meets sign-in pages as any new user does.
    stopsAt: ({ code }) => NOT_SIGNED_IN.has(code) && !(run.persona && code === 'login_required'),
  };
  if (task.target) return play(shop, run, new URL(task.target), turn);
  const answer = await takeTurn(shop, run, turn);
  if (answer) return { answer, problem: null, goal: null, obstacles: [] };
  throw new KeyporterError('model_error', 'The model ended without an answer. Reword the task, or try another model.');
}

/** The first message to the model. */
function openingOf({ text, target }: Task): string {
  const visit = target && `Open ${target} and pursue your goal. When you are done or stuck, call report_outcome.`;
  return [visit, text].filter(Boolean).join('\n\n');
}

/** Spends nothing on the model when every site of the agent, or its grant, is waiting for its owner. */
async function ensureSomeSiteWorks(db: Database, { caller }: Run): Promise<void> {
  const standings = await listedStandings(db, caller, SITES_JUDGED);
  const refusals = standings.map((standing) => judgeLease(caller, standing, undefined, timestamp()));
  if (refusals[0] && refusals.length < SITES_JUDGED && refusals.every(Boolean)) throw refusals[0];
}

async function play(shop: Workshop, run: Run, target: URL, base: Turn): Promise<RunOutcome> {
  const reports: z.output<typeof Report>[] = [];
  const reportOutcome: ExtraTool = {
    name: 'report_outcome',
    description: 'End your visit, and say how it went.',
    inputSchema: inputSchemaOf(Report),
    endsTurn: true,
    async call(input) {
      reports.push(parseInput(Report, input, 'arguments of report_outcome'));
      return { text: 'Noted.' };
    },
  };
  const system = `${base.system}\n\n${await preparePlay(shop, run, target)}`;
  const turn = { ...base, system, extraTools: [...base.extraTools, reportOutcome] };
  const started = Date.now();
  const said = await takeTurn(shop, run, turn);
  if (reports.length === 0) await remind(shop, run, turn, Date.now() - started);
  const { goal = 'unknown', summary = said, obstacles = [] } = reports[0] ?? {};
  return { answer: summary, problem: null, goal, obstacles };
}

/** A model that only talked gets one more step to report in. Its words stand if it does not. */
async function remind(shop: Workshop, run: Run, turn: Turn, spentMs: number): Promise<void> {
  turn.history.push({ role: 'user', text: 'Call report_outcome now.' });
  const limits = {
    ...turn.limits,
    steps: Math.min(turn.limits.steps, turn.usage.steps + 1),
    seconds: turn.limits.seconds - spentMs / 1000,
  };
  await takeTurn(shop, run, { ...turn, limits }).catch((error: unknown) => {
    if ((error as KeyporterError).code !== 'limit_reached') throw error;
  });
}
