import { Argument, type Command } from 'commander';
import type { Workspace } from '../../contract/api/members.ts';
import { action, type Context, showing } from '../action.ts';
import { removing } from '../destroy.ts';
import { table } from '../output.ts';
import { withConfirm } from '../prompts.ts';

export function addWorkspaceCommands(program: Command): void {
  const workspace = program.command('workspace').description("keep teams apart (for the installation's owner)");
  workspace.command('add <name>').description('make a workspace, with you as its admin').action(action(add));
  workspace.command('ls').description('list workspaces').action(showing('GET /api/v1/workspaces', describe));
  workspace.command('rename <workspace> <name>').description('rename a workspace').action(action(rename));
  withConfirm(workspace.command('rm <workspace>'))
    .description('delete a workspace with all its sites, secrets and records')
    .action(
      removing('DELETE /api/v1/workspaces/{id}', (id) => `Delete ${id}, with all its sites, secrets and records?`),
    );
  workspace
    .command('website-access <id>')
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .description("turn websites from conversations on or off, by a workspace's or an agent's id")
    .action(action(setSwitch));
}

async function add({ client, show }: Context, name: string): Promise<void> {
  const workspace = await client.call('POST /api/v1/workspaces', { body: { name } });
  show(
    workspace,
    `${describe([workspace])}\n\nSwitch to it in the console, to invite people or make an API key for it.`,
  );
}

async function rename({ client, show }: Context, id: string, name: string): Promise<void> {
  const workspace = await client.call('PATCH /api/v1/workspaces/{id}', { id, body: { name } });
  show(workspace, describe([workspace]));
}

function describe(workspaces: Workspace[]): string {
  const rows = workspaces.map(({ id, name, members }) => ({ id, name, members }));
  return table(rows, 'No workspaces.');
}

async function setSwitch({ client, show }: Context, id: string, state: string): Promise<void> {
  const body = { on: state === 'on' };
  await client.call('PUT /api/v1/website-switches/{id}', { id, body });
  show({ id, ...body }, `Websites from conversations are ${state} for ${id}.`);
}
