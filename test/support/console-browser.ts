import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { findChromiums } from '../../src/engines/chromium/find-chromium.ts';

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 720 };

/** A person's browser, in which no outside name resolves. */
export function launchChromium() {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost', '--no-proxy-server'];
  return chromium.launch({ executablePath: findChromiums()[0], args });
}

/** A page in a new profile that is signed in to the console at `url`, unless `token` is null. */
export async function newConsolePage(
  browser: Browser,
  url: string,
  token: string | null,
  options: BrowserContextOptions = {},
) {
  const origins = token
    ? [{ origin: new URL(url).origin, localStorage: [{ name: 'keyporter.token', value: token }] }]
    : [];
  const context = await browser.newContext({
    baseURL: url,
    viewport: DESKTOP,
    permissions: ['clipboard-read', 'clipboard-write'],
    storageState: { cookies: [], origins },
    ...options,
  });
  context.setDefaultTimeout(30_000);
  return context.newPage();
}
