import type { Command } from 'commander';
import type { Token } from '../../contract/api/account.ts';
import { action, type Context, showing } from '../action.ts';
import { type Asking, destroy } from '../destroy.ts';
import { table } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { expiry } from '../values.ts';

export function addApiKeyCommands(program: Command): void {
  const key = program.command('api-key').description('make and end the tokens that act as you');
  key
    .command('add <name>')
    .description('make an API key, for KEYPORTER_TOKEN or the HTTP API')
    .option('--expires <when>', 'a duration (12h, 30d), a date or "never" (default: 90d)', expiry)
    .action(action(add));
  key
    .command('ls')
    .description('list your API keys, agent tokens, OAuth clients and browsers')
    .action(showing('GET /api/v1/tokens', describeAll));
  withConfirm(key.command('rm <id>')).description('end any of those').action(action(remove));
}

async function add({ client, options, show }: Context<{ expires?: string }>, name: string): Promise<void> {
  const expiresAt = options.expires === 'never' ? null : options.expires;
  const key = await client.call('POST /api/v1/tokens', { body: { name, expiresAt } });
  show(key, `This key (${key.id}) is shown once, and expires ${key.expiresAt ?? 'never'}:\n${key.token}`);
}

function describeAll(tokens: Token[]): string {
  const rows = tokens.map(({ id, kind, name, agent, usedAt, expiresAt }) => ({
    id,
    kind,
    name,
    agent: agent?.name,
    used: usedAt,
    expires: expiresAt ?? 'never',
  }));
  return table(rows, 'No tokens.');
}

async function remove(context: Asking, id: string): Promise<void> {
  await destroy(context, `End ${id}?`, 'DELETE /api/v1/tokens/{id}', { id });
  context.show({ removed: id }, `${id} no longer works.`);
}
