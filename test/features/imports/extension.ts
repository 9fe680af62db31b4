import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { type BrowserContext, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { findChromiums } from '../../../src/engines/chromium/find-chromium.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { PATIENTLY } from './command.ts';
import { type Display, NO_OUTSIDE_NAMES } from './display.ts';

export const press = (page: Page, name: string | RegExp) => page.getByRole('button', { name }).click();

/** A person's visible Chromium for a test file, signed in to the console. */
export function usePersonsBrowser(gateway: TestGateway, display: Display) {
  const folder = mkdtempSync(join(tmpdir(), 'keyporter-test-'));
  let context: BrowserContext;
  beforeAll(async () => {
    context = await chromium.launchPersistentContext('', {
      executablePath: findChromiums({ visible: true })[0],
      headless: false,
      viewport: null,
      env: { ...process.env, ...display.env },
      ignoreDefaultArgs: ['--disable-extensions'],
      args: [...NO_OUTSIDE_NAMES, '--enable-unsafe-extension-debugging'],
    });
    await context.addInitScript(
      ({ origin, token }) => void (location.origin === origin && localStorage.setItem('keyporter.token', token)),
      { origin: gateway.url, token: gateway.ownerToken.reveal() },
    );
  });
  afterEach(async () => {
    for (const page of context.pages().slice(1)) await page.close();
    await context.clearCookies();
  });
  afterAll(async () => {
    await context.close();
    rmSync(folder, { recursive: true });
  });
  const opened = async (action: () => Promise<unknown>) =>
    (await Promise.all([context.waitForEvent('page'), action()]))[0];

  return {
    newPage: () => context.newPage(),

    /** Downloads the extension and loads it unpacked. Returns its id. */
    async install() {
      const zip = await (await fetch(`${gateway.url}/extension.zip`)).arrayBuffer();
      for (const [name, bytes] of Object.entries(unzipSync(new Uint8Array(zip))))
        writeFileSync(join(folder, name), bytes);
      const session = await context.browser()?.newBrowserCDPSession();
      return (await session?.send('Extensions.loadUnpacked', { path: folder }))?.id;
    },

    /** The Connect dialog of a site, on the extension's way. */
    async openDialog(siteId: string) {
      const page = await context.newPage();
      await page.goto(`${gateway.url}/sites/${siteId}`);
      await page
        .getByRole('button', { name: /^(Re)?connect/i })
        .first()
        .click();
      await press(page, 'Use the Chrome extension');
      return page;
    },

    openExtension: (dialog: Page) => opened(() => press(dialog, 'Open the extension')),

    /** Presses Allow in the extension and in Chrome's own question. Returns the sign-in page. */
    async allow(extension: Page) {
      const signInPage = context.waitForEvent('page', PATIENTLY);
      await expect.poll(() => tryToAllow(extension, display), PATIENTLY).toBe(true);
      return signInPage;
    },

    /** The websites that the extension may read now. */
    async permitted() {
      const worker = context.serviceWorkers().findLast((each) => each.url().startsWith('chrome-extension:'));
      return worker?.evaluate('chrome.permissions.getAll().then(({ origins }) => origins.sort())');
    },
  };
}

/** Chrome's question starts on Deny and takes no yes for half a second. It is not asked twice for the same hosts. */
async function tryToAllow(extension: Page, display: Display) {
  const isAllowed = () => extension.evaluate('chrome.permissions.getAll().then(({ origins }) => origins.length > 0)');
  if (await isAllowed()) return true;
  if (await extension.getByRole('button', { name: 'Allow' }).isEnabled()) await press(extension, 'Allow');
  await extension.waitForTimeout(1000);
  if (await isAllowed()) return true;
  await display.picture('capture-prompt');
  await display.xdotool('search', '--onlyvisible', '--name', '^Keyporter$', 'windowfocus', '--sync');
  await display.xdotool('key', 'Tab', 'space', 'sleep', '0.3');
  return isAllowed();
}
