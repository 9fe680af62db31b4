import type { SiteChange } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { defaultBoundary, insideBoundary, parseDomain, parseOrigin, widens } from './boundary.ts';
import { parseWebUrl } from './url.ts';

/** What a person chooses about a site, checked and in normal form. */
export interface SiteSettings {
  url: string;
  domains: string[];
  signInUrl: string | null;
  signInOrigins: string[];
  engine: 'auto' | 'basic' | 'advanced';
  strict: boolean;
  shared: boolean;
  requestsPerMinute: number | null;
}

const DEFAULTS: SiteSettings = {
  url: '',
  domains: [],
  signInUrl: null,
  signInOrigins: [],
  engine: 'auto',
  strict: false,
  shared: false,
  requestsPerMinute: null,
};

/** Applies what a person typed to a site's current settings, or to the defaults for a new one. */
export function resolveSettings(change: SiteChange, before: SiteSettings = DEFAULTS): SiteSettings {
  const url = parseWebUrl(change.url ?? before.url);
  const current = before.url && movesSite(before, { url: url.href }) ? withoutOldOrigin(before, url) : before;
  const kept = insideBoundary(before.domains, url) ? current.domains : [];
  const chosen = change.domains?.map(parseDomain) ?? kept;
  const domains = unique(insideBoundary(chosen, url) ? chosen : [...defaultBoundary(url), ...chosen]);
  const signInOrigins = unique(change.signInOrigins?.map(parseOrigin) ?? current.signInOrigins);
  const typedSignInUrl = change.signInUrl === undefined ? current.signInUrl : change.signInUrl;
  const signInUrl = typedSignInUrl ? parseWebUrl(typedSignInUrl) : null;
  if (signInUrl && !insideBoundary(domains, signInUrl) && !signInOrigins.includes(signInUrl.origin)) {
    throw new KeyporterError(
      'unapproved_origin',
      `The sign-in URL is on ${signInUrl.origin}, outside the approved domains. If the password belongs there, ` +
        `approve it with \`--sign-in-origins ${signInUrl.origin}\`.`,
    );
  }
  return {
    url: url.href,
    domains,
    signInUrl: signInUrl?.href ?? null,
    signInOrigins,
    engine: change.engine ?? current.engine,
    strict: change.strict ?? current.strict,
    shared: change.shared ?? current.shared,
    requestsPerMinute: change.requestsPerMinute === undefined ? current.requestsPerMinute : change.requestsPerMinute,
  };
}

/** Whether the change would let a stored secret travel somewhere new (promise 4). */
export function widensSite(current: SiteSettings, next: SiteSettings): boolean {
  return widens(current.domains, next.domains) || addsSignInOrigin(current, next) || movesSite(current, next);
}

export function movesSite(current: SiteSettings, next: { url: string }): boolean {
  return new URL(current.url).origin !== new URL(next.url).origin;
}

/** A sign-in URL outlasts a move if it is at the new address, or at a provider and does not lead back to the old one. */
function withoutOldOrigin(site: SiteSettings, url: URL): SiteSettings {
  const old = new URL(site.url);
  const domains = site.domains.filter((domain) => !defaultBoundary(old).includes(domain));
  const signInOrigins = site.signInOrigins.filter((origin) => origin !== old.origin);
  const { origin = '', search = '' } = URL.parse(site.signInUrl ?? '') ?? {};
  const stays = origin === url.origin || (signInOrigins.includes(origin) && !search.includes(old.hostname));
  return { ...site, domains, signInOrigins, signInUrl: stays ? site.signInUrl : null };
}

export function addsSignInOrigin(current: SiteSettings, next: SiteSettings): boolean {
  return next.signInOrigins.some((origin) => !current.signInOrigins.includes(origin));
}

function unique(values: string[]): string[] {
  return [...new Set(values)];
}
