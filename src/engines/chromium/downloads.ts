import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Chromium } from './chromium.ts';
import type { Tab } from './tab.ts';

/** A finished download: its bytes, or why there are none. The name is the site's suggestion. */
export type Download = { url: string; name: string } & (
  | { bytes: Buffer; error?: undefined }
  | { bytes?: undefined; error: KeyporterError }
);

/** Downloads that nobody has taken yet may fill this much memory together. */
const UNTAKEN_BYTES = 2 * LIMITS.responseBytes;

interface Running {
  url: string;
  name: string;
  tab: Tab;
  error?: KeyporterError;
}

/** Has a context write its downloads to a folder of its own. Gives the function that removes it. */
export function allowDownloads(chromium: Chromium, browserContextId: string): () => Promise<void> {
  const downloadPath = join(chromium.folder, browserContextId);
  chromium.root.post('Browser.setDownloadBehavior', {
    behavior: 'allowAndName',
    browserContextId,
    downloadPath,
    eventsEnabled: true,
  });
  return () => rm(downloadPath, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}

/** The downloads of one window. Chromium can only write them to a file, which is read and removed at once. */
export class Downloads {
  readonly #chromium: Chromium;
  readonly #browserContextId: string;
  readonly #folder: string;
  readonly #running = new Map<string, Running>();
  readonly #stopListening: (() => void)[];
  readonly #finished: Download[] = [];

  /** @param tabOf Finds the tab that waits for a frame's download, if the frame is one of this window's. */
  constructor(chromium: Chromium, browserContextId: string, tabOf: (frameId: string) => Tab | undefined) {
    this.#chromium = chromium;
    this.#browserContextId = browserContextId;
    this.#folder = join(chromium.folder, browserContextId);
    const { root } = chromium;
    this.#stopListening = [
      root.on('Browser.downloadWillBegin', ({ guid, frameId, url, suggestedFilename: name }) => {
        const tab = tabOf(frameId);
        if (!tab) return;
        this.#running.set(guid, { url, name, tab });
        tab.activity.begin(guid, LIMITS.responseMs);
        tab.activity.end('download');
      }),
      root.on('Browser.downloadProgress', (event) => void this.#progress(event)),
    ];
  }

  take(): Download[] {
    return this.#finished.splice(0);
  }

  /** Chromium removes the file of a download that is cancelled. */
  close(): void {
    for (const stop of this.#stopListening) stop();
    for (const guid of this.#running.keys()) this.#cancel(guid);
  }

  #cancel(guid: string): void {
    this.#chromium.root.post('Browser.cancelDownload', { guid, browserContextId: this.#browserContextId });
  }

  async #progress({ guid, state, totalBytes, receivedBytes }: Protocol.Browser.DownloadProgressEvent): Promise<void> {
    const running = this.#running.get(guid);
    if (!running) return;
    const untaken = this.#finished.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
    if (Math.max(totalBytes, receivedBytes) > Math.min(LIMITS.responseBytes, UNTAKEN_BYTES - untaken)) {
      running.error = tooLarge();
      this.#cancel(guid);
    }
    if (state === 'inProgress') return;
    this.#running.delete(guid);
    const { url, name, tab, error } = running;
    const path = join(this.#folder, guid);
    const bytes = error ? undefined : await readFile(path).catch(() => undefined);
    await rm(path, { force: true }).catch(() => undefined);
    this.#finished.push(bytes ? { url, name, bytes } : { url, name, error: error ?? interrupted() });
    tab.activity.end(guid);
  }
}

function tooLarge(): KeyporterError {
  return new KeyporterError(
    'response_too_large',
    `The download is over the limit of ${LIMITS.responseBytes / 2 ** 20} MB. Export a smaller part.`,
  );
}

function interrupted(): KeyporterError {
  return new KeyporterError('site_error', 'The download broke off or was refused. Try it again.');
}
