import { type Command, Option } from 'commander';
import type { ModelProvider, ProviderInput } from '../../contract/api/definitions.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { PROVIDER_APIS, PROVIDER_KINDS } from '../../contract/model-providers.ts';
import { action, type Context, showing } from '../action.ts';
import { removing } from '../destroy.ts';
import { offerReplace } from '../failure.ts';
import { readInput } from '../files.ts';
import { shellWord, table } from '../output.ts';
import { askSecret, hasTerminal, withConfirm } from '../prompts.ts';
import { wholeNumber } from '../values.ts';

type AddOptions = Pick<ProviderInput, 'url' | 'model' | 'timeout' | 'context'> &
  Partial<Pick<ProviderInput, 'kind'>> & { keyStdin?: boolean; key: boolean; replace?: boolean };

export function addModelCommands(program: Command): void {
  const model = program.command('model').description('connect the models that built-in agents use');
  model
    .command('add <name>')
    .description('add a model provider')
    .requiredOption('--model <model>', 'the model for agents that name only this provider')
    .addOption(
      new Option('--kind <kind>', 'for a gateway in front of a provider; by default the address decides').choices(
        PROVIDER_KINDS,
      ),
    )
    .option('--url <url>', 'the base of its API, such as http://localhost:11434/v1')
    .option('--timeout <seconds>', 'how long a request may be silent', wholeNumber)
    .option('--context <tokens>', "the size of the model's context, which Ollama is set to", wholeNumber)
    .option('--key-stdin', 'read the API key from standard input')
    .option('--no-key', 'the endpoint needs no key')
    .option('--replace', 'replace the provider that has this name, together with its key')
    .action(action(add));
  model.command('ls').description('list model providers').action(showing('GET /api/v1/model-providers', describe));
  model.command('check <name>').description('have the model call a tool and read its result').action(action(check));
  model
    .command('default <name>')
    .description('make it the provider of the agents that name no model')
    .action(action(makeDefault));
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
  const { url, model, timeout, context, kind = kindOf(name, url) } = options;
  const body = { kind, url, model, timeout, context, apiKey: options.key ? await readKey(options) : null };
  const provider = options.replace
    ? await client.call('PUT /api/v1/model-providers/{name}', { name, body })
    : await client.call('POST /api/v1/model-providers', { body: { ...body, name } }).catch(offerReplace);
  show(provider, `${describe([provider])}\n\nTry it with \`keyporter model check ${shellWord(provider.name)}\`.`);
}

/** Without a URL the key goes to the vendor, so which vendor is never guessed. */
function kindOf(name: string, url: string | undefined): ProviderInput['kind'] {
  const named = PROVIDER_KINDS.find((kind) => kind === name.toLowerCase());
  if (url) return named === 'anthropic' ? named : 'openai';
  if (named) return named;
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

async function makeDefault({ client, show }: Context, name: string): Promise<void> {
  const provider = await client.call('POST /api/v1/model-providers/{name}/default', { name });
  show(provider, `Agents that name no model now use ${provider.name}.`);
}

async function check({ client, show }: Context, name: string): Promise<void> {
  const checked = await client.call('POST /api/v1/model-providers/{name}/check', { name });
  const { api, model, context, ms } = checked;
  const how = [model, PROVIDER_APIS[api], context && `a context of ${context} tokens`, `${(ms / 1000).toFixed(1)} s`];
  show(
    { answered: name, ...checked },
    `${name} answers, calls a tool and reads its result (${how.filter(Boolean).join(', ')}).`,
  );
}

function describe(providers: ModelProvider[]): string {
  const rows = providers.map(({ name, api, model, url, hasKey, isDefault }) => ({
    name,
    kind: api,
    model,
    url,
    key: hasKey,
    default: isDefault,
  }));
  return table(rows, 'No model providers. Add one with `keyporter model add NAME --model MODEL`.');
}
