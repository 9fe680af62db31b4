import type { Command } from 'commander';
import { type Client, SignInRefusal } from '../../client/client.ts';
import type { LoginInput, LoginReport, Site } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { FIELD_LIMITS, labelKey } from '../../contract/login-fields.ts';
import { action, type Context } from '../action.ts';
import { type Asking, destroy } from '../destroy.ts';
import { hasTerminal, withConfirm } from '../prompts.ts';
import { askFields, type LoginOptions, labels, readLogin, withLogin } from './site-login-input.ts';

export function addLoginCommands(site: Command): void {
  withLogin(site.command('set-login <site>'))
    .description('try a login and store it, or change a part of the stored one')
    .option('--keep-password', 'ask for no password, and keep the stored one')
    .option('--remove-field <label>', 'remove a stored field (repeatable)', labels)
    .action(action(setLogin));
  site
    .command('check <site>')
    .description('try the session now, and sign in if it has ended')
    .option('--confirm-password', 'try a rejected password or passkey once more')
    .action(action(check));
  withConfirm(site.command('reset <site>'))
    .description('drop the session, so the next use signs in anew')
    .action(action(reset));
  withConfirm(site.command('rm-passkey <site>'))
    .description("delete the passkey that was added in the console's live view")
    .action(action(removePasskey));
  withConfirm(site.command('revoke <site>'))
    .description('delete the login and the session, and refuse every agent')
    .action(action(revoke));
}

async function setLogin({ client, options, show }: Context<LoginOptions>, nameOrId: string): Promise<void> {
  // A mistyped name should fail before the password is asked for.
  const site = await client.call('GET /api/v1/sites/{id}', { id: nameOrId });
  const unknown = options.removeField?.find((label) => !site.fields?.map(labelKey).includes(labelKey(label)));
  if (unknown !== undefined)
    throw new KeyporterError('not_found', `You have stored no field "${unknown}". \`site show\` lists the labels.`);
  const report = await completeLogin(
    client,
    await enter(client, site, await readLogin(options, site), options.untried),
  );
  show(report, `Stored the login for ${site.name}. ${describeTrial(report, options)}`);
}

/** A login that is refused for a field is not stored, so it is entered again with that field. */
async function enter(client: Client, site: Site, body: LoginInput, untried = false): Promise<LoginReport> {
  try {
    return await client.call('PUT /api/v1/sites/{id}/login', { id: site.id, body, query: { untried: `${untried}` } });
  } catch (error) {
    const needed = error instanceof SignInRefusal ? error.facts.fields : undefined;
    if (!needed?.length || !hasTerminal()) throw error;
    return enter(client, site, { ...body, fields: { ...body.fields, ...(await askFields(needed)) } });
  }
}

/** Asks a person at the terminal for the fields that a stored login turns out to lack, step by step. */
export async function completeLogin(client: Client, first: LoginReport): Promise<LoginReport> {
  let report = first;
  for (let step = 0; step < FIELD_LIMITS.count && report.problem?.fields?.length && hasTerminal(); step++)
    report = await enter(client, report, { fields: await askFields(report.problem.fields) });
  return report;
}

/** A login that was tried and did not sign in fails the command. */
export function describeTrial({ signedIn, detail, problem }: LoginReport, { untried }: LoginOptions): string {
  if (signedIn || untried) return detail;
  process.exitCode = 1;
  return `It is not signed in${problem ? ` (${problem.code})` : ''}. ${detail}`;
}

async function check({ client, options, show }: Context<{ confirmPassword?: boolean }>, id: string): Promise<void> {
  const query = { confirmPassword: options.confirmPassword ? 'true' : undefined };
  const report = await client.call('POST /api/v1/sites/{id}/check', { id, query });
  const { site, signedIn, detail } = report;
  const code = !signedIn && site.problem ? ` (${site.problem.code})` : '';
  show(report, `${site.name}: ${signedIn ? 'signed in' : 'not signed in'}${code}. ${detail}`);
  if (!signedIn) process.exitCode = 1;
}

async function reset(context: Asking, id: string): Promise<void> {
  const site = await destroy(context, `Drop the session of ${id}?`, 'POST /api/v1/sites/{id}/reset', { id });
  const next = site.hasLogin ? 'The next use signs in anew.' : 'It has no login, so store one or import a session.';
  context.show(site, `Dropped the session of ${site.name}. ${next}`);
}

async function removePasskey(context: Asking, id: string): Promise<void> {
  const question = `Delete the passkey of ${id}? If the account has no other way in, it is locked for good.`;
  const site = await destroy(context, question, 'DELETE /api/v1/sites/{id}/passkey', { id });
  context.show(site, `Deleted the passkey of ${site.name}. Remove it in the site's own settings too.`);
}

async function revoke(context: Asking, id: string): Promise<void> {
  const site = await destroy(context, `Revoke ${id}?`, 'POST /api/v1/sites/{id}/revoke', { id });
  context.show(site, `Revoked ${site.name}. Agents are refused until you store a login or import a session.`);
}
