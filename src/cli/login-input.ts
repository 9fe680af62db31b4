import type { LoginInput } from '../contract/api/sites.ts';
import { KeyporterError } from '../contract/errors.ts';
import { readInput } from './files.ts';
import { askSecret, askText, hasTerminal } from './prompts.ts';

export interface LoginOptions extends Pick<LoginInput, 'username' | 'provider'> {
  passwordStdin?: boolean;
  totp?: boolean;
  totpStdin?: boolean;
}

type Secrets = Pick<LoginInput, 'password' | 'totpSecret'>;

/** A login from hidden prompts or from standard input. It is never taken from the command line. */
export async function readLogin(options: LoginOptions): Promise<LoginInput> {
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
