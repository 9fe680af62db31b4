import type { Client } from '../../client/client.ts';
import type { Site } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { addSite, type NewSiteOptions, settingsOf, termsOf } from './site-settings.ts';

/** The gateway's own rules for addresses, which the command line may not import. */
export interface AddressRules {
  parseUrl(text: string): URL;
  covers(domains: string[], url: URL): boolean;
}

/** The site that a capture is for. */
export interface CaptureTarget {
  site: Site;
  startUrl: string;
  /** Hands the site to others. That waits for the new session, as the old one may be another account's. */
  finish(): Promise<Site>;
  /** Takes back what was changed for the capture. */
  undo(): Promise<unknown>;
}

/** Finds the site that `typed` names or lies in, or else adds it, so that bad settings fail before anyone signs in. */
export async function prepareTarget(
  client: Client,
  typed: string,
  options: NewSiteOptions,
  rules: AddressRules,
): Promise<CaptureTarget> {
  const sites = await client.call('GET /api/v1/sites');
  const named = sites.find((site) => site.id === typed || hasName(site, typed));
  if (named) return reconnecting(client, named, options);
  if (!/[.:/]/.test(typed)) {
    throw new KeyporterError(
      'not_found',
      `There is no site "${typed}". See \`keyporter site ls\`, or give a whole URL.`,
    );
  }
  const url = rules.parseUrl(typed);
  // Another name means another account on the same website.
  const covering = sites.filter(
    (site) => site.editable && rules.covers(site.domains, url) && hasName(site, options.name ?? site.name),
  );
  if (covering.length > 1) {
    const names = covering.map(({ name }) => name).join(', ');
    throw new KeyporterError('site_ambiguous', `Several sites cover that URL (${names}). Name the one to reconnect.`);
  }
  if (covering[0]) return reconnecting(client, covering[0], options, url.href);
  const site = await addSite(client, url.href, options);
  return {
    site,
    startUrl: site.signInUrl ?? site.url,
    finish: () => client.call('GET /api/v1/sites/{id}', { id: site.id }),
    undo: () => client.call('DELETE /api/v1/sites/{id}', { id: site.id }),
  };
}

function hasName({ name }: Site, typed: string): boolean {
  return name.toLowerCase() === typed.trim().normalize().toLowerCase();
}

async function reconnecting(client: Client, old: Site, options: NewSiteOptions, url?: string): Promise<CaptureTarget> {
  if (!old.editable) {
    throw new KeyporterError('forbidden', `Only its creator or an admin may reconnect ${old.name}. Ask one of them.`);
  }
  const { id } = old;
  const agents = await Promise.all(
    (options.agents ?? []).map((name) => client.call('GET /api/v1/agents/{id}', { id: name })),
  );
  const { shared, ...settings } = settingsOf(options);
  const changed = Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : (key as keyof Site)));
  const edit = (body: object): Promise<Site> => client.call('PATCH /api/v1/sites/{id}', { id, body });
  const site = changed.length > 0 ? await edit(settings) : old;
  return {
    site,
    startUrl: site.signInUrl ?? url ?? site.url,
    async finish() {
      for (const agent of agents) {
        await client.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
          id: agent.id,
          siteId: id,
          body: { ...termsOf(options), enabled: true, list: true },
        });
      }
      return shared ? edit({ shared }) : client.call('GET /api/v1/sites/{id}', { id });
    },
    undo: async () => changed.length > 0 && edit(Object.fromEntries(changed.map((key) => [key, old[key]]))),
  };
}
