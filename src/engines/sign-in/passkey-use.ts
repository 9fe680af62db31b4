import type { Signer } from '../chromium/authenticator.ts';
import type { PasskeyPrompt, PasskeyPrompts } from '../chromium/passkey-prompts.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { OFFER, PASSKEY } from '../walls/words.ts';
import { controlsFor, type SeenControl, type Sight } from './sight.ts';
import type { PasskeyFate, SignInTask, TaskPasskey } from './task.ts';

/** What a passkey needs of its sign-in. */
interface SignIn {
  readonly browser: SiteBrowser;
  readonly task: SignInTask;
  submitted: boolean;
  beginStep(): void;
}

/**
 * A stored passkey during one sign-in. It signs once at most, for its own origin, in the tab that signs in or a popup
 * of it, and never on a page that is signed in already: there a prompt confirms something that an agent chose.
 */
export class PasskeyUse {
  fate: PasskeyFate = 'unasked';
  /** The page on which it signed in place of a password. */
  ledOn: Sight | undefined;
  /** The wanted page is being opened, to see whether the sign-in has worked. */
  isVerifying = false;
  readonly close: () => void;
  readonly #signIn: SignIn;
  readonly #passkey: TaskPasskey;
  readonly #key: Signer;
  readonly #prompts: PasskeyPrompts;
  #isSpent = false;

  constructor(signIn: SignIn, passkey: TaskPasskey) {
    const { tab: home, tabs: earlier, targets } = signIn.browser;
    this.#signIn = signIn;
    this.#passkey = passkey;
    this.#key = passkey.key;
    this.#prompts = targets.passkeys;
    // The window may be a run's, whose other tabs stay its agent's.
    const serves = (tab: Tab | undefined): boolean =>
      tab === home || (tab !== undefined && !earlier.includes(tab) && serves(tab.opener));
    this.close = this.#prompts.hold({
      serves,
      onUnknown: (origin, id) => {
        if (this.fate === 'signed' && origin === passkey.origin && id === this.#key.id) this.fate = 'unknown';
      },
    });
  }

  /** Answers the prompts that wait on this page. Says whether that may have changed it. */
  async answer(sight: Sight): Promise<boolean> {
    const waiting = this.#prompts.waiting;
    const fitting = this.#maySign(sight) ? waiting.filter((prompt) => this.#fits(prompt)) : [];
    const chosen = fitting.find(({ isConditional }) => !isConditional) ?? fitting.at(-1);
    const refused = waiting.filter((prompt) => prompt !== chosen && !prompt.isConditional);
    if (this.#maySign(sight) && refused.some((prompt) => this.#leavesOut(prompt))) this.fate = 'unlisted';
    for (const prompt of refused) await this.#prompts.cancel(prompt);
    if (chosen) await this.#sign(chosen, sight);
    return chosen !== undefined || refused.length > 0;
  }

  /** The controls that may bring a prompt for it. */
  ways(sight: Sight): SeenControl[] {
    const { submitted, task } = this.#signIn;
    // Beside a password form, such a button lists no key, and only one that names its own account will do.
    const cannotLead = !submitted && sight.hasPassword && task.login.password && !this.#key.isDiscoverable;
    if (!this.#maySign(sight) || cannotLead || this.fate === 'unlisted') return [];
    const isItsStep = sight.sparse && !sight.form && PASSKEY.test(sight.text) && !OFFER.test(sight.text);
    const controls = controlsFor(sight, 'use_passkey', ...(isItsStep ? (['agree'] as const) : []));
    return controls.filter(({ frame }) => frame.origin === this.#passkey.origin);
  }

  noteSought(): void {
    if (this.fate === 'unasked') this.fate = 'sought';
  }

  #maySign({ signOutLink, signOut, sparse, url }: Sight): boolean {
    const { submitted, task } = this.#signIn;
    // Half way in, a bare page of its own may offer to sign out.
    const isHalfWay = submitted && sparse && url.pathname !== task.url.pathname;
    const isSignedIn = signOutLink && (signOut === 'shown' || submitted) && !isHalfWay;
    return !this.#isSpent && !this.isVerifying && !isSignedIn && (this.#passkey.leads || submitted);
  }

  #fits(prompt: PasskeyPrompt): boolean {
    // After the password, an offer is the form's that has been sent.
    const isStale = prompt.isConditional && this.#signIn.submitted;
    return this.#isOwn(prompt) && !isStale && this.#key.fits(prompt);
  }

  /** The site has listed the account's keys, and this is not among them. */
  #leavesOut(prompt: PasskeyPrompt): boolean {
    const listed = prompt.options.allowCredentials ?? [];
    return this.#isOwn(prompt) && listed.length > 0 && !listed.some(({ id }) => id === this.#key.id);
  }

  #isOwn({ origin, isEmbedded }: PasskeyPrompt): boolean {
    return origin === this.#passkey.origin && !isEmbedded;
  }

  async #sign(prompt: PasskeyPrompt, sight: Sight): Promise<void> {
    const signIn = this.#signIn;
    this.#isSpent = true;
    if (!signIn.submitted) await signIn.task.beforeSubmit(prompt.origin);
    const count = await this.#passkey.nextCount();
    const answer = count && (await this.#key.sign(prompt, count));
    if (typeof answer !== 'object' || !prompt.isOpen) return this.#prompts.cancel(prompt);
    if (!signIn.submitted) this.ledOn = sight;
    this.fate = 'signed';
    signIn.submitted = true;
    signIn.beginStep();
    await prompt.answer(answer);
  }
}
