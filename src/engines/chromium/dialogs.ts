import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';
import { dialogOpen } from './failures.ts';

export interface Dialog {
  type: Protocol.Page.DialogType;
  message: string;
  defaultText: string;
}

export interface DialogAnswer {
  accept: boolean;
  /** For a prompt. */
  text?: string;
}

/** Answers a dialog at once, or returns nothing to leave it open until `tab.dialogs.answer` is called. */
export type DialogHandler = (dialog: Dialog) => DialogAnswer | undefined;

/** Lets a page go on without agreeing to anything for the user. */
export const declineDialog: DialogHandler = ({ type }) => ({ accept: type === 'alert' || type === 'beforeunload' });

const MOST_ALERTS_KEPT = 10;

/** A tab's alerts, confirms and prompts. While one is open the page runs nothing and answers no call. */
export class Dialogs {
  open: Dialog | undefined;
  /** The latest, which are counted. */
  alerts: { message: string; serial: number }[] = [];
  readonly #session: CdpSession;
  readonly #interrupts = new Set<() => void>();

  constructor(session: CdpSession, handle: DialogHandler) {
    this.#session = session;
    session.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt = '' }) => {
      const dialog = { type, message, defaultText: defaultPrompt };
      const serial = (this.alerts.at(-1)?.serial ?? 0) + 1;
      if (type === 'alert') this.alerts = [...this.alerts, { message, serial }].slice(-MOST_ALERTS_KEPT);
      const answer = handle(dialog);
      if (answer) return session.post('Page.handleJavaScriptDialog', replyTo(dialog, answer));
      this.open = dialog;
      for (const interrupt of this.#interrupts) interrupt();
    });
    session.on('Page.javascriptDialogClosed', () => {
      this.open = undefined;
    });
  }

  async answer(answer: DialogAnswer): Promise<void> {
    const dialog = this.open;
    this.open = undefined;
    if (dialog) await this.#session.send('Page.handleJavaScriptDialog', replyTo(dialog, answer));
  }

  /** Rejects as soon as a dialog blocks the page, where the work itself would wait for its deadline. */
  unlessBlocked<Value>(work: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      const interrupt = (): void => reject(dialogOpen());
      if (this.open) return interrupt();
      this.#interrupts.add(interrupt);
      work()
        .then(resolve, reject)
        .finally(() => this.#interrupts.delete(interrupt));
    });
  }
}

function replyTo(dialog: Dialog, { accept, text }: DialogAnswer): Protocol.Page.HandleJavaScriptDialogRequest {
  return { accept, promptText: text ?? dialog.defaultText };
}
