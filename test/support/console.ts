import { join } from 'node:path';
import axe from 'axe-core';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { DESKTOP, launchChromium, newConsolePage, PHONE } from './console-browser.ts';
import type { TestGateway } from './gateway.ts';

/**
 * One Chromium for a test file. `open` shows a path of the built console, signed in as the owner, with another
 * `token`, or signed out with `token: null`. The test fails on a page error or a violation of the page's policy.
 */
export function useConsole(gateway: TestGateway) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  return async function open(path: string, { token = gateway.ownerToken.reveal() as string | null } = {}) {
    const page = await newConsolePage(browser, gateway.url, token);
    const faults = watchFaults(page);
    onTestFinished(async () => {
      await page.context().close();
      expect(faults).toEqual([]);
    });
    await page.goto(path);
    return page;
  };
}

/** Collects page errors and policy violations. A refusal by the API is logged by Chromium too, and is no fault. */
export function watchFaults(page: Page) {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  return faults;
}

const VIEWS = [
  ['dark', 'dark', DESKTOP],
  ['phone', 'light', PHONE],
  ['light', 'light', DESKTOP],
] as const;

/** Contrast is the slowest rule. It is all that a theme changes, and a width does not change it. */
const RULES: Record<string, axe.RunOptions> = {
  dark: { runOnly: ['color-contrast'] },
  phone: { rules: { 'color-contrast': { enabled: false } } },
};

/** No axe violation and no sideways scrolling, in light, dark and on a phone. SCREENSHOTS names a folder for pictures. */
export async function expectAccessible(page: Page, name?: string) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const [view, colorScheme, viewport] of VIEWS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const folder = process.env.SCREENSHOTS;
    if (folder && name) await page.screenshot({ path: join(folder, `${name}-${view}.png`), fullPage: true });
    const faults = await page.evaluate(async (rules) => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        ...rules,
        resultTypes: ['violations'],
      });
      const boxes = [document.documentElement, ...document.querySelectorAll('dialog')];
      return [
        ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
        ...boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => `${box.tagName} scrolls sideways`),
      ];
    }, RULES[view]);
    expect(faults, `in the ${view} view`).toEqual([]);
  }
}
