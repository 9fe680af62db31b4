import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveState } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { type MadePasskey, makePasskey } from '../../engines/chromium/authenticator.ts';
import type { Exchange } from '../../engines/chromium/exchanges.ts';
import type { PasskeyPrompt } from '../../engines/chromium/passkey-prompts.ts';
import type { SiteBrowser } from '../../engines/chromium/site-browser.ts';
import type { NewPasskey } from '../../engines/session/stored-passkey.ts';
import { unlessGone } from '../../engines/sign-in/frames.ts';
import { newLines, type Sight } from '../../engines/sign-in/sight.ts';
import { anyOf, plain, REJECTED } from '../../engines/walls/words.ts';

const POLL_MS = 250;
const LONGEST_ACCOUNT = 200;
const ADDED = anyOf('success|\\b(?:added|registered|created|saved|enabled)\\b');
const NOT_ADDED = anyOf("\\bnot\\b|n't|cannot|unable|unsuccess|fail|already");

const NOT_ASKED =
  'The page wanted to make a passkey, and was refused. To make one for Keyporter, press "Add a passkey" first.';
const NOT_YOURS =
  "The page asked for a passkey. Yours cannot reach the gateway's browser, and a stored one signs only with " +
  '"Continue with the stored login". Choose another way on the page, or connect the site with the extension.';
const EMBEDDED =
  "The page asked from inside another origin's frame, where no passkey is made. Open that frame's own address.";

/** What the member's asking brings. */
export interface Enrolling {
  look(): Promise<Sight | undefined>;
  store(passkey: NewPasskey): Promise<void>;
  onFault(error: unknown): void;
}

/** Answers a live view's passkey prompts. It makes one passkey each time that the member asks, and none otherwise. */
export class Enrolment {
  stage: LiveState['passkey'] = 'off';
  readonly #browser: SiteBrowser;
  readonly #tell: (notice: string | null) => void;
  #asking: Enrolling | undefined;
  /** Made, and not stored. */
  #made: NewPasskey | undefined;

  constructor(browser: SiteBrowser, tell: (notice: string | null) => void) {
    this.#browser = browser;
    this.#tell = tell;
    browser.targets.passkeys.hold({ serves: () => true, onPrompt: (prompt) => this.#hear(prompt) });
  }

  begin(asking: Enrolling): void {
    this.end();
    this.#asking = asking;
    this.stage = 'awaited';
    this.#tell(null);
  }

  end(): void {
    this.#asking = this.#made = undefined;
    this.stage = 'off';
  }

  /** Stores what was made. The member may know better than the gateway that the site has it. */
  async keep(): Promise<void> {
    const [asking, made] = [this.#asking, this.#made];
    if (!asking || !made)
      throw new KeyporterError('conflict', 'The page has made no passkey that waits to be stored. Add one first.');
    this.#made = undefined;
    try {
      await asking.store(made);
      this.stage = 'stored';
    } catch (error) {
      this.#made = made;
      throw error;
    }
  }

  #hear(prompt: PasskeyPrompt): void {
    if (prompt.isConditional) return;
    const asking = this.stage === 'awaited' ? this.#asking : undefined;
    if (asking && prompt.method === 'create' && !prompt.isEmbedded) {
      this.stage = 'made';
      this.#make(prompt, asking).catch((error: unknown) => {
        if (this.#asking === asking && !this.#made) this.stage = 'awaited';
        void this.#browser.targets.passkeys.cancel(prompt);
        asking.onFault(error);
      });
    } else {
      this.#tell(prompt.method === 'get' ? NOT_YOURS : asking ? EMBEDDED : NOT_ASKED);
      void this.#browser.targets.passkeys.cancel(prompt);
    }
  }

  async #make(prompt: PasskeyPrompt, asking: Enrolling): Promise<void> {
    const browser = this.#browser;
    const [before, made] = await Promise.all([asking.look(), makePasskey(browser, prompt)]);
    if (this.#asking !== asking) return browser.targets.passkeys.cancel(prompt);
    if (typeof made === 'string') {
      this.stage = 'awaited';
      this.#tell(
        `The browser would not make the passkey that the page asked for (${made}). A passkey needs a host name, not an IP address, and the page must be on it.`,
      );
      return prompt.answer(made);
    }
    const account = (prompt.options.user?.name ?? '').replace(/\p{C}/gu, '').slice(0, LONGEST_ACCOUNT);
    const passkey = { key: new Secret(made.key), origin: prompt.origin, account };
    this.#made = passkey;
    const forms = encodingsOf(made);
    const stop = browser.guardSecret({
      carries: (text) => forms.some((form) => text.includes(form)),
      allowed: () => true,
    });
    try {
      browser.takeExchanges();
      await prompt.answer(made.credential);
      await this.#awaitSite(passkey, asking, before);
    } finally {
      stop();
    }
  }

  /** Some sites first ask for the key's name, and send it again after a complaint about that. */
  async #awaitSite(passkey: NewPasskey, asking: Enrolling, before: Sight | undefined): Promise<void> {
    const browser = this.#browser;
    let sent: Exchange | undefined;
    for (; this.#made === passkey && !browser.closed; await sleep(POLL_MS)) {
      // The first counts: what follows may only report on it.
      const carrier = browser.takeExchanges().find(({ carriedSecret }) => carriedSecret);
      sent ??= carrier;
      if (sent?.status === undefined) continue;
      await unlessGone(browser.tab.settle());
      const after = browser.tab.dialogs.open ? undefined : await asking.look();
      if (this.#made !== passkey) return;
      const verdict = judgeAnswer(sent.status, before, after);
      if (verdict === 'taken') return this.keep();
      if (!verdict) continue;
      this.stage = 'refused';
      sent = undefined;
      browser.takeExchanges();
    }
  }
}

/** Many sites refuse with a 200, so the page must also move on or say that it worked. Nothing, if it does neither. */
function judgeAnswer(status: number, before?: Sight, after?: Sight): 'taken' | 'refused' | undefined {
  if (status === 0 || status >= 400) return 'refused';
  if (!before || !after) return undefined;
  const said = newLines(before, after);
  const says = (words: RegExp): boolean => said.some(({ text }) => words.test(plain(text)));
  if (said.some(({ error }) => error) || says(REJECTED) || after.loginForm) return 'refused';
  const movedOn = after.documentId !== before.documentId || after.url.href !== before.url.href;
  return (movedOn || says(ADDED)) && !says(NOT_ADDED) ? 'taken' : undefined;
}

/** The ways in which a page may write the new passkey into a request. */
function encodingsOf({ credential: { id, response } }: MadePasskey): string[] {
  return [id, `${response.attestationObject}`].flatMap((text) => {
    const bytes = Buffer.from(text, 'base64url');
    return [text, bytes.toString('base64').replaceAll('=', ''), bytes.toString('hex'), bytes.join()];
  });
}
