import { KeyporterError } from '../../contract/errors.ts';
import type { OutgoingRequest } from '../../contract/traffic.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { type Provider, type ProviderOrigins, providerAt } from '../../core/policy/password.ts';
import { judgeRequest, type Reach } from '../../core/policy/reach.ts';
import { wholeSite } from '../../core/sites/reach.ts';
import type { Need } from '../chromium/places.ts';
import { maskHref } from '../readable/run-redactor.ts';
import { isConfirmationAddress } from '../writes/confirmation.ts';
import { Federation } from './federation.ts';

type Page = { readonly lease: Lease; readonly need: Need };

/** Where one page may go and what it may do there, which follows from its lease and from what it is open for. */
export class PageReach {
  isSigningIn = false;
  /** Where a site asks for the password again is then open to it, whatever paths the grant covers. */
  isConfirming = false;
  /** The last page that was refused, and why. */
  blocked: { url: URL; refusal: KeyporterError } | undefined;
  federation = new Federation();
  readonly #page: Page;
  readonly #providers: ProviderOrigins;
  readonly #anotherSignsIn: () => boolean;

  /** @param anotherSignsIn Whether another window of the page's browser is signing in. */
  constructor(page: Page, providers: ProviderOrigins, anotherSignsIn: () => boolean) {
    this.#page = page;
    this.#providers = providers;
    this.#anotherSignsIn = anotherSignsIn;
  }

  /** The origins outside the boundary that a sign-in may visit. One of a provider's brings all of them. */
  get signInOrigins(): string[] {
    const { site, login } = this.#page.lease;
    const used = new Set([login?.provider, ...site.signInOrigins.map((origin) => this.providerAt(origin))]);
    const theirs = [...used].flatMap((name) =>
      name ? [...this.#providers[name], ...(this.#providers.passages?.[name] ?? [])] : [],
    );
    return [...site.signInOrigins, ...theirs];
  }

  get current(): Reach {
    const { lease, need } = this.#page;
    if (this.#isForSignIn) return wholeSite(lease.site, this.signInOrigins);
    const own = need === 'gateway' ? wholeSite(lease.site) : lease.reach;
    // While another window signs in, the jar may hold a provider's cookies.
    return this.#anotherSignsIn() ? { ...own, strict: true } : own;
  }

  providerAt(origin: string): Provider | undefined {
    return providerAt(this.#providers, origin);
  }

  access(isUnrelated = false): Reach['access'] | undefined {
    const { lease, need } = this.#page;
    if (need === 'person' || (!isUnrelated && (this.isSigningIn || need === 'gateway'))) return undefined;
    return need === 'run' ? lease.reach.access : 'read';
  }

  judge(request: OutgoingRequest): KeyporterError | undefined {
    const { url, kind } = request;
    const isOpened = this.isConfirming && isConfirmationAddress(url);
    const judged = judgeRequest(isOpened ? { ...this.current, paths: [] } : this.current, request);
    const refusal = judged?.code === 'path_not_granted' ? this.#naming(url, judged) : judged;
    if (refusal && kind === 'page') this.blocked = { url, refusal };
    if (kind === 'page' && this.#isForSignIn) this.federation.note(this.#page.lease, url, this.providerAt(url.origin));
    return refusal;
  }

  get #isForSignIn(): boolean {
    return this.isSigningIn || this.#page.need === 'person';
  }

  /** The first sentence of a refusal is what its audit row says. */
  #naming({ pathname, hash }: URL, { code, message }: KeyporterError): KeyporterError {
    const path = maskHref(this.#page.lease.redactor, pathname + (hash.match(/^#!?\/[^?]*/)?.[0] ?? ''));
    return new KeyporterError(code, `${path} is not granted. ${message}`);
  }
}
