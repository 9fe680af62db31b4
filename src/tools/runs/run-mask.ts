import type { Lease } from '../../core/lease/lease.ts';
import { Redactor, type Span } from '../../core/redact/redactor.ts';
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
  readonly details: PersonalDetail[] = [];
  readonly #typed: TypedTexts;
  readonly #leased = new Set<Redactor>();
  #details = { count: 0, finder: new Details([]) };

  constructor(typed: TypedTexts) {
    this.#typed = typed;
  }

  learn({ redactor }: Lease): void {
    this.#leased.add(redactor);
  }

  /** @param leases Those under which the text was got. Without any, as for a mail, it may echo any site of the run. */
  secrets(text: string, leases: Lease[] = []): string {
    const redactors = leases.length > 0 ? leases.map(({ redactor }) => redactor) : [...this.#leased];
    return [...redactors, this.redactor].reduce((masked, redactor) => redactor.text(masked), text);
  }

  /** Also without personal details and the passwords that the agent itself typed, both of which it may know. */
  impersonal(text: string, leases?: Lease[]): string {
    return this.#currentDetails().text(this.#typed.redactor.text(this.secrets(text, leases)));
  }

  /** Also without the tokens in links, which a site's pages have lost already. */
  kept(text: string, leases?: Lease[]): string {
    return this.redactor.url(this.impersonal(text, leases));
  }

  /** Whether a picture that was masked for the agent may still show something that cannot be stored. */
  get hidesMoreThanLeases(): boolean {
    return this.details.length > 0 || this.#typed.hasSecrets;
  }

  /** What to cover in a stored picture, beside the site's own secrets. */
  spans(text: string): Span[] {
    return [this.redactor, this.#typed.redactor, this.#currentDetails()].flatMap((finder) => finder.spans(text));
  }

  #currentDetails(): Details {
    const { details } = this;
    if (details.length !== this.#details.count) this.#details = { count: details.length, finder: new Details(details) };
    return this.#details.finder;
  }
}
