import { isDeepStrictEqual } from 'node:util';
import { KeyporterError } from '../../contract/errors.ts';
import type { WireRequest } from '../../contract/traffic.ts';
import type { Passage } from '../chromium/checkpoint.ts';
import { HeldWrite, type Holder } from './held-write.ts';
import type { Attempt } from './write-record.ts';

const MOST_WAITING = 5;

/** The writes of one window that wait for a person. No write waits twice. */
export class HeldWrites {
  readonly #holder: () => Holder;
  /** With those that ended since the last step, which a page may try again by itself. */
  #all: HeldWrite[] = [];

  constructor(holder: () => Holder) {
    this.#holder = holder;
  }

  get waiting(): HeldWrite[] {
    return this.#all.filter(({ state }) => state === 'waiting');
  }

  /** Gives the write that now waits, or else why it was stopped. */
  hold(attempt: Attempt, passage: Passage): HeldWrite | KeyporterError {
    const { record } = this.#holder();
    const stop = (code: KeyporterError['code'], why: string): KeyporterError => {
      passage.drop();
      return new KeyporterError(code, `${record.nameOf(attempt.request)} was stopped: ${why}`);
    };
    const twin = this.#all.find((held) => held.state !== 'sent' && isSame(held.attempt.request, attempt.request));
    if (twin?.state === 'waiting') {
      void twin.takeOver(passage);
      return twin;
    }
    if (twin?.state === 'unsent')
      return stop('request_closed', 'the page tried it again, and it has not been allowed.');
    if (twin)
      return stop('conflict', 'the page tried it again, and it has been sent once already. Open the page anew.');
    for (const held of this.waiting)
      if (this.#replaces(attempt, held.attempt)) held.withdraw('a newer one took its place');
    if (this.waiting.length >= MOST_WAITING)
      return stop(
        'too_many_requests',
        `${MOST_WAITING} writes of this page wait for a person. Wait for those answers.`,
      );
    const held = new HeldWrite(this.#holder(), attempt, passage);
    this.#all = [
      ...this.#all.filter((each, place) => each.state === 'waiting' || place >= this.#all.length - MOST_WAITING),
      held,
    ];
    return held;
  }

  /** From now on a write that was tried before is one that the agent wants again. */
  noteStep(): void {
    this.#all = this.#all.filter(({ state }) => state === 'waiting' || state === 'sending');
  }

  withdrawAll(why: string): void {
    for (const held of this.waiting) held.withdraw(why);
  }

  /** A step that is taken again sends other bytes if its form has a new token, a time or a corrected value. */
  #replaces(newer: Attempt, older: Attempt): boolean {
    if (newer.step === older.step || newer.effect.kind !== older.effect.kind) return false;
    const { record } = this.#holder();
    const [now, before] = [record.cardOf(newer), record.cardOf(older)];
    return (
      now.url === before.url && (newer.step?.key === older.step?.key || isDeepStrictEqual(now.fields, before.fields))
    );
  }
}

function isSame(one: WireRequest, other: WireRequest): boolean {
  const isAlike = one.method === other.method && one.type === other.type && one.url.href === other.url.href;
  return isAlike && one.body !== undefined && contentOf(one) === contentOf(other);
}

/** Each copy of a form with files has another boundary. */
function contentOf({ body, headers }: WireRequest): string | undefined {
  const boundary = /boundary=(.+)/.exec(headers['content-type'] ?? '')?.[1];
  const text = body && Buffer.from(body).toString('latin1');
  return boundary ? text?.replaceAll(boundary, '') : text;
}
