import { beforeAll, describe, expect, test } from 'vitest';
import { startShop } from '../../../src/main/demo/shop.ts';
import { expectAccessible, watchFaults } from '../../support/console.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { PATIENTLY } from './command.ts';
import { useDisplay } from './display.ts';
import { press, usePersonsBrowser } from './extension.ts';
import { SCATTERED_SESSION, signIn, startScatteredSite, summarise } from './sites.ts';

describe.runIf(process.platform === 'linux')('the extension', () => {
  const gateway = useGateway();
  const display = useDisplay();
  const browser = usePersonsBrowser(gateway, display);

  test('the console shows how to load it, and notices when it is there', async () => {
    const shop = await using(startShop());
    const { site } = await gateway.connect({ url: shop.url, name: 'News', login: shop.login });
    const dialog = await browser.openDialog(site.id);
    const faults = watchFaults(dialog);
    await dialog.getByRole('link', { name: 'Download the extension' }).waitFor();
    await expectAccessible(dialog, 'capture-install');
    expect(await browser.install()).toBe((await gateway.owner.call('GET /api/v1/extension')).id);
    await dialog.getByText('The extension is ready').waitFor();
    await press(dialog, 'Back');
    await press(dialog, 'Run a command');
    await dialog.getByText(`keyporter site capture ${site.id}`).waitFor();
    await expectAccessible(dialog, 'capture-command-way');
    await gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id });
    await dialog.waitForResponse(/\/api\/v1\/audit/);
    expect(await dialog.getByText('News is signed in').count()).toBe(0);
    const body = Buffer.from(`Cookie: shop_session=${[...shop.sessions][0]}`);
    await gateway.owner.call('PUT /api/v1/sites/{id}/session', {
      id: site.id,
      query: { url: `${shop.url}/orders` },
      body,
    });
    await dialog.getByText('News is signed in').waitFor();
    expect(faults).toEqual([]);
  });

  describe('once loaded', () => {
    beforeAll(() => browser.install().then(() => undefined));

    test('a session is refused until the person has signed in, and access is given back', async () => {
      const shop = await using(startShop());
      const { site, read } = await gateway.connect({ url: `${shop.url}/orders`, name: 'Demo <b>Shop</b>' });
      const dialog = await browser.openDialog(site.id);
      const extension = await browser.openExtension(dialog);
      const faults = watchFaults(extension);
      await extension.getByRole('heading', { name: 'Connect Demo <b>Shop</b>' }).waitFor();
      expect(await browser.permitted()).toEqual([]);
      const page = await browser.allow(extension);
      expect(await browser.permitted()).toEqual(['*://127.0.0.1/*']);
      await page.getByLabel('Password').waitFor();
      await press(extension, 'Save signed-in session');
      for (const place of [extension, dialog]) await place.getByText('does not accept this session').waitFor();
      await signIn(page, shop.login);
      await display.picture('capture-extension');
      await expectAccessible(extension, 'capture-save');
      await press(extension, 'Save signed-in session');
      for (const place of [extension, dialog]) await place.getByText('the site accepted it').waitFor();
      await expectAccessible(extension, 'capture-saved');
      expect([await browser.permitted(), faults]).toEqual([[], []]);
      expect(await read(`${shop.url}/orders`)).toContain('#1001');
      expect(await extension.evaluate('indexedDB.databases().then(all => all.length + localStorage.length)')).toBe(0);
    });

    test('it hands over all that is inside the boundary, and nothing else', async () => {
      const scattered = await using(startScatteredSite());
      const { site } = await gateway.connect({ url: scattered.url, signInUrl: scattered.signInUrl, name: 'Plans' });
      const dialog = await browser.openDialog(site.id);
      const extension = await browser.openExtension(dialog);
      await extension.getByText('Chrome also names corp.localhost').waitFor();
      await expectAccessible(extension, 'capture-allow');
      const page = await browser.allow(extension);
      expect(await browser.permitted()).toEqual(['*://*.app.corp.localhost/*', '*://corp.localhost/*']);
      await expect.poll(() => page.title().catch(() => ''), PATIENTLY).toBe('Ready');
      const upload = dialog.waitForRequest(/\/session/);
      await press(extension, 'Save signed-in session');
      expect(summarise((await upload).postDataJSON())).toEqual(SCATTERED_SESSION);
      await dialog.getByText('Plans is signed in').waitFor();
    });

    test('closing the dialog closes the window and gives access back', async () => {
      const { site } = await gateway.connect({ url: (await using(startShop())).url });
      const dialog = await browser.openDialog(site.id);
      const extension = await browser.openExtension(dialog);
      await browser.allow(extension);
      expect(await browser.permitted()).toHaveLength(1);
      await Promise.all([extension.waitForEvent('close'), press(dialog, 'Back')]);
      await expect.poll(browser.permitted, PATIENTLY).toEqual([]);
    });

    test('no other page can reach it, on another port or by another name', async () => {
      const { id } = await gateway.owner.call('GET /api/v1/extension');
      const other = await using(serve((_, response) => response.end('Another program')));
      const page = await browser.newPage();
      const answerAt = async (url: string) => {
        await page.goto(url);
        return page.evaluate(`window.chrome.runtime?.sendMessage('${id}', 'hello').catch(() => undefined)`);
      };
      expect(await answerAt(gateway.url)).toBe(true);
      expect(await answerAt(other.url)).toBeUndefined();
      expect(await page.evaluate('typeof window.chrome.runtime')).toBe('undefined');
      expect(await answerAt(gateway.url.replace('127.0.0.1', 'localhost'))).toBeUndefined();
    });
  });
});
