import type { Lease } from '../../core/lease/lease.ts';
import { Redactor, type Span } from '../../core/redact/redactor.ts';
import { maskOwnText } from '../../engines/readable/own-words.ts';
import { type MaskedLink, RunRedactor } from '../../engines/readable/run-redactor.ts';
import type { TypedTexts } from '../../engines/view/typed-texts.ts';
import { Details } from './details.ts';

/** Something about a person that the model may know, and that nothing stored may keep. */
export interface PersonalDetail {
  kind: 'email' | 'phone' | 'other';
  value: string;
}

/** What must be masked in one run: secrets in whatever leaves it, and personal details too in whatever is kept. */
export class RunMask {
  /** Knows the run's own secrets. A site's are known to its lease. */
  readonly redactor = new Redactor();
  /** Knows what was masked in the links that the run has followed. */
  readonly followed = new Redactor();
  readonly details: PersonalDetail[] = [];
  readonly #typed: TypedTexts;
  /** The URLs that the run has opened and that no audit row may hold, for when it pages through them. */
  readonly secretUrls = new Set<string>();
  readonly #leased = new Map<Redactor, RunRedactor>();
  /** How often something has been masked, and how often when each call began. A call is known by its signal. */
  #masks = 0;
  readonly #masksBefore = new WeakMap<AbortSignal, number>();
  #details = { count: 0, finder: new Details([]) };

  constructor(typed: TypedTexts) {
    this.#typed = typed;
  }

  /** The redactor that a lease's work is to use in this run. It hands `keep` each address that it masks. */
  redactorFor({ redactor, site }: Lease, nodeId: string | null, keep: (link: MaskedLink) => void): RunRedactor {
    const setting = { origin: new URL(site.url).origin, nodeId: nodeId ?? '' };
    const ofRun = new RunRedactor(redactor, this.followed, setting, { keep, noteMask: () => this.#masks++ });
    this.#leased.set(redactor, ofRun);
    return ofRun;
  }

  beginCall(call: AbortSignal): void {
    this.#masksBefore.set(call, this.#masks);
  }

  /** Tells a mask from the same word on a page. */
  hasMaskedDuring(call: AbortSignal): boolean {
    return this.#masks > (this.#masksBefore.get(call) ?? 0);
  }

  /** @param leases Those under which the text was got. Without any, as for a mail, it may echo any site of the run. */
  secrets(text: string, leases: Lease[] = []): string {
    return this.#redactorsOf(leases).reduce((masked, redactor) => redactor.text(masked), text);
  }

  /** The safety net for a result or an error, whose structure and wording are the gateway's own. */
  result(text: string, leases: Lease[] = []): string {
    return this.#redactorsOf(leases).reduce((masked, redactor) => maskOwnText(masked, redactor.spans(masked)), text);
  }

  /** A result, also without personal details and the passwords that the agent itself typed, both of which it may know. */
  impersonal(text: string, leases?: Lease[]): string {
    return this.#currentDetails().text(this.#typed.redactor.text(this.result(text, leases)));
  }

  /** Any text without all of that, and without the tokens in links, which a site's pages have lost already. */
  kept(text: string, leases?: Lease[]): string {
    return this.redactor.url(this.impersonal(this.secrets(text, leases), leases));
  }

  /** Whether a picture that was masked for the agent may still show something that cannot be stored. */
  get hidesMoreThanLeases(): boolean {
    return this.details.length > 0 || this.#typed.hasSecrets;
  }

  /** What to cover in a stored picture, beside the site's own secrets. */
  spans(text: string): Span[] {
    return [this.redactor, this.#typed.redactor, this.#currentDetails()].flatMap((finder) => finder.spans(text));
  }

  #redactorsOf(leases: Lease[]): Redactor[] {
    const ofSites = leases.length > 0 ? leases.map(({ redactor }) => redactor) : [...this.#leased.values()];
    return [...ofSites, this.redactor];
  }

  #currentDetails(): Details {
    const { details } = this;
    if (details.length !== this.#details.count) this.#details = { count: details.length, finder: new Details(details) };
    return this.#details.finder;
  }
}
