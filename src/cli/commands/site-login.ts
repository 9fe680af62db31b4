import { type Command, Option } from 'commander';
import { action, type Context } from '../action.ts';
import { type LoginOptions, readLogin } from '../login-input.ts';
import { shellWord } from '../output.ts';
import { confirm } from '../prompts.ts';

export function addLoginCommands(site: Command): void {
  const provider = new Option('--provider <provider>', "the password is this provider's, for its sign-in pages only");
  site
    .command('set-login <site>')
    .description('store a username and password')
    .option('--username <username>', 'the username or e-mail address')
    .addOption(provider.choices(['google', 'microsoft']))
    .option('--password-stdin', 'read the password from standard input instead of a hidden prompt')
    .option('--totp', 'ask for a TOTP seed too')
    .option('--totp-stdin', 'read a TOTP seed from the second line of standard input')
    .action(action(setLogin));
  site
    .command('check <site>')
    .description('try the session now, and sign in if it has ended')
    .option('--confirm-password', 'try a rejected password once more')
    .action(action(check));
  site.command('reset <site>').description('drop the session, so the next use signs in anew').action(action(reset));
  site
    .command('revoke <site>')
    .description('delete the login and the session, and refuse every agent')
    .option('-y, --yes', 'do not ask first')
    .action(action(revoke));
}

async function setLogin({ client, options, show }: Context<LoginOptions>, nameOrId: string): Promise<void> {
  // A mistyped name should fail before the password is asked for.
  const { id } = await client.call('GET /api/v1/sites/{id}', { id: nameOrId });
  const site = await client.call('PUT /api/v1/sites/{id}/login', { id, body: await readLogin(options) });
  show(site, `Stored the login for ${site.name}. Try it with \`keyporter site check ${shellWord(site.name)}\`.`);
}

async function check({ client, options, show }: Context<{ confirmPassword?: boolean }>, id: string): Promise<void> {
  const query = { confirmPassword: options.confirmPassword ? 'true' : undefined };
  const report = await client.call('POST /api/v1/sites/{id}/check', { id, query });
  const { site, signedIn, detail } = report;
  const code = !signedIn && site.problem ? ` (${site.problem.code})` : '';
  show(report, `${site.name}: ${signedIn ? 'signed in' : 'not signed in'}${code}. ${detail}`);
  if (!signedIn) process.exitCode = 1;
}

async function reset({ client, show }: Context, id: string): Promise<void> {
  const site = await client.call('POST /api/v1/sites/{id}/reset', { id });
  const next = site.hasLogin ? 'The next use signs in anew.' : 'It has no login, so store one or import a session.';
  show(site, `Dropped the session of ${site.name}. ${next}`);
}

async function revoke({ client, options, show }: Context<{ yes?: boolean }>, id: string): Promise<void> {
  await confirm(`Delete the login and the session of ${id}?`, options);
  const site = await client.call('POST /api/v1/sites/{id}/revoke', { id });
  show(site, `Revoked ${site.name}. Agents are refused until you store a login or import a session.`);
}
