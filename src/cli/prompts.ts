import type { Command } from 'commander';
import { oneLine } from './output.ts';

const EXIT_INTERRUPTED = 130;

/** Whether a person is there to answer. */
export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export function askText(message: string, isRequired = false): Promise<string> {
  return ask((prompts) => prompts.text({ output: process.stderr, message, validate: emptiness(isRequired) }));
}

export function askSecret(message: string, isRequired = true): Promise<string> {
  return ask((prompts) => prompts.password({ output: process.stderr, message, validate: emptiness(isRequired) }));
}

export function askOne(message: string, choices: string[]): Promise<string> {
  const options = choices.map((value) => ({ value, label: oneLine(value) }));
  return ask((prompts) => prompts.select({ output: process.stderr, message, options }));
}

/** Lets the person search a list and tick any number of its entries. */
export function askMany<Value extends string | number>(message: string, labels: Map<Value, string>): Promise<Value[]> {
  const options = [...labels].map(([value, label]) => ({ value, label: oneLine(label) }));
  return ask((prompts) =>
    prompts.autocompleteMultiselect<unknown>({ output: process.stderr, message, options }),
  ) as Promise<Value[]>;
}

/** Gives a command that calls `confirm` the option to skip the question. */
export function withConfirm(command: Command): Command {
  return command.option('-y, --yes', 'do not ask first');
}

/** Ends the command unless the person agrees. A script has nobody to ask, and means what it says. */
export async function confirm(message: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes || !hasTerminal()) return;
  const question = { output: process.stderr, message: oneLine(message), initialValue: false };
  if (!(await ask((prompts) => prompts.confirm(question)))) process.exit(1);
}

function emptiness(isRequired: boolean): (value: string | undefined) => string | undefined {
  return (value) => (value || !isRequired ? undefined : 'It cannot be empty.');
}

/** Questions go to standard error, so that `--json` output stays JSON. */
async function ask<Answer>(
  question: (prompts: typeof import('@clack/prompts')) => Promise<Answer>,
): Promise<Exclude<Answer, symbol>> {
  const prompts = await import('@clack/prompts');
  const answer = await question(prompts);
  if (prompts.isCancel(answer)) process.exit(EXIT_INTERRUPTED);
  return answer as Exclude<Answer, symbol>;
}
