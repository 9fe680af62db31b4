import type { Command } from 'commander';
import type { Persona, PersonaChange } from '../../contract/api/personas.ts';
import { action, type Context, showing } from '../action.ts';
import { type Asking, destroy, removing } from '../destroy.ts';
import { columns, shellWord, table } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { namedValue } from '../values.ts';

type DetailOptions = Record<string, string>;
type FieldOptions = Omit<PersonaChange, 'details'> & { detail?: DetailOptions };

const GOAL_SHOWN = 60;

export function addPersonaCommands(program: Command): void {
  const persona = program.command('persona').description('add made-up users, for runs to play');
  withFields(persona.command('add <name>').requiredOption('--goal <text>', 'what it comes to do'))
    .description('add a persona; the details that you leave out are made up')
    .action(action(add));
  withFields(persona.command('edit <persona>').option('--goal <text>', 'what it comes to do'))
    .description('change a persona')
    .option('--no-persistent', 'start every run fresh again')
    .option('--name <name>', 'what it is called')
    .action(action(edit));
  persona.command('ls').description('list personas').action(showing('GET /api/v1/personas', describeAll));
  persona
    .command('show <persona>')
    .description('show a persona')
    .action(showing('GET /api/v1/personas/{id}', describe));
  withConfirm(persona.command('reset <persona>'))
    .description("drop a persistent persona's passwords, address and sessions")
    .action(action(reset));
  withConfirm(persona.command('rm <persona>'))
    .description('delete a persona with all that it keeps')
    .action(removing('DELETE /api/v1/personas/{id}', (id) => `Delete ${id} with all that it keeps?`));
}

function withFields(command: Command): Command {
  return command
    .option('--profile <text>', 'who it is, and how it behaves')
    .option(
      '--detail <name=value>',
      'something it types into forms; repeat it for more, and "name=" removes one',
      namedValue,
    )
    .option('--persistent', 'keep its account, address and session between runs');
}

function changeOf({ name, profile, goal, detail, persistent }: FieldOptions): PersonaChange {
  return { name, profile, goal, details: detail, persistent };
}

async function add({ client, options, show }: Context<FieldOptions & { goal: string }>, name: string): Promise<void> {
  const body = { ...changeOf(options), name, goal: options.goal };
  const persona = await client.call('POST /api/v1/personas', { body });
  const advice = `Send it to a site with \`keyporter run --target URL --personas ${shellWord(persona.name)}\`.`;
  show(persona, `${describe(persona)}\n\n${advice}`);
}

async function edit({ client, options, show }: Context<FieldOptions>, id: string): Promise<void> {
  const persona = await client.call('PATCH /api/v1/personas/{id}', { id, body: changeOf(options) });
  show(persona, describe(persona));
}

function describeAll(personas: Persona[]): string {
  const rows = personas.map(({ id, name, persistent, goal }) => ({
    id,
    name,
    persistent,
    goal: goal.length > GOAL_SHOWN ? `${goal.slice(0, GOAL_SHOWN)}…` : goal,
  }));
  return table(rows, 'No personas yet. Add one with `keyporter persona add NAME --goal TEXT`.');
}

async function reset(context: Asking, id: string): Promise<void> {
  const question = `Reset ${id}? Nobody can sign in to its accounts again.`;
  const persona = await destroy(context, question, 'POST /api/v1/personas/{id}/reset', { id });
  context.show(persona, `The next run of ${id} starts fresh.`);
}

function describe({ id, name, profile, goal, persistent, accounts, details }: Persona): string {
  const facts = { id, name, profile, goal, persistent, accounts: accounts.join(', ') };
  return columns([...Object.entries(facts), ...Object.entries(details)]);
}
