import { type Command, Option } from 'commander';
import type { LoginInput, Site } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context, showing } from '../action.ts';
import { readInput } from '../files.ts';
import { shellWord } from '../output.ts';
import { askSecret, askText, confirm, hasTerminal, withConfirm } from '../prompts.ts';

interface LoginOptions extends Pick<LoginInput, 'username' | 'provider'> {
  passwordStdin?: boolean;
  totp?: boolean;
  totpStdin?: boolean;
}

type Secrets = Pick<LoginInput, 'password' | 'totpSecret'>;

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
  site
    .command('reset <site>')
    .description('drop the session, so the next use signs in anew')
    .action(showing('POST /api/v1/sites/{id}/reset', describeReset));
  withConfirm(site.command('revoke <site>'))
    .description('delete the login and the session, and refuse every agent')
    .action(action(revoke));
}

async function setLogin({ client, options, show }: Context<LoginOptions>, nameOrId: string): Promise<void> {
  // A mistyped name should fail before the password is asked for.
  const { id } = await client.call('GET /api/v1/sites/{id}', { id: nameOrId });
  const site = await client.call('PUT /api/v1/sites/{id}/login', { id, body: await readLogin(options) });
  show(site, `Stored the login for ${site.name}. Try it with \`keyporter site check ${shellWord(site.name)}\`.`);
}

/** A login from hidden prompts or from standard input. It is never taken from the command line. */
async function readLogin(options: LoginOptions): Promise<LoginInput> {
  const { username, provider, passwordStdin, totpStdin } = options;
  const withTotp = Boolean(options.totp || totpStdin);
  if (hasTerminal()) {
    return {
      provider,
      username: username ?? ((await askText('Username (none if the site asks only for a password)')) || undefined),
      password: await askSecret('Password'),
      totpSecret: withTotp ? await askSecret('TOTP seed or otpauth:// URI') : undefined,
    };
  }
  if (!passwordStdin && !totpStdin) {
    throw new KeyporterError(
      'invalid_request',
      'There is no terminal to ask in. Pipe the password to --password-stdin.',
    );
  }
  return { username, provider, ...splitSecrets((await readInput('-')).toString(), withTotp) };
}

/** Spaces may be part of a password, so only the line end that `echo` or an editor adds is dropped. */
export function splitSecrets(piped: string, withTotp: boolean): Secrets {
  const text = piped.replace(/\r?\n$/, '');
  const [password, ...rest] = withTotp ? text.split(/\r?\n/) : [text];
  if (!password) throw new KeyporterError('invalid_request', 'Standard input held no password. Pipe one in.');
  if (!withTotp) return { password };
  const totpSecret = rest.join('\n').trim();
  if (totpSecret) return { password, totpSecret };
  throw new KeyporterError(
    'invalid_request',
    'Standard input held no TOTP seed. Put it on the line after the password.',
  );
}

async function check({ client, options, show }: Context<{ confirmPassword?: boolean }>, id: string): Promise<void> {
  const query = { confirmPassword: options.confirmPassword ? 'true' : undefined };
  const report = await client.call('POST /api/v1/sites/{id}/check', { id, query });
  const { site, signedIn, detail } = report;
  const code = !signedIn && site.problem ? ` (${site.problem.code})` : '';
  show(report, `${site.name}: ${signedIn ? 'signed in' : 'not signed in'}${code}. ${detail}`);
  if (!signedIn) process.exitCode = 1;
}

function describeReset(site: Site): string {
  const next = site.hasLogin ? 'The next use signs in anew.' : 'It has no login, so store one or import a session.';
  return `Dropped the session of ${site.name}. ${next}`;
}

async function revoke({ client, options, show }: Context<{ yes?: boolean }>, id: string): Promise<void> {
  await confirm(`Delete the login and the session of ${id}?`, options);
  const site = await client.call('POST /api/v1/sites/{id}/revoke', { id });
  show(site, `Revoked ${site.name}. Agents are refused until you store a login or import a session.`);
}
