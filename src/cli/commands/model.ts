import { type Command, Option } from 'commander';
import type { ModelProvider, ProviderInput } from '../../contract/api/definitions.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context, removing, showing } from '../action.ts';
import { readInput } from '../files.ts';
import { shellWord, table } from '../output.ts';
import { askSecret, hasTerminal, withConfirm } from '../prompts.ts';

type AddOptions = Pick<ProviderInput, 'url' | 'model'> &
  Partial<Pick<ProviderInput, 'kind'>> & { keyStdin?: boolean; key: boolean };

export function addModelCommands(program: Command): void {
  const model = program.command('model').description('connect the models that built-in agents use');
  model
    .command('add <name>')
    .description('add a model provider, or replace it together with its key')
    .requiredOption('--model <model>', 'the model for agents that name only this provider')
    .addOption(
      new Option(
        '--kind <kind>',
        'openai is any compatible endpoint, and the default unless the name is anthropic',
      ).choices(['anthropic', 'openai']),
    )
    .option('--url <url>', 'the base of its API, such as http://localhost:11434/v1')
    .option('--key-stdin', 'read the API key from standard input')
    .option('--no-key', 'the endpoint needs no key')
    .action(action(add));
  model.command('ls').description('list model providers').action(showing('GET /api/v1/model-providers', describe));
  model.command('check <name>').description('ask the model for one short reply').action(action(check));
  withConfirm(model.command('rm <name>'))
    .description('delete a model provider')
    .action(
      removing(
        'DELETE /api/v1/model-providers/{name}',
        (id) => `Delete ${id} with its key? Agents that name it stop working.`,
      ),
    );
}

async function add({ client, options, show }: Context<AddOptions>, name: string): Promise<void> {
  const { url, model, kind = kindOf(name, url) } = options;
  const body = { kind, url, model, apiKey: options.key ? await readKey(options) : undefined };
  const provider = await client.call('PUT /api/v1/model-providers/{name}', { name, body });
  show(provider, `${describe([provider])}\n\nTry it with \`keyporter model check ${shellWord(provider.name)}\`.`);
}

/** Without a URL the key goes to the vendor, so which vendor is never guessed. */
function kindOf(name: string, url: string | undefined): ProviderInput['kind'] {
  if (name.toLowerCase() === 'anthropic') return 'anthropic';
  if (url || name.toLowerCase() === 'openai') return 'openai';
  throw new KeyporterError('invalid_request', 'Say where the provider is, with --kind or --url.');
}

/** A key is never taken from the command line. */
async function readKey({ keyStdin }: AddOptions): Promise<string> {
  if (hasTerminal()) return askSecret('API key');
  if (keyStdin) return (await readInput('-')).toString();
  throw new KeyporterError(
    'invalid_request',
    'There is no terminal to ask in. Pipe the key to --key-stdin, or pass --no-key.',
  );
}

async function check({ client, show }: Context, name: string): Promise<void> {
  await client.call('POST /api/v1/model-providers/{name}/check', { name });
  show({ answered: name }, `${name} answers.`);
}

function describe(providers: ModelProvider[]): string {
  const rows = providers.map(({ name, kind, model, url, hasKey }) => ({ name, kind, model, url, key: hasKey }));
  return table(rows, 'No model providers. Add one with `keyporter model add NAME --model MODEL`.');
}
