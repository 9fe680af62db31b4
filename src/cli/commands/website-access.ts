import { Argument, type Command } from 'commander';
import type { WebsiteMode } from '../../contract/api/conversations.ts';
import { action, type Context } from '../action.ts';
import { columns } from '../output.ts';

export function addModeCommand(agent: Command): void {
  agent
    .command('website-access <agent>')
    .addArgument(new Argument('[mode]').choices(['off', 'ask', 'automatic']))
    .description('show or set whether conversations with an agent may add sites')
    .action(action(showOrSetMode));
}

export function addSwitchCommand(workspace: Command): void {
  workspace
    .command('website-access <id>')
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .description("turn websites from conversations on or off, by a workspace's or an agent's id")
    .action(action(setSwitch));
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

async function setSwitch({ client, show }: Context, id: string, state: string): Promise<void> {
  const body = { on: state === 'on' };
  await client.call('PUT /api/v1/website-switches/{id}', { id, body });
  show({ id, ...body }, `Websites from conversations are ${state} for ${id}.`);
}
