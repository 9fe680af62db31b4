import { isDeepStrictEqual } from 'node:util';
import type { LiveEvent, LiveFrame, LiveState } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LIVE_LIMITS } from './limits.ts';
import type { LiveView } from './live-view.ts';

const POLL_MS = 100;
const CHECK_MS = 1000;
/** Proxies hang up on a stream that says nothing. */
const REPEAT_MS = 15_000;

/**
 * What happens in a live view, until it closes or the watcher may watch no longer.
 *
 * @param mayGoOn Asked every second.
 */
export function watch(view: LiveView, mayGoOn: () => Promise<boolean>): AsyncGenerator<LiveEvent> {
  if (view.pictures.watchers < LIVE_LIMITS.watchers) return eventsOf(view, mayGoOn);
  throw new KeyporterError('too_many_requests', 'This live view is open in several windows. Close one of them.');
}

async function* eventsOf(view: LiveView, mayGoOn: () => Promise<boolean>): AsyncGenerator<LiveEvent> {
  const { pictures } = view;
  const sent: { state?: LiveState; frame?: LiveFrame; at: number } = { at: 0 };
  let checkedAt = Number.NEGATIVE_INFINITY;
  pictures.watchers++;
  try {
    while (!view.closed) {
      const now = performance.now();
      if (now - checkedAt >= CHECK_MS) {
        if (!(await mayGoOn())) return;
        view.watchedAt = checkedAt = now;
      }
      const state = view.state();
      pictures.show(state.busy ? undefined : view.page.browser.tab);
      const frame = pictures.latest;
      if (now - sent.at >= REPEAT_MS || !isDeepStrictEqual(state, sent.state)) {
        Object.assign(sent, { state, at: now });
        yield { event: 'state', data: state };
      } else if (frame && frame !== sent.frame) {
        sent.frame = frame;
        yield { event: 'frame', data: frame };
      } else await pictures.next(POLL_MS);
    }
    yield { event: 'closed', data: {} };
  } finally {
    if (--pictures.watchers === 0) pictures.show(undefined);
  }
}
