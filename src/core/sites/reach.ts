import { PROVIDER_ORIGINS } from '../../contract/providers.ts';
import type { SessionState } from '../../contract/session.ts';
import { cookieInsideBoundary, insideBoundary } from '../policy/boundary.ts';
import { providerAt } from '../policy/password.ts';
import type { Reach } from '../policy/reach.ts';
import type { SiteRecord } from './sites.ts';

/** The part of a browser's state that is this site's, which is the same object if all is. A sign-in provider's cookies, above all, are not. */
export function ownPart(
  { domains }: SiteRecord,
  state: SessionState,
): { state: SessionState; dropped: { cookies: number; origins: number } } {
  // A boundary such as youtube.com covers a provider's host without naming it.
  const isProviders = (host: string): boolean =>
    !domains.includes(host) && !!providerAt(PROVIDER_ORIGINS, `https://${host}`);
  const cookies = state.cookies.filter(
    ({ domain }) => cookieInsideBoundary(domains, domain) && !isProviders(domain.replace(/^\./, '')),
  );
  const origins = state.origins.filter(
    ({ origin }) =>
      URL.canParse(origin) && insideBoundary(domains, new URL(origin)) && !isProviders(new URL(origin).host),
  );
  const dropped = { cookies: state.cookies.length - cookies.length, origins: state.origins.length - origins.length };
  return { state: dropped.cookies + dropped.origins === 0 ? state : { ...state, cookies, origins }, dropped };
}

/** For the gateway's own visits, whose pages no agent sees. A grant's path limits do not apply to them. */
export function wholeSite(site: SiteRecord, signInOrigins: string[] = []): Reach {
  return { domains: site.domains, signInOrigins, strict: site.strict, access: 'act', paths: [] };
}
