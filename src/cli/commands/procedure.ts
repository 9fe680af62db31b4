import type { Command } from 'commander';
import type { Procedure } from '../../contract/api/procedures.ts';
import { action, type Context } from '../action.ts';
import { removing } from '../destroy.ts';
import { readInput } from '../files.ts';
import { columns, shellWord, table, withWarnings } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { type CallerOptions, callTool, showResult, withCaller } from '../tool-call.ts';
import { namedValue } from '../values.ts';

type OnSite = Context<{ site?: string }>;

export function addProcedureCommands(program: Command): void {
  const procedure = program.command('procedure').description('keep tasks that are repeated without a model');
  const onSite = (name: string, description: string): Command =>
    procedure.command(name).description(description).option('--site <site>', "only this site's");
  onSite('ls', 'list procedures').action(action(list));
  onSite('show <procedure>', 'show a procedure with its steps').action(action(showOne));
  withCaller(onSite('run <procedure> [name=value...]', "run a procedure under an agent's grant"))
    .option('--changes', 'only what differs on its last page from the last time')
    .action(action(run));
  onSite('export <procedure>', 'print a procedure as YAML').action(action(print));
  procedure
    .command('apply <file>')
    .description('add or replace a procedure, from a YAML file or - for standard input')
    .action(action(apply));
  withConfirm(procedure.command('rm <procedure>'))
    .description('delete a procedure')
    .action(removing('DELETE /api/v1/procedures/{id}', (id) => `Delete ${id}?`));
}

async function list({ client, options: { site }, show }: OnSite): Promise<void> {
  const all = await client.call('GET /api/v1/procedures', { query: { site } });
  const rows = all.map(({ id, name, site, parameters, writes, grantedTo }) => ({
    ...{ id, name, site: site.name, parameters: parameters.join(','), writes: writes.length > 0 },
    granted: namesOf(grantedTo),
  }));
  const none = 'No procedures. An agent saves one with save_procedure, or you record one in the console.';
  show(all, withWarnings(table(rows, none), all.flatMap(warningsOf)));
}

async function showOne({ client, options: { site }, showContent }: OnSite, id: string): Promise<void> {
  const procedure = await client.call('GET /api/v1/procedures/{id}', { id, query: { site } });
  const facts = columns([
    ['Id', procedure.id],
    ['Version', procedure.version],
    ['Saved by', procedure.savedBy?.name ?? 'a person'],
    ['Sends', procedure.writes.join(', ')],
    ['Granted to', namesOf(procedure.grantedTo)],
  ]);
  showContent(procedure, withWarnings(`${facts}\n\n${procedure.yaml.trimEnd()}`, warningsOf(procedure)));
}

async function run(
  context: Context<CallerOptions & { site?: string; changes?: boolean }>,
  name: string,
  pairs: string[],
): Promise<void> {
  const { site, changes } = context.options;
  const values = pairs.reduce((earlier, pair) => namedValue(pair, earlier), {});
  await showResult(context, await callTool(context, 'run_procedure', { name, arguments: values, site, changes }));
}

async function print({ client, options: { site }, showContent }: OnSite, id: string): Promise<void> {
  const { document, yaml } = await client.call('GET /api/v1/procedures/{id}', { id, query: { site } });
  showContent(document, yaml.trimEnd());
}

async function apply({ client, show }: Context, file: string): Promise<void> {
  const procedure = await client.call('POST /api/v1/procedure-files', { body: await readInput(file) });
  const { name, site, version } = procedure;
  show(procedure, withWarnings(`${name} on ${site.name} is at version ${version}.`, warningsOf(procedure)));
}

function namesOf(agents: Procedure['grantedTo']): string {
  return agents.map(({ name }) => name).join(', ');
}

function warningsOf({ name, site, waitingAgents }: Procedure): string[] {
  return waitingAgents.map(
    (agent) =>
      `${name} has changed since it was granted to ${agent.name}. Read it, and name it again with ` +
      `\`keyporter grant add ${shellWord(agent.name)} ${shellWord(site.name)} --procedures\` and all that are to stay.`,
  );
}
