import { register } from 'node:module';
import { TOTP } from 'otpauth';
import type { Browser, Frame, Locator, Page, Request } from 'playwright-core';
import type { App } from '../../test/apps/app.ts';
import { DESKTOP } from '../../test/support/console-browser.ts';
import type { Sight } from '../page/visible.ts';

register('../../build/script-hooks.ts', import.meta.url);
const { default: source } = await import('../page/visible.ts?script');

/** A page is drawn once its text has stood still for this long, with no request under way. */
const QUIET_MS = 1000;
/** A request that is older than this is a long poll. */
const LONG_POLL_MS = 3000;
const PAGE_MS = 20_000;
const GLANCE_MS = 330;

/** An ordinary browser with a session of its own. */
export interface Person {
  /** The drawn page and where it ended up. Nothing for a download, an error or anything else that is no page. */
  see(url: string): Promise<(Sight & { url: string }) | undefined>;
  close(): Promise<void>;
}

export async function signInAsPerson(browser: Browser, app: App): Promise<Person> {
  const httpCredentials = { username: app.username, password: app.password, origin: app.url };
  const page = await browser.newPage({ viewport: DESKTOP, acceptDownloads: false, httpCredentials });
  const underWay = new Map<Request, number>();
  page.on('request', (request) => underWay.set(request, performance.now()));
  page.on('requestfinished', (request) => underWay.delete(request));
  page.on('requestfailed', (request) => underWay.delete(request));

  async function whenDrawn(awaited: string): Promise<Sight> {
    const start = performance.now();
    let [sight, since] = [await lookAt(page), start];
    while (performance.now() - since < QUIET_MS && performance.now() - start < PAGE_MS) {
      await page.waitForTimeout(GLANCE_MS);
      const next = await lookAt(page);
      const loading = [...underWay.values()].some((sent) => performance.now() - sent < LONG_POLL_MS);
      // Digits are left out, so that a clock is no change.
      const changed = next.text.replace(/\d/g, '') !== sight.text.replace(/\d/g, '');
      if (loading || changed || !next.text.trim() || !next.text.includes(awaited)) since = performance.now();
      sight = next;
    }
    return sight;
  }

  await signIn(page, app, () => whenDrawn(''));
  return {
    async see(url) {
      const response = await page.goto(url).catch(() => undefined);
      const isPage = response?.ok() && response.headers()['content-type']?.includes('html');
      const awaited = url === app.protectedUrl ? app.marker : '';
      const seen = isPage ? { ...(await whenDrawn(awaited)), url: page.url() } : undefined;
      if (awaited && !seen?.text.includes(awaited)) throw new Error(`The browser sees no marker at ${page.url()}.`);
      // An open page would take processor time from the fetches, and the next hash route would load nothing.
      await page.goto('about:blank').catch(() => page.goto('about:blank'));
      return seen;
    },
    close: () => page.close(),
  };
}

/** Answers what the application asks, in the order in which a sign-in asks. */
async function signIn(page: Page, app: App, whenDrawn: () => Promise<unknown>): Promise<void> {
  async function givePassword(field: Locator): Promise<void> {
    const name = field.locator('xpath=preceding::input[not(@type) or @type="text" or @type="email"][1]');
    if (app.username) await name.fill(app.username);
    await field.fill(app.password);
    await field.press('Enter');
  }
  async function giveCode(field: Locator, periodsAhead: number): Promise<void> {
    await field.fill(new TOTP({ secret: app.totpSecret }).generate({ timestamp: Date.now() + periodsAhead * 30_000 }));
    await field.press('Enter');
  }
  const click = (button: Locator): Promise<void> => button.click();
  const code = page.locator('input[autocomplete=one-time-code]');
  const steps = [
    [page.getByRole('button', { name: /^sign in with/i }), click],
    [page.locator('input[type=password]:visible'), givePassword],
    // A code is good only once. Those of the last and the next period leave the current one for Keyporter.
    [code, (field: Locator) => giveCode(field, -1)],
    [code, (field: Locator) => giveCode(field, 1)],
    [page.getByRole('button', { name: /^authorize/i }), click],
  ] as const;
  await page.goto(app.loginUrl);
  await whenDrawn();
  for (const [asking, answer] of steps) {
    if (!(await asking.first().isVisible())) continue;
    await answer(asking.first());
    await whenDrawn();
  }
  await page.goto('about:blank');
}

async function lookAt(page: Page): Promise<Sight> {
  // A frame that is going somewhere else shows nothing yet.
  const looks = await Promise.all(page.frames().map((frame) => lookInto(frame).catch(() => [])));
  const sights = looks.flat();
  return {
    text: sights.map(({ text }) => text).join(' '),
    names: sights.map(({ names }) => names).join(' '),
    links: sights.flatMap(({ links }) => links),
  };
}

async function lookInto(frame: Frame): Promise<Sight[]> {
  if (!frame.url() || frame.url().startsWith('chrome-error:')) return [];
  for (let inner = frame, outer = frame.parentFrame(); outer; inner = outer, outer = outer.parentFrame()) {
    const code = await outer.evaluateHandle<typeof import('../page/visible.ts')>(source);
    const element = await inner.frameElement();
    if (!(await code.evaluate(({ isVisible }, holder) => isVisible(holder as Element), element))) return [];
  }
  return [await frame.evaluate<Sight>(`${source}.look()`)];
}
