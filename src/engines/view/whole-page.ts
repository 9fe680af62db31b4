import { setTimeout as sleep } from 'node:timers/promises';
import { PageGoneError } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import { ENDLESS_FEED, listNotes, SCROLL_LIMITS, STILL_LOADING } from './list-notes.ts';
import type { Form, Progress, Scope, Unread } from './outline.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';

/** What has loaded may itself hold something that loads on scrolling, or a list. */
const MOST_PASSES = 4;
const RETRY_MS = 20;

/** A request that follows a scroll is an answer to it and no poll, however often it has been made before. */
export function beginScroll(tab: Tab): void {
  tab.activity.beginStep();
}

export interface FrameUnread extends Unread {
  frame: Frame;
}

export interface WholePage<Reading> {
  reading: Reading;
  /** What is missing even so. */
  gaps: string[];
  /** It has more than the page showed before it was scrolled. */
  wasScrolled: boolean;
}

/** Reads a tab, and where it shows more as it is scrolled, scrolls through it, back again, and reads it once more. */
export async function readWhole<Reading extends { frames: FrameUnread[] }>(
  tab: Tab,
  form: Form,
  read: (scope: Scope) => Promise<Reading>,
): Promise<WholePage<Reading>> {
  const scroller = new Scroller(tab, form);
  let reading = await read('whole');
  let wasScrolled = false;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    let hasBrought = false;
    for (const unread of reading.frames) hasBrought = (await scroller.goThrough(unread)) || hasBrought;
    if (!hasBrought) break;
    wasScrolled = true;
    reading = await read('again');
  }
  const gaps = listNotes(reading.frames.flatMap(({ lists }) => lists));
  return { reading, gaps: [...gaps, ...scroller.gaps], wasScrolled };
}

class Scroller {
  readonly gaps = new Set<string>();
  readonly #tab: Tab;
  readonly #form: Form;
  #loads = 0;
  #loadsMs = 0;
  #rowsMs = 0;

  constructor(tab: Tab, form: Form) {
    this.#tab = tab;
    this.#form = form;
  }

  /** Tells whether the frame is worth reading again. */
  async goThrough({ frame, isLazy, canSweep }: FrameUnread): Promise<boolean> {
    const loads = isLazy && !this.gaps.has(ENDLESS_FEED);
    if (!loads && !canSweep) return false;
    try {
      if (canSweep) while (await this.#ask(frame, frame.call(inPage, 'nextList', this.#form))) await this.#sweep(frame);
      const hasBrought = (loads && (await this.#load(frame))) || canSweep;
      await this.#ask(frame, frame.call(inPage, 'goBack', this.#form, hasBrought));
      if (hasBrought) await this.#tab.settle();
      return hasBrought;
    } catch (error) {
      // The next reading is of the document that took its place.
      if (error instanceof PageGoneError) return this.#tab.settle().then(() => true);
      throw error;
    }
  }

  #ask<Value>(frame: Frame, call: Promise<Value>): Promise<Value | undefined> {
    return frame.parent ? unlessFrameFails(call) : call;
  }

  async #load(frame: Frame): Promise<boolean> {
    for (;;) {
      const start = performance.now();
      const { begun } = this.#tab.activity;
      beginScroll(this.#tab);
      const round = await this.#ask(frame, frame.call(inPage, 'loadMore', this.#form));
      if (!round?.hasMoved) return round?.hasBrought ?? false;
      const isAtRest = await this.#tab.settle();
      if (isAtRest) this.gaps.delete(STILL_LOADING);
      else if (this.#tab.activity.begun !== begun) this.gaps.add(STILL_LOADING);
      const isSpent = ++this.#loads > SCROLL_LIMITS.loads || this.#loadsMs > SCROLL_LIMITS.loadsMs;
      this.#loadsMs += performance.now() - start;
      if (!isSpent) continue;
      if (round.hasBrought) this.gaps.add(ENDLESS_FEED);
      return round.hasBrought;
    }
  }

  /** Each list gets a first look even when the time is up, so that none is left out of the count. */
  async #sweep(frame: Frame): Promise<void> {
    const { activity } = this.#tab;
    const start = performance.now();
    const spentMs = (): number => this.#rowsMs + performance.now() - start;
    for (let isRested = false, wasWaiting = false; ; ) {
      const { begun } = activity;
      beginScroll(this.#tab);
      const call: Promise<Progress> = frame.call(inPage, 'advance', this.#form, isRested, SCROLL_LIMITS.rows);
      const progress = (await this.#ask(frame, call)) ?? 'done';
      if (progress === 'done' || spentMs() > SCROLL_LIMITS.rowsMs) break;
      if (progress === 'waiting' && wasWaiting && activity.begun === begun) await sleep(RETRY_MS);
      wasWaiting = progress === 'waiting';
      isRested = wasWaiting || activity.begun !== begun;
      if (isRested) await this.#tab.settle();
    }
    this.#rowsMs = spentMs();
  }
}
