import type { Command } from 'commander';
import type { Workspace } from '../../contract/api/members.ts';
import { action, type Context } from '../action.ts';
import { table } from '../output.ts';
import { confirm, withConfirm } from '../prompts.ts';
import { addSwitchCommand } from './website-access.ts';

export function addWorkspaceCommands(program: Command): void {
  const workspace = program.command('workspace').description("keep teams apart (for the installation's owner)");
  workspace.command('add <name>').description('make a workspace, with you as its admin').action(action(add));
  workspace.command('ls').description('list workspaces').action(action(listWorkspaces));
  workspace.command('rename <workspace> <name>').description('rename a workspace').action(action(rename));
  withConfirm(workspace.command('rm <workspace>'))
    .description('delete a workspace with all its sites, secrets and records')
    .action(action(remove));
  addSwitchCommand(workspace);
}

async function add({ client, show }: Context, name: string): Promise<void> {
  const workspace = await client.call('POST /api/v1/workspaces', { body: { name } });
  show(
    workspace,
    `${describe([workspace])}\n\nSwitch to it in the console, to invite people or make an API key for it.`,
  );
}

async function listWorkspaces({ client, show }: Context): Promise<void> {
  const workspaces = await client.call('GET /api/v1/workspaces');
  show(workspaces, describe(workspaces));
}

async function rename({ client, show }: Context, id: string, name: string): Promise<void> {
  const workspace = await client.call('PATCH /api/v1/workspaces/{id}', { id, body: { name } });
  show(workspace, describe([workspace]));
}

async function remove({ client, options, show }: Context<{ yes?: boolean }>, id: string): Promise<void> {
  await confirm(`Delete ${id}, with all its sites, secrets and records?`, options);
  await client.call('DELETE /api/v1/workspaces/{id}', { id });
  show({ removed: id }, `Deleted ${id}.`);
}

function describe(workspaces: Workspace[]): string {
  const rows = workspaces.map(({ id, name, members }) => ({ id, name, members }));
  return table(rows, 'No workspaces.');
}
