import { Argument, type Command } from 'commander';
import type { Agent } from '../../contract/api/agents.ts';
import type { WebsiteMode } from '../../contract/api/conversations.ts';
import { action, type Context, showing } from '../action.ts';
import { type Asking, destroy, removing } from '../destroy.ts';
import { clientSettings } from '../mcp/client-settings.ts';
import { columns, shellWord, table } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { expiry } from '../values.ts';
import { addDefinitionCommands } from './agent-apply.ts';

interface TokenOptions {
  name?: string;
  rotate?: boolean;
  expires?: string;
  yes?: boolean;
}

export function addAgentCommands(program: Command): void {
  const agent = program.command('agent').description('add agents and manage their tokens');
  agent.command('add <name>').description('add an agent, and show how to connect it').action(action(add));
  agent.command('ls').description('list agents').action(showing('GET /api/v1/agents', describeAll));
  withConfirm(agent.command('rm <agent>'))
    .description('delete an agent with all that depends on it')
    .action(removing('DELETE /api/v1/agents/{id}', (id) => `Delete ${id}?`));
  withConfirm(agent.command('reset <agent>'))
    .description("drop an agent's browser state, and reset its sites that hold a login")
    .action(action(reset));
  withConfirm(agent.command('token <agent>'))
    .description('make another token for an agent')
    .option('--name <name>', 'what the token is for')
    .option('--rotate', "end the agent's other tokens")
    .option('--expires <when>', 'a duration (12h, 30d), a date or "never"', expiry)
    .action(action(issueToken));
  addDefinitionCommands(agent);
  agent
    .command('website-access <agent>')
    .addArgument(new Argument('[mode]').choices(['off', 'ask', 'automatic']))
    .description('show or set whether conversations with an agent may add sites')
    .action(action(showOrSetMode));
}

async function add({ client, show }: Context, name: string): Promise<void> {
  const agent = await client.call('POST /api/v1/agents', { body: { name } });
  const paragraphs = [
    `Added the agent ${agent.name} (${agent.id}). ${describeToken(agent.token)}`,
    clientSettings(agent.name, client.url, process.env),
    `Give it a site with \`keyporter grant add ${shellWord(agent.name)} SITE\`.`,
  ];
  show(agent, paragraphs.join('\n\n'));
}

function describeAll(agents: Agent[]): string {
  const rows = agents.map(({ id, name, createdAt }) => ({ id, name, created: createdAt }));
  return table(rows, 'No agents yet. Add one with `keyporter agent add NAME`.');
}

async function reset(context: Asking, id: string): Promise<void> {
  const report = await destroy(context, `Reset ${id}?`, 'POST /api/v1/agents/{id}/reset', { id });
  const sites = report.sites.map(({ name }) => name).join(', ');
  context.show(report, `Reset ${id}.${sites && ` These sign in anew: ${sites}.`}`);
}

async function issueToken(context: Context<TokenOptions>, id: string): Promise<void> {
  const { client, options, show } = context;
  const { name, rotate, expires } = options;
  const body = { name, rotate, expiresAt: expires === 'never' ? undefined : expires };
  const issued = await (rotate
    ? destroy(context, `End the other tokens of ${id}?`, 'POST /api/v1/agents/{id}/tokens', { id, body })
    : client.call('POST /api/v1/agents/{id}/tokens', { id, body }));
  show(issued, `Made a token for ${id}${rotate ? ' and ended its others' : ''}. ${describeToken(issued.token)}`);
}

function describeToken(token: string): string {
  return `The token is shown only this once:\n\n  ${token}`;
}

async function showOrSetMode({ client, show }: Context, id: string, mode?: string): Promise<void> {
  const access = await (mode
    ? client.call('PUT /api/v1/agents/{id}/website-access', { id, body: { mode: mode as WebsiteMode } })
    : client.call('GET /api/v1/agents/{id}/website-access', { id }));
  const facts = columns([
    ['Mode', access.available ? access.mode : 'off, until the owner runs `keyporter workspace website-access ID on`'],
    ['Added in your conversations', access.sites.map(({ name }) => name).join(', ')],
  ]);
  show(access, facts);
}
