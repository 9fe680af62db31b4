import type { Command } from 'commander';
import type { Passkey, Site } from '../../contract/api/sites.ts';
import { action, type Context, showing } from '../action.ts';
import { removing } from '../destroy.ts';
import { saveFile } from '../files.ts';
import { type Cell, columns, note, shellWord, table, withWarnings } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { list } from '../values.ts';
import { addCaptureCommand, type OpenWindow } from './site-capture.ts';
import { addImportCommands } from './site-import.ts';
import { addLoginCommands, completeLogin, describeTrial } from './site-login.ts';
import { type LoginOptions, namesLogin, readLogin, withLogin } from './site-login-input.ts';
import { addSiteMailCommands } from './site-mail.ts';
import {
  addSite,
  type NewSiteOptions,
  type SettingOptions,
  settingsOf,
  withGrants,
  withSettings,
} from './site-settings.ts';

/** @param openWindow Starts the visible browser of `site capture`. */
export function addSiteCommands(program: Command, openWindow: OpenWindow): void {
  const site = program.command('site').description('allow websites, and connect their logins and sessions');
  withLogin(withGrants(withSettings(site.command('add <url>'))))
    .description('allow a website, and try its login if one is given')
    .action(action(add));
  addLoginCommands(site);
  addCaptureCommand(site, openWindow);
  addImportCommands(site);
  addSiteMailCommands(site);
  withSettings(site.command('edit <site>'))
    .description("change a site's settings")
    .option('--no-shared', 'make it private again')
    .option('--no-strict', "let its pages' assets and API calls reach public hosts")
    .option('--url <url>', "the site's address")
    .option('--add-sign-in-origin <origin>', 'approve one more sign-in origin, and keep the others (repeatable)', list)
    .action(action(edit));
  withConfirm(site.command('rm <site>'))
    .description('delete a site with its login, session and grants')
    .action(removing('DELETE /api/v1/sites/{id}', (id) => `Delete ${id} with its login, session and grants?`));
  site.command('ls').description('list sites').action(showing('GET /api/v1/sites', describeAll));
  site
    .command('show <site>')
    .description('show a site, and what it needs')
    .option('--screenshot <file>', 'save the masked picture of the last failed sign-in')
    .action(action(showSite));
}

async function add({ client, options, show }: Context<NewSiteOptions & LoginOptions>, url: string): Promise<void> {
  const site = await addSite(client, url, options, namesLogin(options) ? await readLogin(options) : undefined);
  const added = `Added ${site.name} (${site.id}) for ${site.domains.join(', ')}.`;
  if (!namesLogin(options) || options.untried) {
    const name = shellWord(site.name);
    const next = site.hasLogin
      ? 'The next use signs in with its login.'
      : `Connect it with \`keyporter site set-login ${name}\`, \`keyporter site capture ${name}\` or ` +
        `\`keyporter site import ${name} FILE\`.`;
    return show(site, withWarnings(`${added}\n${next}`, site.warnings));
  }
  const { site: checked, ...trial } = await client.call('POST /api/v1/sites/{id}/check', { id: site.id });
  const report = await completeLogin(client, { ...checked, ...trial });
  show(report, withWarnings(`${added}\n${describeTrial(report, options)}`, site.warnings));
}

async function edit(
  { client, options, show }: Context<SettingOptions & { addSignInOrigin?: string[] }>,
  id: string,
): Promise<void> {
  const body = settingsOf(options);
  if (options.addSignInOrigin) {
    const others = body.signInOrigins ?? (await client.call('GET /api/v1/sites/{id}', { id })).signInOrigins;
    body.signInOrigins = [...others, ...options.addSignInOrigin];
  }
  const site = await client.call('PATCH /api/v1/sites/{id}', { id, body });
  show(site, describe(site));
}

async function showSite({ client, options, show }: Context<{ screenshot?: string }>, id: string): Promise<void> {
  const site = await client.call('GET /api/v1/sites/{id}', { id });
  if (options.screenshot !== undefined) {
    const picture = await client.call('GET /api/v1/sites/{id}/screenshot', { id });
    await saveFile(options.screenshot, picture.body);
    note(`Saved the picture of the last failed sign-in as ${options.screenshot}.`);
  }
  show(site, describe(site));
}

function describeAll(sites: Site[]): string {
  return table(sites.map(summary), 'No sites yet. Add one with `keyporter site add URL`.');
}

function summary(site: Site): Record<string, Cell> {
  const { id, name, url, username, engine, shared, status, hasLogin: login, hasSession: session } = site;
  return { id, name, url, engine, visibility: shared ? 'shared' : 'private', status, login, session, username };
}

function describePasskey({ account, origin, workedAt, refused }: Passkey): string {
  const state = refused ? 'refused by the site' : workedAt ? `last signed in ${workedAt}` : 'has not signed in yet';
  return `for ${account} on ${origin}, ${state}`;
}

function describe(site: Site): string {
  const facts = columns(
    Object.entries({
      ...summary(site),
      provider: site.provider,
      totp: site.hasTotp,
      passkey: site.passkey && describePasskey(site.passkey),
      fields: site.fields?.join(', '),
      domains: site.domains.join(', '),
      'sign-in url': site.signInUrl,
      'sign-in origins': site.signInOrigins.join(', '),
      strict: site.strict,
      rate: site.requestsPerMinute === null ? 'default' : `${site.requestsPerMinute} a minute`,
      agents: site.agents.map(({ name }) => name).join(', '),
      checked: site.checkedAt,
      used: site.usedAt,
      ...(site.problem && { problem: `${site.problem.code}: ${site.problem.detail}` }),
      ...(site.problem?.retryAt && { retry: `by itself, from ${site.problem.retryAt}` }),
      ...(site.hasScreenshot && { screenshot: 'of the failed sign-in: save it with --screenshot FILE' }),
    }),
  );
  return withWarnings(facts, site.warnings);
}
