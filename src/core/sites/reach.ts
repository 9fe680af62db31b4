import type { SessionState } from '../../contract/session.ts';
import { cookieInsideBoundary, insideBoundary } from '../policy/boundary.ts';
import type { Reach } from '../policy/reach.ts';
import { keepInside, type ScopedSession } from '../session/scope.ts';
import type { SiteRecord } from './sites.ts';

/** The part of a browser's state that is this site's. A sign-in provider's cookies, above all, are not. */
export function ownPart(site: SiteRecord, state: SessionState): ScopedSession {
  return keepInside(state, {
    cookie: ({ domain }) => cookieInsideBoundary(site.domains, domain),
    origin: (origin) => URL.canParse(origin) && insideBoundary(site.domains, new URL(origin)),
  });
}

/** For the gateway's own visits, whose pages no agent sees. A grant's path limits do not apply to them. */
export function wholeSite(site: SiteRecord, signInOrigins: string[] = []): Reach {
  return { domains: site.domains, signInOrigins, strict: site.strict, access: 'act', paths: [] };
}
