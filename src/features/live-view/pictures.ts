import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveFrame } from '../../contract/api/requests.ts';
import { startScreencast } from '../../engines/chromium/screencast.ts';
import type { Tab } from '../../engines/chromium/tab.ts';

const FIRST_PICTURE_MS = 2000;

/** The latest picture of a live view. Only that one is kept, so a slow connection skips pictures and never lags. */
export class Pictures {
  latest: LiveFrame | undefined;
  watchers = 0;
  readonly #changes = new EventEmitter();
  #tab: Tab | undefined;
  #startedAt = 0;
  #stop: (() => void) | undefined;

  /** Takes pictures of this tab from now on, or of none. */
  show(tab: Tab | undefined): void {
    // Under load a still page may give no first picture, and then never one.
    const isUnanswered = tab && !this.latest && performance.now() - this.#startedAt > FIRST_PICTURE_MS;
    if (tab === this.#tab && !isUnanswered) return;
    this.#startedAt = performance.now();
    this.#stop?.();
    this.#tab = tab;
    this.latest = undefined;
    this.#stop =
      tab &&
      startScreencast(tab, (frame) => {
        this.latest = frame;
        this.#changes.emit('frame');
      });
  }

  /** Waits for the next picture, but no longer than this. */
  async next(withinMs: number): Promise<void> {
    const over = new AbortController();
    const { signal } = over;
    await Promise.race([once(this.#changes, 'frame', { signal }), sleep(withinMs, undefined, { signal })]);
    over.abort();
  }
}
