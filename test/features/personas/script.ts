import type { Input } from '../../../src/client/client.ts';
import { using } from '../../support/fixtures.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { call, type Move, type Prompt, type Script, startModel } from '../../support/model.ts';
import { ended } from '../runner/support.ts';

export const PASSWORD = '{{password}}';

/** One of the persona's details, as the model is told it. */
export const detail = ({ system }: Prompt, name: string) =>
  new RegExp(`^- ${name}: (.*)$`, 'm').exec(system)?.[1] ?? '';

/** Types each text into the field of that name, then presses a button. */
export function fill(fields: Record<string, string>, button?: string) {
  const steps = Object.entries(fields).map(([ref, text]) => ({ action: 'type', ref, text }));
  return call('browser_act', { steps: button ? [...steps, { action: 'click', ref: button }] : steps });
}

/** Opens the first link of the message just read whose line matches. */
export const follow =
  (words: string): Move =>
  ({ last }) =>
    call('click_link_in_email', { link: Number(new RegExp(`^(\\d+)\\. .*${words}`, 'm').exec(last)?.[1]) });

/** Reports the goal as reached if the last result has this text. */
export const reportIf =
  (text: string): Move =>
  ({ last }) =>
    call('report_outcome', { goal: last.includes(text) ? 'reached' : 'blocked', summary: last });

let count = 0;

/** A persona on a scripted model of its own. `visit` plays a script, and gives the run and what the model read. */
export async function scriptedPersona(
  { owner }: TestGateway,
  given: Partial<Input<'POST /api/v1/personas'>['body']> = {},
) {
  const model = await using(startModel());
  const provider = await model.connect(owner);
  const body = { name: `visitor-${++count}`, goal: 'Become a member.', ...given };
  const persona = await owner.call('POST /api/v1/personas', { body });
  async function visit(target: string, script: Script, logins: string[] = []) {
    model.play(script);
    const { runs } = await owner.call('POST /api/v1/runs', {
      body: { target, personas: [persona.name], model: provider, logins },
    });
    const run = await ended(owner, runs[0] as { id: string });
    const prompt = model.prompts.at(-1) as Prompt;
    return { run, goal: run.outcome?.goal, prompt, results: prompt.results, address: detail(prompt, 'email') };
  }
  return { model, provider, persona, visit };
}
