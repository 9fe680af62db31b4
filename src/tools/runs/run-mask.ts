import type { Lease } from '../../core/lease/lease.ts';
import { Details } from '../../core/redact/details.ts';
import type { Redactor, Span } from '../../core/redact/redactor.ts';
import type { Run } from './run.ts';

/** What must be masked in one run: secrets in whatever leaves it, and personal details too in whatever is kept. */
export class RunMask {
  readonly #run: Run;
  readonly #leased = new Set<Redactor>();
  #details = { count: 0, finder: new Details([]) };

  constructor(run: Run) {
    this.#run = run;
  }

  learn({ redactor }: Lease): void {
    this.#leased.add(redactor);
  }

  /** @param leases Those under which the text was got. Without any, as for a mail, it may echo any site of the run. */
  secrets(text: string, leases: Lease[] = []): string {
    const redactors = leases.length > 0 ? leases.map(({ redactor }) => redactor) : [...this.#leased];
    return [...redactors, this.#run.redactor].reduce((masked, redactor) => redactor.text(masked), text);
  }

  /** Also without the persona's details and the passwords that the agent itself typed, both of which it may know. */
  impersonal(text: string, leases?: Lease[]): string {
    return this.#currentDetails().text(this.#run.browsers.typed.redactor.text(this.secrets(text, leases)));
  }

  /** Also without the tokens in links, which a site's pages have lost already. */
  kept(text: string, leases?: Lease[]): string {
    return this.#run.redactor.url(this.impersonal(text, leases));
  }

  /** Whether a picture that was masked for the agent may still show something that cannot be stored. */
  get hidesMoreThanLeases(): boolean {
    return this.#run.details.length > 0 || this.#run.browsers.typed.hasSecrets;
  }

  /** What to cover in a stored picture, beside the site's own secrets. */
  spans(text: string): Span[] {
    const { redactor, browsers } = this.#run;
    return [redactor, browsers.typed.redactor, this.#currentDetails()].flatMap((finder) => finder.spans(text));
  }

  #currentDetails(): Details {
    const { details } = this.#run;
    if (details.length !== this.#details.count) this.#details = { count: details.length, finder: new Details(details) };
    return this.#details.finder;
  }
}

const masks = new WeakMap<Run, RunMask>();

export function maskOf(run: Run): RunMask {
  const mask = masks.get(run) ?? new RunMask(run);
  masks.set(run, mask);
  return mask;
}
