import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import type { GrantInput } from '../../contract/api/agents.ts';
import type { LoginInput, NewSite, Site, SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { list, wholeNumber } from '../values.ts';
import { accessOption } from './grant.ts';

export type SettingOptions = Omit<SiteChange, 'login' | 'requestsPerMinute'> & { rate?: number | 'default' };
export type NewSiteOptions = SettingOptions & Pick<NewSite, 'agents' | 'access' | 'showCredentials'>;

/** Gives a command the options for a site's settings. */
export function withSettings(command: Command): Command {
  const rate = (text: string): SettingOptions['rate'] => (text === 'default' ? text : wholeNumber(text));
  return command
    .option('--name <name>', 'what people and agents call it')
    .option('--domains <domains>', 'approved domains, separated by commas', list)
    .option('--sign-in-url <url>', 'the sign-in page, if it cannot be found from the site')
    .option('--sign-in-origins <origins>', 'other origins that may get the password, separated by commas', list)
    .addOption(new Option('--engine <engine>', 'how pages are read').choices(['auto', 'basic', 'advanced']))
    .option('--shared', 'list it for every member, and give its login to every run of a granted agent')
    .option('--strict', "keep its pages' assets and API calls inside the approved domains")
    .option('--rate <number>', 'the most requests a minute, or "default"', rate);
}

/** Gives a command the options that grant its site to agents. */
export function withGrants(command: Command): Command {
  return command
    .option('--agents <agents>', 'agents that get a grant, separated by commas', list)
    .addOption(accessOption())
    .option('--show-credentials', 'let those agents see the API keys and other credentials that pages show')
    .hook('preAction', (given) => {
      const { agents, access, showCredentials } = given.opts<NewSiteOptions>();
      if (agents?.length || !(access || showCredentials)) return;
      throw new KeyporterError('invalid_request', 'Those are the terms of a grant. Say whose, with --agents.');
    });
}

export function termsOf({ access, showCredentials }: NewSiteOptions): GrantInput {
  return { access, showCredentials };
}

export function settingsOf(options: SettingOptions): SiteChange {
  const { url, name, domains, signInUrl, signInOrigins, engine, shared, strict, rate } = options;
  const requestsPerMinute = rate === 'default' ? null : rate;
  return { url, name, domains, signInUrl, signInOrigins, engine, shared, strict, requestsPerMinute };
}

export function addSite(client: Client, url: string, options: NewSiteOptions, login?: LoginInput): Promise<Site> {
  const body = { ...settingsOf(options), ...termsOf(options), url, agents: options.agents, login };
  return client.call('POST /api/v1/sites', { body });
}
