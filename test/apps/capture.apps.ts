import { TOTP } from 'otpauth';
import type { Page } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { startCapture } from '../features/imports/command.ts';
import { useDisplay } from '../features/imports/display.ts';
import { press, usePersonsBrowser } from '../features/imports/extension.ts';
import { signIn } from '../features/imports/sites.ts';
import { useGateway } from '../support/fixtures.ts';
import { startApp } from './app.ts';

const gateway = useGateway();
const display = useDisplay();
const browser = usePersonsBrowser(gateway, display);
beforeAll(() => browser.install().then(() => undefined));

describe.each(['django-admin', 'gitea'] as const)('%s', (name) => {
  let app: Awaited<ReturnType<typeof startApp>>;
  beforeAll(async () => {
    app = await startApp(name);
  });

  async function signInByHand(page: Page) {
    await signIn(page, app);
    if (!app.totpSecret) return;
    // A code is good only once, and another test may have used the current one.
    const totp = new TOTP({ secret: app.totpSecret });
    await page.waitForTimeout(totp.remaining() + 500);
    await page.locator('input[name=passcode]').fill(totp.generate());
    await Promise.all([page.waitForURL((url) => !url.pathname.includes('two_factor')), page.keyboard.press('Enter')]);
  }

  test('is captured with the extension', async () => {
    const { site, read } = await gateway.connect({ url: app.protectedUrl, signInUrl: app.loginUrl });
    const dialog = await browser.openDialog(site.id);
    const extension = await browser.openExtension(dialog);
    await signInByHand(await browser.allow(extension));
    await press(extension, 'Save signed-in session');
    await dialog.getByText('the site accepted it').waitFor();
    expect(await read(app.protectedUrl)).toContain(app.marker);
  });

  test('is captured with the command', async () => {
    const agent = await gateway.addAgent();
    const args = [app.loginUrl, '--name', `${name} by command`, '--agents', agent.name];
    const run = startCapture(display, args, { KEYPORTER_HOME: gateway.home });
    await signInByHand(await run.page());
    run.pressEnter();
    expect(await run.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('The site accepts it') });
    expect((await agent.client.tool('authenticated_fetch', { url: app.protectedUrl })).text).toContain(app.marker);
    expect(run.profiles()).toEqual([]);
  });
});
