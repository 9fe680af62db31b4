import type { Mail } from '../../contract/api/mail.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { SHORTEST_NEEDLE } from '../../core/redact/needle.ts';
import { MASK, Redactor, type Span } from '../../core/redact/redactor.ts';
import { joinSpans, replaceSpans } from '../../core/redact/span.ts';
import { Credentials } from '../../engines/readable/credentials/credentials.ts';
import { maskOwnText } from '../../engines/readable/own-words.ts';
import { type MaskedLink, RunRedactor } from '../../engines/readable/run-redactor.ts';
import type { TypedTexts } from '../../engines/view/typed-texts.ts';
import { type Detail, Details } from './details.ts';
import { keysIn } from './mail-keys.ts';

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
  /** What each site's pages have shown, by its id. */
  readonly #credentials = new Map<string, Credentials>();
  /** The credentials that the agent may know in other ways: from its task, from a message, or as its own. */
  readonly #told = new Credentials();
  readonly #shortCodes: Detail[] = [];
  #hasShownCredentials = false;
  /** How often something has been masked, and how often when each call began. A call is known by its signal. */
  #masks = 0;
  readonly #masksBefore = new WeakMap<AbortSignal, number>();
  #details = { count: 0, finder: new Details([]) };

  constructor(typed: TypedTexts) {
    this.#typed = typed;
  }

  /** The redactor that a lease's work is to use in this run. It hands `keep` each address that it masks. */
  redactorFor({ redactor, site, reach }: Lease, nodeId: string | null, keep: (link: MaskedLink) => void): RunRedactor {
    const showsCredentials = reach.showCredentials === true;
    const setting = { origin: new URL(site.url).origin, nodeId: nodeId ?? '', showsCredentials };
    const credentials = this.#credentials.get(site.id) ?? new Credentials();
    this.#credentials.set(site.id, credentials);
    this.#hasShownCredentials ||= showsCredentials;
    const ofRun = new RunRedactor(redactor, { followed: this.followed, credentials }, setting, {
      keep,
      noteMask: () => this.#masks++,
    });
    this.#leased.set(redactor, ofRun);
    return ofRun;
  }

  /** The agent reads a message's codes and links, and what is stored of the run has them masked from the start. */
  noteMail(mail: Mail): void {
    const keys = keysIn(mail);
    this.#told.add(keys.filter(({ length }) => length >= SHORTEST_NEEDLE));
    for (const value of keys) if (value.length < SHORTEST_NEEDLE) this.#shortCodes.push({ kind: 'code', value });
    for (const { url } of mail.links) this.secretUrls.add(url);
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
    return this.#redactorsOf(leases).reduce((masked, redactor) => maskSpans(masked, redactor.spans(masked)), text);
  }

  /** The safety net for a result or an error, whose structure and wording are the gateway's own. */
  result(text: string, leases: Lease[] = []): string {
    const own = leases.reduce(withoutBoundary, text);
    return this.#redactorsOf(leases).reduce((masked, redactor) => maskOwnText(masked, redactor.spans(masked)), own);
  }

  /** A result, also without what the agent may know: personal details, credentials, and the passwords that it typed. */
  impersonal(text: string, leases?: Lease[]): string {
    const result = this.result(text, leases);
    // A page's credentials were learnt as it was read, unless it had more than are remembered.
    const found = leases?.length && !this.#hasShownCredentials ? [] : this.#told.learn(result);
    const bare = maskSpans(result, joinSpans([...found, ...this.#credentialSpans(result)]));
    return this.#currentDetails().text(this.#typed.redactor.text(bare));
  }

  /** Any text without all of that, and without the tokens in links, which a site's pages have lost already. */
  kept(text: string, leases?: Lease[]): string {
    this.#told.learn(text);
    return this.redactor.url(this.impersonal(this.secrets(text, leases), leases));
  }

  /** Whether a picture that was masked for the agent may still show something that cannot be stored. */
  get hidesMoreThanLeases(): boolean {
    return this.details.length > 0 || this.#typed.hasSecrets || this.#hasShownCredentials || !this.#allTold().isEmpty;
  }

  /** What to cover in a stored picture, beside the site's own secrets. */
  spans(text: string): Span[] {
    const finders = [this.redactor, this.#typed.redactor, this.#currentDetails()];
    return [...finders.flatMap((finder) => finder.spans(text)), ...this.#credentialSpans(text)];
  }

  #credentialSpans(text: string): Span[] {
    return [this.#allTold(), ...this.#credentials.values()].flatMap((credentials) => credentials.spans(text));
  }

  #allTold(): Credentials {
    for (const credentials of this.#credentials.values()) this.#told.add(credentials.takeTyped());
    return this.#told;
  }

  #redactorsOf(leases: Lease[]): Redactor[] {
    // The leases of one session know the same secrets.
    const ofSites =
      leases.length > 0 ? new Map(leases.map(({ session, redactor }) => [session, redactor])) : this.#leased;
    return [...ofSites.values(), this.redactor];
  }

  #currentDetails(): Details {
    const details = [...this.details, ...this.#shortCodes];
    if (details.length !== this.#details.count) this.#details = { count: details.length, finder: new Details(details) };
    return this.#details.finder;
  }
}

/** Of another member's private site, a caller knows the host that it asked for and no other. */
function withoutBoundary(text: string, { site, url }: Lease): string {
  return site.veiledName && site.domains.length > 1 ? text.replaceAll(site.domains.join(', '), url.host) : text;
}

function maskSpans(text: string, spans: Span[]): string {
  return replaceSpans(text, spans, () => MASK);
}
