import type { Refusal } from '../chromium/outlet.ts';
import { isAboutSignIn } from '../walls/forms.ts';
import type { SeenControl, Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Visit } from './visit.ts';

const HEADING_LINES = 3;

/**
 * Keeps what stood in the way of a search for the form.
 *
 * An origin that is named here is one that the owner is asked to trust with the password. So it is only one that the
 * site itself sent the browser to, or that a plain sign-in control or the form leads to.
 */
export class DeadEnd {
  readonly #visit: Visit;
  #unapproved: string | undefined;
  #unreachable: string | undefined;

  constructor(visit: Visit) {
    this.#visit = visit;
  }

  /** Whether waiting for a page to draw something would be in vain. */
  explains({ loginForm, signInLink }: Sight): boolean {
    return (
      !!this.#unapproved || (this.#visit.refusals.some(({ kind }) => kind === 'page') && (loginForm || signInLink))
    );
  }

  /** A sign-in form is on this origin, or posts to it. */
  noteOrigin(origin: string): void {
    this.#unapproved ??= origin;
  }

  /** Presses a control, and forgets where it was refused to go if it was only a guess. */
  async press(control: SeenControl): Promise<Sight> {
    const visit = this.#visit;
    const before = visit.refusals.length;
    const after = await visit.press(control);
    const wasRedirected = visit.exchanges.some(({ kind }) => kind === 'page');
    const isGuess =
      control.purpose === 'maybe_sign_in' || control.purpose === 'cookies' || control.leadsTo !== undefined;
    if (isGuess && !control.saysSignIn && !wasRedirected) visit.refusals.length = before;
    else this.#unreachable ??= visit.browser.tab.failure?.message;
    return after;
  }

  failure(first: Sight, last: Sight): Failure {
    const origin = this.#unapproved ?? this.#refusal(first)?.origin;
    if (origin) return { outcome: 'unapproved_origin', origin };
    const failing = [first, last].find(({ status }) => status >= 500 || status === 429);
    return { outcome: 'no_form_found', detail: failing ? `HTTP ${failing.status}` : this.#unreachable };
  }

  #refusal({ url, sparse, lines }: Sight): Refusal | undefined {
    const { refusals } = this.#visit;
    // On a page that is about something else, a refused frame is an advertisement or a video.
    const headings = lines.slice(0, HEADING_LINES).map(({ text }) => text);
    const framesForm = sparse && (lines.length === 0 || isAboutSignIn(url.pathname, headings));
    return refusals.find(({ kind }) => kind === 'page') ?? (framesForm ? refusals[0] : undefined);
  }
}
