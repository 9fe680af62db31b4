import { describe, expect, test } from 'vitest';
import { startShop } from '../../../src/main/demo/shop.ts';
import { keyporter } from '../../cli/command.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { PATIENTLY, startCapture } from './command.ts';
import { useDisplay } from './display.ts';
import { SCATTERED_SESSION, signIn, startScatteredSite, summarise } from './sites.ts';

describe.runIf(process.platform === 'linux')('site capture', () => {
  const gateway = useGateway();
  const display = useDisplay();
  const capture = (args: string[], env = {}) => startCapture(display, args, { KEYPORTER_HOME: gateway.home, ...env });
  const siteNames = async () => (await gateway.owner.call('GET /api/v1/sites')).map(({ name }) => name);

  test('adds a site, lets the person try again, and leaves no profile', async () => {
    const shop = await using(startShop());
    const agent = await gateway.addAgent();
    const run = capture([`${shop.url}/orders`, '--name', 'shop', '--agents', agent.name, '--json']);
    const page = await run.page();
    await page.getByLabel('Password').waitFor();
    expect(await page.evaluate(() => [navigator.webdriver, 'PublicKeyCredential' in window])).toEqual([false, true]);
    run.pressEnter();
    await run.says('does not accept this session');
    await signIn(page, shop.login);
    await display.picture('capture-command');
    run.pressEnter();
    const { status, stdout, stderr } = await run.ended;
    expect(JSON.parse(stdout)).toMatchObject({
      verified: true,
      site: { name: 'shop', status: 'active', hasLogin: false },
    });
    expect([status, run.profiles()]).toEqual([0, []]);
    expect((await agent.client.tool('authenticated_fetch', { url: `${shop.url}/orders` })).text).toContain('#1001');
    for (const secret of [shop.login.password, ...shop.sessions]) {
      expect(stdout + stderr + gateway.storedText()).not.toContain(secret);
    }
  });

  test('a covered URL reconnects its site, and with no terminal closing the window saves', async () => {
    const shop = await using(startShop());
    const { site, read, status } = await gateway.connect({ url: `${shop.url}/orders`, name: 'old' });
    const [before, second] = [await siteNames(), await gateway.addAgent()];
    const run = capture([`${shop.url}/orders/1002`, '--agents', second.name, '--shared']);
    run.child.stdin.end();
    const page = await run.page();
    await signIn(page, shop.login);
    expect(await status()).toMatchObject({ shared: false, agents: [{}] });
    await page.close();
    expect(await run.ended).toMatchObject({ status: 0, stdout: expect.stringContaining(site.id) });
    expect(await siteNames()).toEqual(before);
    expect(await status()).toMatchObject({ status: 'active', shared: true, agents: [{}, {}] });
    expect(await read(`${shop.url}/orders`)).toContain('#1001');
  });

  test.each(['Enter', 'closing'])('on %s a remote gateway is sent just what is inside the boundary', async (way) => {
    const site = await using(startScatteredSite());
    const relay = await using(
      serve(async ({ method, url, headers: { authorization = '' }, body }, response) => {
        const headers = { authorization, 'content-type': 'application/json' };
        const reply = await fetch(gateway.url + url, { method, headers, body: body || undefined });
        response
          .writeHead(reply.status, { 'content-type': `${reply.headers.get('content-type')}` })
          .end(await reply.text());
      }),
    );
    const remote = { KEYPORTER_HOME: '/nonexistent', KEYPORTER_TOKEN: gateway.ownerToken.reveal() };
    const run = capture([site.url, '--sign-in-url', site.signInUrl, '--gateway', relay.url], remote);
    const page = await run.page();
    await expect.poll(() => page.title().catch(() => ''), PATIENTLY).toBe('Ready');
    await (way === 'Enter' ? run.pressEnter() : page.close());
    expect(await run.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('The site accepts it') });
    const sent = JSON.parse(relay.seen.find(({ method }) => method === 'PUT')?.body ?? '');
    // Nobody browses elsewhere in this window, so a partition under a sign-in provider belongs to the session.
    sent.cookies = sent.cookies.filter(({ name }: { name: string }) => name !== 'elsewhere');
    expect(summarise(sent)).toEqual({ ...SCATTERED_SESSION, ...(way === 'closing' && { session: [] }) });
  });

  test('a window closed without signing in leaves no site', async () => {
    const shop = await using(startShop());
    const run = capture([`${shop.url}/orders`, '--name', 'abandoned']);
    const page = await run.page();
    await page.getByLabel('Password').waitFor();
    await page.close();
    expect(await run.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('session_rejected') });
    expect(await siteNames()).not.toContain('abandoned');
    expect(run.profiles()).toEqual([]);
  });

  test('saving on the sign-in page of a site with a public home page is turned down', async () => {
    const site = await using(
      serve(({ url }, response) => {
        response.setHeader('set-cookie', 'visitor=1');
        const form = '<form method="post"><input name="username"><input name="password" type="password"></form>';
        response.end(url === '/login' ? `<h1>Sign in</h1>${form}` : '<h1>Today</h1><p>News for everyone.</p>');
      }),
    );
    const run = capture([site.url, '--sign-in-url', `${site.url}/login`, '--name', 'early']);
    const page = await run.page();
    await page.getByRole('heading').waitFor();
    await page.close();
    expect(await run.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('session_rejected') });
    expect(await siteNames()).not.toContain('early');
  });

  test('Ctrl-C removes the profile and puts the settings back', async () => {
    const shop = await using(startShop());
    const { site, status } = await gateway.connect({ url: shop.url, name: 'Interrupted' });
    const run = capture(['interrupted', '--domains', 'more.localhost']);
    await run.says('press Enter');
    expect((await status()).domains).toContain('more.localhost');
    run.child.kill('SIGINT');
    expect([(await run.ended).status, run.profiles()]).toEqual([130, []]);
    expect((await status()).domains).toEqual(site.domains);
  });

  test('the profile goes even when the command is killed', async () => {
    const run = capture([(await using(startShop())).url]);
    await run.says('press Enter');
    expect(run.profiles()).toHaveLength(1);
    run.child.kill('SIGKILL');
    await expect.poll(run.profiles, PATIENTLY).toEqual([]);
  });

  test('what is wrong is said before anyone signs in', async () => {
    const shop = await using(startShop());
    for (const name of ['one', 'two']) await gateway.connect({ url: shop.url, name });
    const before = await siteNames();
    const refusals = {
      site_ambiguous: [shop.url],
      'no site "typo"': ['typo'],
      public_suffix: [shop.url, '--name', 'three', '--domains', 'co.uk'],
    };
    for (const [cause, args] of Object.entries(refusals)) {
      const run = capture(args);
      expect(await run.ended).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
      expect(run.profiles()).toEqual([]);
    }
    const noDisplay = { KEYPORTER_HOME: gateway.home, DISPLAY: '', WAYLAND_DISPLAY: '' };
    expect((await keyporter(['site', 'capture', 'one'], noDisplay)).stderr).toContain('no display');
    expect((await capture(['one'], { KEYPORTER_BROWSER: '/nonexistent' }).ended).stderr).toContain('browser_missing');
    expect([await siteNames(), shop.counts.signIns]).toEqual([before, 0]);
  });
});
