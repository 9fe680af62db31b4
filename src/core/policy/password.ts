import { type Boundary, insideBoundary } from './boundary.ts';

export type Provider = 'google' | 'microsoft';

/** Each provider's exact sign-in origins. */
export type ProviderOrigins = Record<Provider, readonly string[]>;

export const PROVIDER_ORIGINS: ProviderOrigins = {
  google: ['https://accounts.google.com'],
  microsoft: ['https://login.microsoftonline.com', 'https://login.live.com', 'https://login.microsoft.com'],
};

export interface PasswordRules {
  domains: Boundary;
  signInOrigins: readonly string[];
  provider: Provider | null;
  /** Where the password first worked. */
  pinnedOrigin: string | null;
}

/**
 * Whether a stored password may be typed into a frame of this origin (promise 4).
 *
 * A provider's password opens far more than this site, so the site's own pages never get it. And the provider's pages
 * get no other password.
 */
export function mayTypePassword(rules: PasswordRules, origin: string, providers: ProviderOrigins): boolean {
  if (rules.pinnedOrigin !== null && origin !== rules.pinnedOrigin) return false;
  return maySendPassword(rules, origin, providers);
}

/** Whether a request to this origin may carry the password. A form often posts to a sibling host. */
export function maySendPassword(rules: PasswordRules, origin: string, providers: ProviderOrigins): boolean {
  if (rules.provider) return providers[rules.provider].includes(origin);
  if (Object.values(providers).some((origins) => origins.includes(origin))) return false;
  const url = URL.parse(origin);
  return rules.signInOrigins.includes(origin) || (url !== null && insideBoundary(rules.domains, url));
}
