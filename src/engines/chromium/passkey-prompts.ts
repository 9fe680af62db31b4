import { z } from 'zod';
import type { Frame } from './frame.ts';
import type { PasskeyAnswer, PasskeyQuestion } from './page/passkeys.ts';
import { Recent } from './recent.ts';
import type { Tab } from './tab.ts';
import { askWatch } from './watch.ts';

export const CANCELLED = 'NotAllowedError';
const MOST_WAITING = 20;

/** What the gateway reads of a page's options. Chromium judges the rest. */
const Options = z.looseObject({
  rpId: z.string().optional(),
  allowCredentials: z.array(z.object({ id: z.string() })).nullish(),
  user: z.looseObject({ name: z.string() }).optional(),
  authenticatorSelection: z.looseObject({ authenticatorAttachment: z.string().nullish() }).nullish(),
});

/** One call of `navigator.credentials`, which waits for its answer. */
export class PasskeyPrompt {
  readonly tab: Tab;
  readonly method: 'get' | 'create';
  /** An offer in the autofill list, which a person would not have to answer. */
  readonly isConditional: boolean;
  readonly options: z.output<typeof Options>;
  /** The browser's word, not the page's. */
  readonly origin: string;
  readonly #frame: Frame;
  readonly #world: string | undefined;
  readonly #id: number;
  #isOver = false;

  constructor(tab: Tab, frame: Frame, id: number, call: Pick<PasskeyPrompt, 'method' | 'isConditional' | 'options'>) {
    this.tab = tab;
    this.method = call.method;
    this.isConditional = call.isConditional;
    this.options = call.options;
    this.origin = frame.origin;
    this.#frame = frame;
    this.#world = frame.worlds.page?.uniqueId;
    this.#id = id;
  }

  /** Whether the document that asked is still there, and still waits. */
  get isOpen(): boolean {
    const { worlds, detached } = this.#frame;
    return !this.#isOver && !this.tab.closed && !detached && worlds.page?.uniqueId === this.#world;
  }

  /** The site is told that a signature was made outside any other origin's frame, which must be true. */
  get isEmbedded(): boolean {
    for (let above = this.#frame.parent; above; above = above.parent) if (above.origin !== this.origin) return true;
    return false;
  }

  abortIf(frame: Frame, id: number): void {
    this.#isOver ||= frame === this.#frame && id === this.#id;
  }

  /** No other document gets the answer. */
  async answer(answer: PasskeyAnswer): Promise<void> {
    if (!this.isOpen) return;
    this.#isOver = true;
    await askWatch(this.#frame, 'answerPasskey', this.#id, answer);
  }
}

/** Answers the prompts of some tabs: a sign-in that has a passkey, or a live view. */
export interface PasskeyHolder {
  serves(tab: Tab): boolean;
  /** A prompt has begun to wait. */
  onPrompt?(prompt: PasskeyPrompt): void;
  /** The site says that it does not know this credential. */
  onUnknown?(origin: string, credentialId: string): void;
}

/** The WebAuthn calls of one window. Without a holder for its tab, a prompt ends as if a person had cancelled it. */
export class PasskeyPrompts {
  /** The origins whose prompts were cancelled. */
  readonly cancelled = new Recent<string>();
  readonly #turnedAway = new WeakMap<Tab, string>();
  #holder: PasskeyHolder | undefined;
  #waiting: PasskeyPrompt[] = [];

  /** The prompts that wait in the holder's tabs, oldest first. */
  get waiting(): PasskeyPrompt[] {
    return this.#waiting.filter((prompt) => prompt.isOpen && this.#holder?.serves(prompt.tab));
  }

  /** Returns the function that gives the prompts back to the earlier holder. */
  hold(holder: PasskeyHolder): () => void {
    const earlier = this.#holder;
    this.#holder = holder;
    return () => {
      for (const prompt of this.waiting) if (!prompt.isConditional) void this.cancel(prompt);
      this.#holder = earlier;
    };
  }

  /** Whether the tab's page has been told that there is no passkey, and so may not ask again. */
  hasTurnedAway(tab: Tab): boolean {
    return this.#turnedAway.get(tab) === tab.mainFrame.documentId;
  }

  async cancel(prompt: PasskeyPrompt): Promise<void> {
    this.cancelled.add(prompt.origin);
    this.#turnedAway.set(prompt.tab, prompt.tab.mainFrame.documentId);
    await prompt.answer(CANCELLED).catch(() => undefined);
  }

  /** Gives the answer, if it needs no holder. */
  hear(tab: Tab, frame: Frame, id: number, question: PasskeyQuestion): PasskeyAnswer | undefined {
    const holder = this.#holder?.serves(tab) ? this.#holder : undefined;
    if (question.method === 'available') {
      if (!holder) this.#turnedAway.set(tab, tab.mainFrame.documentId);
      return holder ? true : CANCELLED;
    }
    if (!('options' in question)) {
      if (question.method === 'abort') for (const prompt of this.#waiting) prompt.abortIf(frame, id);
      else holder?.onUnknown?.(frame.origin, question.credentialId ?? '');
      return undefined;
    }
    const options = Options.safeParse(question.options).data;
    if (!options) return 'TypeError';
    const prompt = new PasskeyPrompt(tab, frame, id, { ...question, options });
    // Nobody asked for a passkey that a site would make unseen.
    if (prompt.isConditional && prompt.method === 'create') return CANCELLED;
    this.#waiting = this.#waiting.filter(({ isOpen }) => isOpen);
    const hasRoom = this.#waiting.length < MOST_WAITING;
    if (!hasRoom || (!holder && !prompt.isConditional)) return void this.cancel(prompt);
    this.#waiting.push(prompt);
    holder?.onPrompt?.(prompt);
    return undefined;
  }
}
