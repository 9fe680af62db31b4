import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import type { CdpSession } from './cdp.ts';
import { OUTLIVING } from './senders.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

const MOST_UNDER_WAY = 10_000;

/**
 * Stops, for the whole of Chromium, what would get past the guards of its windows (promises 3 and 9).
 *
 * A guard ends with its target. Chromium then sends what was still paused, and all that the closing page sends last,
 * so such a request goes only if a guard has let it.
 *
 * A tab that Chromium opens by itself, as for Control and a click on a link, has no opener, so no guard is on it. The
 * shell leaves it paused, but the full browser does not.
 */
export class LastCheck {
  readonly #root: CdpSession;
  readonly #strayTabs = new Set<string>();
  /** How many requests of each name a guard has let go. */
  readonly #passed = new LRUCache<string, number>({ max: MOST_UNDER_WAY });

  constructor(root: CdpSession) {
    this.#root = root;
  }

  async start(runsStrayTabs: boolean): Promise<void> {
    const root = this.#root;
    root.on('Target.attachedToTarget', ({ targetInfo: { type, openerId, targetId } }) => {
      if (runsStrayTabs && type === 'page' && !openerId) this.#strayTabs.add(targetId);
    });
    root.on('Fetch.requestPaused', (paused) => {
      const { requestId } = paused;
      if (this.#mayGo(paused)) root.post('Fetch.continueRequest', { requestId });
      else root.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    });
    const types = runsStrayTabs ? [...OUTLIVING, 'Document' as const] : OUTLIVING;
    await root.send('Fetch.enable', { patterns: types.map((resourceType) => ({ resourceType })) });
  }

  /** For a tab that a window has asked for, and will guard. */
  claim(targetId: string): void {
    this.#strayTabs.delete(targetId);
  }

  /** For a request that a guard is letting go. */
  expect(paused: Paused): void {
    const name = nameOf(paused);
    if (OUTLIVING.includes(paused.resourceType)) this.#passed.set(name, (this.#passed.get(name) ?? 0) + 1);
  }

  #mayGo(paused: Paused): boolean {
    // A tab's top frame has the id of its target.
    if (paused.resourceType === 'Document') return !this.#strayTabs.has(paused.frameId);
    const name = nameOf(paused);
    const count = this.#passed.get(name) ?? 0;
    if (count > 1) this.#passed.set(name, count - 1);
    else this.#passed.delete(name);
    // Chromium makes a preflight itself, for a request that has been let go.
    return count > 0 || paused.request.method === 'OPTIONS';
  }
}

function nameOf({ networkId, request }: Paused): string {
  return networkId ?? `${request.method} ${request.url}`;
}
