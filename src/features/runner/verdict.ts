import { z } from 'zod';
import { Goal, type RunOutcome } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { readMember } from '../../core/identity/members.ts';
import { parseArguments } from '../../tools/arguments.ts';
import { inputSchemaOf } from '../../tools/offer.ts';
import type { Run } from '../../tools/runs/run.ts';
import { listConnections } from './definitions.ts';
import { Evidence } from './evidence.ts';
import { type ExtraTool, type Turn, takeTurn } from './loop.ts';
import type { RunnerParts } from './parts.ts';

const Report = z.object({
  goal: Goal,
  summary: z.string().max(20_000).describe('Your whole answer, or what you did and where you ended up'),
  obstacles: z.array(z.string().max(2000)).max(100).default([]).describe('Each thing that confused or stopped you'),
});
type Report = z.output<typeof Report>;

const MOST_OBSTACLES = 10;

const SHORTFALLS = {
  partly: 'Only part of the work was done.',
  blocked: 'The work could not be done.',
  unknown: 'The model did not say whether it reached its goal.',
};

/** Has an agent do its task. It is asked for a verdict only if its calls leave a doubt. */
export async function doTask(parts: RunnerParts, run: Run, base: Turn): Promise<RunOutcome> {
  const system = `${base.system}\n\nIf you could not do all of the task, end by calling report_outcome.`;
  const attempt = new Attempt(parts, run, { ...base, system });
  const said = await attempt.make();
  // A model that reports unasked may have put its answer in either place.
  const answer = [...new Set([said, attempt.report?.summary])].filter(Boolean).join('\n\n');
  if (!answer && !attempt.report)
    throw new KeyporterError(
      'model_error',
      'The model ended without an answer. Reword the task, or try another model.',
    );
  const { standing, hasWorked, isBlocked } = attempt.evidence;
  const doubts = hasWorked ? standing : [...(await missingGrants(parts, run)), ...standing];
  if (doubts.length > 0 && !isBlocked) await attempt.insist();
  const asItSeems = doubts.length === 0 ? 'reached' : hasWorked ? 'partly' : 'blocked';
  return attempt.outcome(answer, asItSeems, doubts);
}

/** Has a persona pursue its goal, on which it always gives a verdict. */
export async function pursueGoal(parts: RunnerParts, run: Run, turn: Turn): Promise<RunOutcome> {
  const attempt = new Attempt(parts, run, turn);
  const said = await attempt.make();
  await attempt.insist();
  return attempt.outcome(attempt.report?.summary ?? said, 'unknown', attempt.evidence.standing);
}

/** A run's turn, with what its model reports and what its calls show. */
class Attempt {
  readonly evidence = new Evidence();
  report: Report | undefined;
  readonly #parts: RunnerParts;
  readonly #run: Run;
  readonly #turn: Turn;
  readonly #began = performance.now();

  constructor(parts: RunnerParts, run: Run, turn: Turn) {
    const reportOutcome: ExtraTool = {
      name: 'report_outcome',
      description: 'End your work, and say how it went.',
      inputSchema: inputSchemaOf(Report),
      endsTurn: true,
      call: async (input) => {
        this.report = parseArguments(Report, input, 'arguments of report_outcome');
        return { text: 'Noted.' };
      },
    };
    this.#parts = parts;
    this.#run = run;
    this.#turn = {
      ...turn,
      extraTools: [...turn.extraTools, reportOutcome],
      onAnswer: (call, answer) => call.name === reportOutcome.name || this.evidence.note(call, answer),
    };
  }

  make(): Promise<string> {
    return takeTurn(this.#parts, this.#run, this.#turn);
  }

  /** A model that only talked gets one more step to report in. Its words stand if it does not. */
  async insist(): Promise<void> {
    if (this.report) return;
    const { history, limits, usage } = this.#turn;
    history.push({ role: 'user', text: 'Call report_outcome now.' });
    const seconds = limits.seconds - (performance.now() - this.#began) / 1000;
    const left = { ...limits, steps: Math.min(limits.steps, usage.steps + 1), seconds };
    await takeTurn(this.#parts, this.#run, { ...this.#turn, limits: left }).catch((error: unknown) => {
      if (!['limit_reached', 'model_error'].includes((error as KeyporterError).code)) throw error;
    });
  }

  /** @param asItSeems What holds if the model has reported nothing. */
  outcome(answer: string, asItSeems: NonNullable<RunOutcome['goal']>, doubts: KeyporterError[]): RunOutcome {
    const goal = this.evidence.isBlocked ? 'blocked' : (this.report?.goal ?? asItSeems);
    const reported = this.report?.obstacles ?? [];
    // After its first paragraph, an error shows the page.
    const met = doubts.map(({ code, message }) => ({ code, detail: message.split('\n\n', 1)[0] as string }));
    const details = [...new Set(met.map(({ detail }) => detail))].slice(0, MOST_OBSTACLES);
    const obstacles = reported.length > 0 ? reported : details;
    if (goal === 'reached') return { answer, problem: null, goal, obstacles };
    const detail = `${SHORTFALLS[goal]} The answer and the transcript say more.`;
    const isCause = this.evidence.isBlocked || reported.length === 0;
    return { answer, problem: (isCause && met[0]) || { code: 'goal_not_reached', detail }, goal, obstacles };
  }
}

/** An agent is offered no tool for a site that it may not use, so no call of its own shows the lack. */
async function missingGrants({ db }: RunnerParts, { caller: { agent, memberId } }: Run): Promise<KeyporterError[]> {
  const member = await readMember(db, memberId);
  const codes = {
    missing: 'grant_missing',
    off: 'grant_disabled',
    expired: 'grant_expired',
    unconfirmed: 'grant_unconfirmed',
  } as const;
  return (member ? await listConnections(db, member, agent) : []).flatMap(({ site, grant }) => {
    if (!(grant in codes)) return [];
    const detail = `${agent.name} lists ${site.name}, but has no grant in force for it. Give it one with \`keyporter grant add ${agent.id} ${site.id}\`.`;
    return new KeyporterError(codes[grant as keyof typeof codes], detail);
  });
}
