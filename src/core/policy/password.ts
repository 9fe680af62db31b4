import { type Boundary, insideBoundary } from './boundary.ts';

export type Provider = 'google' | 'microsoft';

type ByProvider = Record<Provider, readonly string[]>;

/** Each provider's exact sign-in origins, and the `passages` that its sign-in loads but that get no password. */
export type ProviderOrigins = ByProvider & { passages?: ByProvider };

export function providerAt(providers: ProviderOrigins, origin: string): Provider | undefined {
  const isAt = (name: Provider): boolean =>
    [...providers[name], ...(providers.passages?.[name] ?? [])].includes(origin);
  return (['google', 'microsoft'] as const).find(isAt);
}

export interface PasswordRules {
  domains: Boundary;
  signInOrigins: readonly string[];
  provider: Provider | null;
  /** Where the password first worked. */
  pinnedOrigin: string | null;
  /** The origins that the provider itself sent this sign-in on to, as it does for a company with its own page. */
  federated?: ReadonlySet<string>;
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
  if (providerAt(providers, origin)) return rules.provider !== null && providers[rules.provider].includes(origin);
  const url = URL.parse(origin);
  const isOwn = url !== null && insideBoundary(rules.domains, url);
  const isApproved = rules.signInOrigins.includes(origin);
  return rules.provider ? isApproved && !isOwn && !!rules.federated?.has(origin) : isApproved || isOwn;
}
