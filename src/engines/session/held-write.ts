import { once } from 'node:events';
import type { TriedWrite } from '../../contract/traffic.ts';
import { judgeAgain } from '../../core/lease/lease.ts';
import type { Passage } from '../chromium/checkpoint.ts';
import { unlessFails } from '../chromium/failures.ts';
import type { PausedRequest } from '../chromium/paused-request.ts';
import { isStillThere, resend, type Sender } from '../chromium/resend.ts';
import type { Tab } from '../chromium/tab.ts';
import { maskedScreenshot, type Screenshot } from '../view/screenshot.ts';
import { answerText } from './receipts.ts';
import { ApprovalNeeded, type RunWrites } from './run-writes.ts';
import type { AskedWrite, GatedPage, WriteParts } from './write-parts.ts';
import type { Attempt, WriteRecord } from './write-record.ts';

/** A page that says nothing for this long is blocked by its own request, which was a synchronous one. */
const BLOCKED_MS = 1500;
const PICTURE_MS = 4000;
/** A message has no answer of its own, so it goes by that of its socket. */
const SOCKET_STATUS = 101;

/** What a held write needs of its gate. */
export interface Holder {
  parts: WriteParts;
  page: GatedPage;
  record: WriteRecord;
  run: RunWrites;
  /** Lets the redirects of this request follow. */
  follow(paused: PausedRequest): void;
  /** The person may have allowed its kind for good. */
  learnKinds(): Promise<void>;
}

/**
 * A write that waits for a person, and is sent once or never.
 *
 * A script's request stays paused, so that its page gets the answer. A navigation cannot, since Chromium passes nothing
 * to a page while one is paused. That is given up at once, and made again when it is allowed, as is a request that its
 * page has stopped waiting for.
 */
export class HeldWrite {
  readonly attempt: Attempt;
  /** Masked: `POST /orders/7`. */
  readonly name: string;
  /** Rejects if nobody could be asked. */
  readonly asked: Promise<ApprovalNeeded>;
  /** Resolves when it has been sent, or never will be. */
  readonly ended: Promise<void>;
  state: 'waiting' | 'sending' | 'sent' | 'resent' | 'unsent' = 'waiting';
  /** The site's answer, once it has been sent. */
  status: number | undefined;
  readonly #holder: Holder;
  readonly #withdrawn = new AbortController();
  #original: Passage | undefined;
  #sender!: Sender;
  #tab: Tab | undefined;

  constructor(holder: Holder, attempt: Attempt, passage: Passage) {
    this.#holder = holder;
    this.attempt = attempt;
    this.name = holder.record.nameOf(attempt.request);
    const isFree = this.takeOver(passage);
    const question = isFree.then(() => this.#ask());
    this.asked = question.then(({ id, link }) => {
      const detail =
        `${this.name} was not sent, and waits for a person to allow it at ${link} . Give them that link. It is sent ` +
        'once they allow it, so do not repeat the step, and keep the browser open. Your next call tells what came of it.';
      return new ApprovalNeeded(detail, { id, link, host: attempt.request.url.host });
    });
    this.asked.catch(() => undefined);
    this.ended = holder.run
      .busyWith(() =>
        question.then(
          (asked) => this.#await(asked),
          () => this.#giveUp(),
        ),
      )
      .catch((err: unknown) => holder.parts.log.error({ err }, 'a held write was not seen to its end'));
  }

  fate(): ReturnType<TriedWrite['fate']> {
    const { state, status } = this;
    return { state: state === 'waiting' || state === 'unsent' ? state : 'sent', status };
  }

  /** Waits in the place of the last copy of the same request. Resolves once the page can be read. */
  async takeOver(passage: Passage): Promise<void> {
    const { request } = this.attempt;
    const { paused } = passage;
    const tab = this.#holder.page.browser.tabs.find(({ id }) => id === passage.tabId);
    const frame = paused ? tab?.tree.get(paused.frameId) : tab?.mainFrame;
    const origin = [request.headers.origin, frame?.origin].find((each) => each?.startsWith('http'));
    this.#dropOriginal();
    this.#original = passage;
    this.#tab = tab;
    this.#sender = { frame, documentId: frame?.documentId, origin: origin ?? request.url.origin };
    if (request.type === 'document') return this.#dropOriginal();
    if (!tab || !frame || !paused) return;
    tab.activity.disregard(paused.id);
    const isFree = await unlessFails(frame.session.send('Runtime.evaluate', { expression: '0' }), BLOCKED_MS);
    if (!isFree && !tab.dialogs.open && this.#original === passage) this.#dropOriginal();
  }

  /** @param why Completes "was never sent: …". */
  withdraw(why: string): void {
    if (this.state !== 'waiting') return;
    this.#tellUnsent(why);
    this.#withdrawn.abort();
  }

  async #ask(): Promise<AskedWrite> {
    const { parts, page, record } = this.#holder;
    const picture = await unlessFails(this.#picture(), PICTURE_MS);
    await record.log('held', this.attempt, 'approval_needed');
    return parts.writes.askToSend(page.lease, record.cardOf(this.attempt), picture);
  }

  async #picture(): Promise<Screenshot> {
    const { page, run } = this.#holder;
    const { redactor } = page.lease;
    await page.capture();
    const finder: Parameters<typeof maskedScreenshot>[1] = {
      spans: (text) => [...redactor.spans(text), ...(run.keptOut?.spans(text) ?? [])],
      field: (name, value) => redactor.field(name, value),
    };
    // A popup that got no document shows nothing, and closes.
    const tab = this.#tab && !this.#tab.gotNoDocument && !this.#tab.closed ? this.#tab : page.browser.tab;
    return maskedScreenshot(tab, finder, 'jpeg');
  }

  async #await(question: AskedWrite): Promise<void> {
    const answer =
      this.state === 'waiting' && (await Promise.race([question.answer, once(this.#withdrawn.signal, 'abort')]));
    if (this.state !== 'waiting') return question.finish('gone');
    if (answer !== 'allow') {
      this.#tellUnsent(answer === 'decline' ? 'a person declined it' : 'nobody allowed it in time');
      return this.#holder.record.log(
        'stopped',
        this.attempt,
        answer === 'decline' ? 'request_declined' : 'request_closed',
      );
    }
    this.state = 'sending';
    await this.#holder.run.whileSending(this.#deliver(question));
  }

  async #deliver(question: AskedWrite): Promise<void> {
    const { page, run, parts } = this.#holder;
    let status: number | undefined;
    const send = async (): Promise<void> => {
      await this.#holder.learnKinds();
      if (page.browser.closed || (await judgeAgain(parts, page.lease))) return;
      await this.#holder.record.log('sent', this.attempt);
      status = await this.#send();
      if (status === undefined) return;
      this.status = status;
      run.tell(
        `A person allowed ${this.name}, and it was sent → ${answerText(this.attempt.request, status)}.`,
        question.id,
      );
      await question.finish(status);
      await this.#tab?.settle().catch(() => undefined);
      await page.capture();
    };
    await page.inBackground(send).catch((err: unknown) => parts.log.warn({ err }, 'sending an allowed write failed'));
    if (status !== undefined) return;
    this.#tellUnsent('it was allowed, but its page, its browser or the grant had gone');
    await question.finish('gone');
    await this.#holder.record.log('stopped', this.attempt, 'request_closed');
  }

  /** Gives the site's answer, or nothing if it could not be sent. */
  async #send(): Promise<number | undefined> {
    const { request } = this.attempt;
    const original = this.#original;
    this.#original = undefined;
    const go = async (paused: PausedRequest, isStandIn: boolean): Promise<number | undefined> => {
      const answer = paused.answer();
      this.#holder.follow(paused);
      if (!(await paused.resume(isStandIn ? request : undefined))) return undefined;
      this.state = isStandIn ? 'resent' : 'sent';
      return answer;
    };
    if (original && !original.paused) {
      // A message can only go through its own socket, which ends with its page.
      if (this.#sender.frame && !isStillThere(this.#sender)) return undefined;
      original.send();
      this.state = 'sent';
      return SOCKET_STATUS;
    }
    const status = original?.paused && (await go(original.paused, false));
    if (status !== undefined || !request.body) return status;
    return resend(this.#holder.page.browser, request, this.#sender, (standIn) => go(standIn, true));
  }

  #tellUnsent(why: string): void {
    this.#giveUp();
    this.#holder.run.tell(`${this.name} was never sent: ${why}. The page may show a change that did not happen.`);
  }

  #giveUp(): void {
    this.state = 'unsent';
    this.#dropOriginal();
  }

  #dropOriginal(): void {
    this.#original?.drop();
    this.#original = undefined;
  }
}
