import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { followRun } from '../../client/follow-run.ts';
import type { TranscriptStep } from '../../contract/api/transcripts.ts';
import { action, type Context } from '../action.ts';
import { print } from '../output.ts';
import { stepLine } from '../step-line.ts';

type Options = { full?: boolean; follow?: boolean; pictures?: string };

export function addTranscriptCommand(program: Command): void {
  program
    .command('transcript <run>')
    .description('show what happened in a run, step by step')
    .option('--full', 'with the whole text of each step')
    .option('--follow', 'go on until the run ends')
    .option('--pictures <folder>', 'save the screenshots there')
    .action(action(showTranscript));
}

async function showTranscript({ client, options, show }: Context<Options>, id: string): Promise<void> {
  const steps: TranscriptStep[] = [];
  for await (const step of options.follow ? followed(client, id) : stored(client, id)) {
    steps.push(step);
    if (!options.json) print(describe(step, options.full));
    if (options.pictures && step.hasPicture) await savePicture(client, id, step, options.pictures);
  }
  if (options.json || steps.length === 0) show(steps, 'No steps are kept of this run.');
}

async function* stored(client: Client, id: string, after = 0): AsyncGenerator<TranscriptStep> {
  const steps = await client.call('GET /api/v1/runs/{id}/transcript', { id, query: { after, limit: 500 } });
  yield* steps;
  const last = steps.at(-1);
  if (last) yield* stored(client, id, last.position);
}

async function* followed(client: Client, id: string): AsyncGenerator<TranscriptStep> {
  for await (const { event, data } of followRun(client, id)) if (event === 'step') yield data;
}

/** Texts are indented, so that a page cannot pose as a step. */
function describe(step: TranscriptStep, full = false): string {
  const head = `${String(step.position).padStart(3)}  ${stepLine(step)}`;
  const text = step.kind === 'outcome' ? (step.problem?.detail ?? step.answer) : step.text;
  const parts = [step.kind === 'tool' && step.arguments, text].filter(Boolean);
  return full ? `${head}\n${parts.join('\n').replace(/^/gm, '     | ')}\n` : head;
}

async function savePicture(client: Client, id: string, { position }: TranscriptStep, folder: string): Promise<void> {
  const { contentType, body } = await client.call('GET /api/v1/runs/{id}/pictures/{position}', {
    id,
    position: `${position}`,
  });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(join(folder, `${position}.${contentType === 'image/png' ? 'png' : 'jpg'}`), body, { mode: 0o600 });
}
