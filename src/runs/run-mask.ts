import type { Lease } from '../access/lease.ts';
import { Details } from '../redact/details.ts';
import type { Redactor } from '../redact/redactor.ts';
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

  /** The text as it may be stored. */
  kept(text: string, leases?: Lease[]): string {
    return this.#currentDetails().text(this.#run.redactor.url(this.secrets(text, leases)));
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
