import { Argument, type Command, Option } from 'commander';
import type { Role } from '../../contract/api/account.ts';
import type { IssuedLink } from '../../contract/api/members.ts';
import { action, type Context } from '../action.ts';
import { type Asking, destroy } from '../destroy.ts';
import { table } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { addApiKeyCommands } from './api-key.ts';
import { addWorkspaceCommands } from './workspace.ts';

const ROLES = ['member', 'admin'];

/** Declares `member`, `api-key` and `workspace`. */
export function addMemberCommands(program: Command): void {
  const member = program.command('member').description('invite people, and make links that sign in');
  member.command('ls').description('list members and open invitations').action(action(listMembers));
  member
    .command('invite [name]')
    .description('make a link that lets one person join')
    .addOption(new Option('--role <role>', 'what they will be').choices(ROLES).default('member'))
    .action(action(invite));
  withConfirm(member.command('rm <member>'))
    .description('remove a member with their tokens, private sites and logins, or withdraw an invitation by its id')
    .action(action(remove));
  member
    .command('role <member>')
    .addArgument(new Argument('<role>').choices(ROLES))
    .description("change a member's role")
    .action(action(setRole));
  member
    .command('link [member]')
    .description("make a one-time link that signs you in to the console, or resets someone else's password")
    .option('--reset', "reset the owner's own password")
    .action(action(link));
  addApiKeyCommands(program);
  addWorkspaceCommands(program);
}

async function listMembers({ client, show }: Context): Promise<void> {
  const [me, members] = await Promise.all([client.call('GET /api/v1/me'), client.call('GET /api/v1/members')]);
  const invitations = me.member.role === 'admin' ? await client.call('GET /api/v1/invitations') : [];
  const rows = [
    ...members.map(({ id, name, email, role, owner }) => ({ id, name, email, role: owner ? 'owner' : role })),
    ...invitations.map(({ id, name, role }) => ({ id, name, email: null, role: `${role} (invited)` })),
  ];
  show({ members, invitations }, table(rows, 'No members.'));
}

async function invite({ client, options, show }: Context<{ role: Role }>, name?: string): Promise<void> {
  const invitation = await client.call('POST /api/v1/invitations', { body: { name, role: options.role } });
  show(invitation, describeLink(`Whoever opens this link joins as ${options.role}.`, invitation));
}

async function remove(context: Asking, id: string): Promise<void> {
  const { client, show } = context;
  if (/^link_[\da-f]{16}$/.test(id)) {
    await client.call('DELETE /api/v1/invitations/{id}', { id });
    return show({ removed: id }, 'The invitation is withdrawn.');
  }
  await destroy(context, `Remove ${id}?`, 'DELETE /api/v1/members/{id}', { id });
  show({ removed: id }, `Removed ${id}.`);
}

async function setRole({ client, show }: Context, id: string, role: Role): Promise<void> {
  const member = await client.call('PATCH /api/v1/members/{id}', { id, body: { role } });
  show(member, `${member.name} is now ${role === 'admin' ? 'an admin' : 'a member'}.`);
}

async function link({ client, options, show }: Context<{ reset?: boolean }>, given?: string): Promise<void> {
  const id = given ?? (await client.call('GET /api/v1/me')).member.id;
  const issued = await client.call('POST /api/v1/members/{id}/links', { id, body: { reset: options.reset } });
  show(issued, describeLink(`Whoever opens this link is signed in as ${given ?? 'you'}.`, issued));
}

function describeLink(purpose: string, { url, expiresAt }: IssuedLink): string {
  return `${purpose} It works once, until ${expiresAt}:\n${url}`;
}
