import type { CdpSession } from './cdp.ts';

/**
 * Keeps a tab that Chromium opens by itself, as for Control and a click on a link, from loading anything (promise 3).
 * Such a tab has no opener, so no window's guard is on it. The shell leaves it paused, but the full browser does not.
 */
export class StrayTabs {
  readonly #root: CdpSession;
  readonly #ids = new Set<string>();

  constructor(root: CdpSession) {
    this.#root = root;
  }

  /** Has every document pass here first. A tab's top frame has the id of its target. */
  async stopLoads(): Promise<void> {
    const root = this.#root;
    root.on('Target.attachedToTarget', ({ targetInfo: { type, openerId, targetId } }) => {
      if (type === 'page' && !openerId) this.#ids.add(targetId);
    });
    root.on('Fetch.requestPaused', ({ requestId, frameId }) => {
      if (this.#ids.has(frameId)) root.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      else root.post('Fetch.continueRequest', { requestId });
    });
    await root.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
  }

  /** For a tab that a window has asked for, and will guard. */
  claim(targetId: string): void {
    this.#ids.delete(targetId);
  }
}
