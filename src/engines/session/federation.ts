import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { Provider } from '../../core/policy/password.ts';

/** Where OAuth and WS-Federation name the page that gets the provider's answer. */
const REPLY_ADDRESSES = ['redirect_uri', 'wreply'];

/**
 * Tells a company's own sign-in page from the site's. Both may be approved origins, and only the first may get a
 * provider's password (promise 4): it lies behind the provider, whereas a site's broker lies before it.
 */
export class Federation {
  /** Those that the login's provider, or one of these, led to before anything else did. */
  readonly origins = new Set<string>();
  readonly #ofSite = new Set<string>();
  #isPastProvider = false;

  /** Takes each page and redirect hop of a sign-in, in order. */
  note({ site, login }: Lease, url: URL, provider: Provider | undefined): void {
    const { origin, searchParams } = url;
    if (provider) {
      this.#isPastProvider = provider === login?.provider;
      const replies = REPLY_ADDRESSES.map((name) => URL.parse(searchParams.get(name) ?? ''));
      for (const reply of replies) if (reply && !this.origins.has(reply.origin)) this.#ofSite.add(reply.origin);
      return;
    }
    const isSites =
      this.#ofSite.has(origin) ||
      insideBoundary(site.domains, url) ||
      origin === URL.parse(site.signInUrl ?? '')?.origin;
    if (isSites) this.#isPastProvider = false;
    if (this.#isPastProvider) this.origins.add(origin);
    else if (!this.origins.has(origin)) this.#ofSite.add(origin);
  }
}
