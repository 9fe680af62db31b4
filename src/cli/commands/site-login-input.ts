import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LoginInput, NeededField, Site } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { LoginFields } from '../../contract/login-fields.ts';
import { readInput } from '../files.ts';
import { oneLine } from '../output.ts';
import { askOne, askSecret, askText, confirm, hasTerminal } from '../prompts.ts';

export interface LoginOptions extends Pick<LoginInput, 'username' | 'provider'> {
  passwordStdin?: boolean;
  keepPassword?: boolean;
  totp?: boolean;
  totpStdin?: boolean;
  field?: LoginFields;
  secretField?: string[];
  removeField?: string[];
  untried?: boolean;
}

/** Gives a command the options that make up a login. */
export function withLogin(command: Command): Command {
  const provider = new Option('--provider <provider>', "the password is this provider's, for its sign-in pages only");
  return command
    .option('--username <username>', 'the username or e-mail address')
    .addOption(provider.choices(['google', 'microsoft']))
    .option('--password-stdin', 'read the password from standard input instead of a hidden prompt')
    .option('--totp', 'ask for a TOTP seed too')
    .option('--totp-stdin', 'read a TOTP seed from the next line of standard input')
    .option('--field <label[=value]>', 'what else the form asks for; a label alone ticks a box (repeatable)', field)
    .option('--secret-field <label>', 'the same, from a hidden prompt or a line of standard input (repeatable)', labels)
    .option('--untried', 'store the login without trying it');
}

export function labels(label: string, earlier: string[] = []): string[] {
  return [...earlier, label];
}

/** The first `=` ends the label. One that belongs to the label is written `\=`. */
export function field(text: string, earlier: LoginFields = {}): LoginFields {
  const at = text.search(/(?<!\\)=/);
  const label = (at < 0 ? text : text.slice(0, at)).replaceAll('\\=', '=').trim();
  const value = at < 0 || text.slice(at + 1);
  if (label && value) return { ...earlier, [label]: value };
  throw new InvalidArgumentError('Give "Label=value", or "Label" for a box. --secret-field asks for the value.');
}

export function namesLogin(options: LoginOptions): boolean {
  return namesAccount(options) || namesFields(options) || Boolean(options.provider);
}

/**
 * A login from hidden prompts or from standard input. A password is never taken from the command line.
 *
 * @param site If the caller has stored its login, they may change a part of that.
 */
export async function readLogin(options: LoginOptions, site?: Site): Promise<LoginInput> {
  const { username, provider, secretField = [], removeField = [] } = options;
  const mayKeep = site?.fields !== undefined;
  const lacking = mayKeep && hasTerminal() && !namesLogin(options) ? site.problem?.fields : undefined;
  if (lacking) return { fields: await askFields(lacking) };
  const isPart = hasTerminal() ? namesFields(options) && !provider : namesLogin(options);
  const keepsPassword = options.keepPassword || (mayKeep && isPart && !namesAccount(options));
  const wanted = { password: !keepsPassword, totp: Boolean(options.totp || options.totpStdin), fields: secretField };
  if (!hasTerminal() && wanted.password && !options.passwordStdin && !options.totpStdin)
    throw new KeyporterError(
      'invalid_request',
      'There is no terminal to ask in. Pipe the password to --password-stdin.',
    );
  const asksName = username === undefined && wanted.password && hasTerminal();
  const name = asksName ? await askUsername(site) : username;
  const secrets = hasTerminal() ? await askSecrets(wanted, mayKeep) : await pipedSecrets(wanted);
  const fields = {
    ...Object.fromEntries(removeField.map((label) => [label, null])),
    ...options.field,
    ...secrets.fields,
  };
  return { username: name, provider, ...secrets, fields: namesFields(options) ? fields : undefined };
}

/** Asks for what a site's form wants and the login lacks. */
export async function askFields(needed: NeededField[]): Promise<LoginFields> {
  const fields: LoginFields = {};
  for (const { label, kind, options } of needed) {
    const question = `The site asks: ${oneLine(label)}`;
    if (kind === 'tick') fields[label] = await confirm(question, {}).then(() => true as const);
    else if (kind === 'secret') fields[label] = await askSecret(question);
    else fields[label] = options?.length ? await askOne(question, options) : await askText(question, true);
  }
  return fields;
}

interface Wanted {
  password: boolean;
  totp: boolean;
  fields: string[];
}

type Secrets = Pick<LoginInput, 'password' | 'totpSecret' | 'fields'>;

async function askUsername(site: Site | undefined): Promise<string | undefined> {
  const hint = site?.username ? `none keeps ${oneLine(site.username)}` : 'none if the site asks only for a password';
  return (await askText(`Username (${hint})`)) || undefined;
}

async function askSecrets(wanted: Wanted, mayKeep: boolean): Promise<Secrets> {
  const question = mayKeep ? 'Password (none keeps the stored one)' : 'Password';
  return {
    password: wanted.password ? (await askSecret(question, !mayKeep)) || undefined : undefined,
    totpSecret: wanted.totp ? await askSecret('TOTP seed or otpauth:// URI') : undefined,
    fields: await askFields(wanted.fields.map((label) => ({ label, kind: 'secret' }))),
  };
}

async function pipedSecrets(wanted: Wanted): Promise<Secrets> {
  const isNeeded = wanted.password || wanted.totp || wanted.fields.length > 0;
  return isNeeded ? splitSecrets((await readInput('-')).toString(), wanted) : {};
}

/**
 * One secret a line: the password, the seed, then the fields. Spaces may be part of one, so only the line end that
 * `echo` or an editor adds is dropped.
 */
export function splitSecrets(piped: string, wanted: Wanted): Secrets {
  const text = piped.replace(/\r?\n$/, '');
  const lines = wanted.totp || wanted.fields.length > 0 ? text.split(/\r?\n/) : [text];
  const take = (value: string | undefined, what: string): string => {
    if (value) return value;
    const order = 'Pipe in one a line: the password, the TOTP seed, then each secret field.';
    throw new KeyporterError('invalid_request', `Standard input held no ${what}. ${order}`);
  };
  const seedLines = (): string[] => lines.splice(0, wanted.fields.length > 0 ? 1 : lines.length);
  return {
    ...(wanted.password && { password: take(lines.shift(), 'password') }),
    ...(wanted.totp && { totpSecret: take(seedLines().join('\n').trim(), 'TOTP seed') }),
    ...(wanted.fields.length > 0 && {
      fields: Object.fromEntries(wanted.fields.map((label) => [label, take(lines.shift(), `value for "${label}"`)])),
    }),
  };
}

function namesAccount({ username, passwordStdin, totp, totpStdin }: LoginOptions): boolean {
  return username !== undefined || Boolean(passwordStdin || totp || totpStdin);
}

function namesFields({ field: plain, secretField, removeField }: LoginOptions): boolean {
  return Boolean(plain || secretField || removeField);
}
