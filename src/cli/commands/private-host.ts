import type { Command } from 'commander';
import type { PrivateHost } from '../../contract/api/network.ts';
import { action, type Context, showing } from '../action.ts';
import { type Asking, destroy } from '../destroy.ts';
import { table } from '../output.ts';
import { withConfirm } from '../prompts.ts';

export function addPrivateHostCommands(program: Command): void {
  const hosts = program
    .command('private-host')
    .description("let sites, models and webhooks be on your own network (for the installation's owner)");
  hosts
    .command('open <host>')
    .description('open host:port, a host with all its ports, or a range such as 10.0.0.0/8')
    .action(action(open));
  hosts.command('ls').description('list the open hosts').action(showing('GET /api/v1/private-hosts', describe));
  withConfirm(hosts.command('close <host>'))
    .description('close it again, and cut the connections to it')
    .action(action(close));
}

async function open({ client, show }: Context, host: string): Promise<void> {
  const opened = await client.call('POST /api/v1/private-hosts', { body: { host } });
  show(opened, `${opened.host} is open. Members of every workspace can now connect a site that is there.`);
}

async function close(context: Asking, host: string): Promise<void> {
  const { client, show } = context;
  await destroy(context, `Close ${host}?`, 'DELETE /api/v1/private-hosts/{host}', { host });
  const left = await client.call('GET /api/v1/private-hosts');
  const others = left.length > 0 ? ` These stay open, with all that they cover:\n\n${describe(left)}` : '';
  show({ closed: host }, `Closed ${host}.${others}`);
}

function describe(hosts: PrivateHost[]): string {
  const rows = hosts.map(({ host, openedAt }) => ({ host, opened: openedAt ?? 'by --allow-private' }));
  return table(rows, 'No private host is open. Open one with `keyporter private-host open <host:port>`.');
}
