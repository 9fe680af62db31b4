import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Site, SiteChange } from '../../contract/api/sites.ts';
import { list, wholeNumber } from '../values.ts';

export type SettingOptions = Omit<SiteChange, 'login' | 'requestsPerMinute'> & { rate?: number | 'default' };
export type NewSiteOptions = SettingOptions & { agents?: string[] };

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

export function settingsOf(options: SettingOptions): SiteChange {
  const { url, name, domains, signInUrl, signInOrigins, engine, shared, strict, rate } = options;
  const requestsPerMinute = rate === 'default' ? null : rate;
  return { url, name, domains, signInUrl, signInOrigins, engine, shared, strict, requestsPerMinute };
}

export function addSite(client: Client, url: string, options: NewSiteOptions): Promise<Site> {
  return client.call('POST /api/v1/sites', { body: { ...settingsOf(options), url, agents: options.agents } });
}
