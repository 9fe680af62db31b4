import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Download } from '../chromium/downloads.ts';
import { fileIn } from '../fetch/sent-file.ts';
import type { ReadMode } from '../readable/document.ts';
import { readDocument } from '../readable/read.ts';
import type { SitePage } from '../session/site-page.ts';
import type { RunFile } from '../view/run-files.ts';
import type { Found } from './page-read.ts';

/** The page in which the browser wraps these files holds nothing of them. */
const SHOWN_IN_A_VIEWER = /^(?:image\/|audio\/|video\/|application\/pdf)/i;

export async function readDownload(
  { redactor }: Lease,
  url: string,
  { name, bytes }: RunFile,
  mode: ReadMode,
  contentType?: string,
): Promise<Found> {
  const reading = await readDocument({ bytes, contentType, fileName: name, url, mode, redactor }).catch(asRefusal);
  return { url: redactor.url(url), reading, notes: [], file: { name, bytes } };
}

/**
 * Has the browser load again, as a download, the file that it shows. A GET might be turned away.
 *
 * @returns Nothing if that fails and the file is text, which can be read as it was shown.
 */
export async function readShownFile(page: SitePage, mode: ReadMode): Promise<Found | undefined> {
  const { lease } = page;
  const { url, headers, method } = page.browser.tab;
  const type = headers['content-type'];
  const address = new URL(url.replace(/#.*/s, ''));
  const saved = method === 'GET' ? await download(page, address).catch(asRefusal) : undefined;
  const failure = saved instanceof KeyporterError ? saved : saved?.error;
  const body = saved instanceof KeyporterError ? undefined : saved?.bytes;
  const file = body && fileIn(address, { headers, body }, lease.redactor);
  if (file) return readDownload(lease, url, file, mode, type);
  if (!SHOWN_IN_A_VIEWER.test(type ?? '')) return undefined;
  const detail = 'The browser showed this file, but the site did not send it a second time, so it cannot be read.';
  throw failure ?? new KeyporterError('site_error', `${detail} Use browser_open and browser_screenshot.`);
}

function download(page: SitePage, url: URL): Promise<Download | undefined> {
  const { browser } = page;
  return page.inTurn(async () => {
    browser.guard.savesFiles = true;
    await page.goto(url).finally(() => {
      browser.guard.savesFiles = false;
    });
    await page.capture();
    return browser.takeDownloads()[0];
  });
}
