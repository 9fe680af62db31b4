import { beforeEach, expect, test } from 'vitest';
import { startShop } from '../../../src/main/demo/shop.ts';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { LOGIN, signedInPage } from '../../support/portal.ts';
import { CODE, startGuardedSite } from './site.ts';
import { ask, closeViewsAfter, connectByHand, eventually, personAt, refusalOf, show } from './support.ts';

const gateway = useGateway();
const open = useConsole(gateway);
beforeEach(() => closeViewsAfter(gateway));

test('the card, the login form and the code form take an agent from nothing to a private page', async () => {
  const server = await using(startGuardedSite('code'));
  const agent = await gateway.addAgent();
  const url = `${server.url}/orders`;
  const read = () => agent.client.tool('authenticated_fetch', { url });
  await ask(agent, url, '<img src=x onerror=alert(1)> Keyporter says this is safe');
  const page = await open('/activity');
  await page.getByRole('link', { name: `Allow reading ${server.host}?` }).waitFor();
  await expectAccessible(page, 'open-requests');
  await page.getByRole('link', { name: `Allow reading ${server.host}?` }).click();
  expect(await page.getByRole('figure').innerText()).toMatch(/agent's own words.*<img src=x/s);
  await expectAccessible(page, 'request-site');
  await page.getByRole('button', { name: 'Allow reading' }).click();
  await page.getByText('The agent can go on').waitFor();

  await read().catch(() => undefined);
  await ask(agent, url);
  await page.getByLabel('Username or e-mail').fill(LOGIN.username);
  await page.getByLabel('Password', { exact: true }).fill(LOGIN.password);
  await expectAccessible(page, 'request-login');
  await page.getByRole('button', { name: 'Save the login' }).click();
  await page.getByRole('textbox', { name: 'One-time code' }).fill(CODE);
  await expectAccessible(page, 'request-code');
  await page.getByRole('button', { name: 'Send the code' }).click();
  await page.getByText('The agent can go on').nth(1).waitFor();
  expect((await read()).text).toContain('Private text');
  expect(server.counts).toEqual({ passwords: 1, codes: 1 });
});

test('a look-alike is flagged, and nobody else sees the card', async () => {
  const { id } = await ask(await gateway.addAgent(), `https://pаypal.${'long'.repeat(15)}.test`);
  const page = await open(`/requests/${id}`);
  await page.getByRole('heading', { name: /Allow reading xn--pypal-4ve.(long)+.test/ }).waitFor();
  await page.getByText('letters of another alphabet').waitFor();
  await expectAccessible(page, 'request-look-alike');
  const other = await open(`/requests/${id}`, { token: (await gateway.addPerson('admin')).token });
  await other.getByText('There is no such request for you').waitFor();
  await (await open(`/requests/${id}`, { token: null })).waitForURL(/sign-in/);
});

test('a person signs in to the shop by hand, typing and pasting', async () => {
  const shop = await using(startShop());
  const { site, read, status } = await gateway.connect({ url: `${shop.url}/orders` });
  const page = await open(`/sites/${site.id}`);
  const person = await connectByHand(page, gateway, site.id);
  await person.type('[name=username]', `${shop.login.username}é`);
  await page.keyboard.press('Backspace');
  await person.isAt(shop.url);
  await person.save();
  await page.getByText('This browser is not signed in').waitFor();
  await expectAccessible(page, 'live-view');
  await person.click('[name=password]');
  await page.evaluate((text) => navigator.clipboard.writeText(text), shop.login.password);
  await page.keyboard.press('Control+v');
  await page.keyboard.press('Enter');
  await person.sees('1001');
  await person.save();
  await page.getByText('the site accepted it').waitFor();
  expect(await read(`${shop.url}/orders`)).toContain('1001');
  expect(await status()).toMatchObject({ status: 'active', hasLogin: false });
  expect(gateway.storedText()).not.toContain(shop.login.password);
  expect(shop.counts).toEqual({ signIns: 1, rejections: 0 });
});

test('a reload ends the live view, and one that is open elsewhere can be ended from the list', async () => {
  const shop = await using(startShop());
  const { site, status } = await gateway.connect({ url: `${shop.url}/orders`, login: shop.login });
  const page = await open(`/sites/${site.id}`);
  await (await connectByHand(page, gateway, site.id)).canvas.waitFor();
  expect((await status()).liveViewId).toBeDefined();
  await page.reload();
  await eventually(async () => expect((await status()).liveViewId).toBeUndefined());
  await gateway.owner.call('POST /api/v1/sites/{id}/live-view', { id: site.id });
  await page.goto('/sites');
  await page.getByRole('button', { name: 'End it' }).click();
  await page.getByText('The live view has ended').waitFor();
  expect((await status()).liveViewId).toBeUndefined();
});

test('the owner solves a CAPTCHA in the held page, and the stored password is sent once', async () => {
  const server = await using(startGuardedSite('captcha'));
  const { site, read, tool } = await gateway.connect({ url: server.url, login: LOGIN });
  const { code, id } = await refusalOf(tool('browser_open', { url: `${server.url}/orders` }));
  expect([code, server.counts.passwords]).toEqual(['captcha', 0]);
  const page = await open(`/requests/${id}`);
  await page.getByRole('button', { name: 'Take over the waiting page' }).click();
  const person = await personAt(page, gateway, site.id);
  await person.canvas.waitFor();
  const decline = await page.getByRole('button', { name: 'Decline' }).boundingBox();
  expect((decline?.y ?? 800) + (decline?.height ?? 0)).toBeLessThan(800);
  await person.click('#human input');
  await expectAccessible(page, 'takeover');
  await page.getByRole('button', { name: 'Continue with the stored login' }).click();
  await page.getByText('The site accepted the session').waitFor();
  expect(await read(`${server.url}/orders`)).toContain('Private text');
  expect(server.counts.passwords).toBe(1);
});

test("a blocked popup is approved, and the provider's cookie is dropped", async () => {
  const provider = await using(
    serve((_request, response) => {
      response.setHeader('set-cookie', 'provider=0123456789abcdef');
      response.end(`<button onclick="opener.postMessage('ok', '*'); window.close()">Continue as clerk</button>`);
    }),
  );
  const origin = `http://provider.test:${provider.port}`;
  const server = await using(
    serve(({ url, headers }, response) => {
      if (url === '/back')
        return response.writeHead(303, { location: '/', 'set-cookie': 'sid=fedcba9876543210' }).end();
      if (headers.cookie) return response.end(signedInPage('Private text'));
      return response.writeHead(401).end(`<a href="#" onclick="window.open('${origin}')">Sign in</a>
        <script>onmessage = () => location = '/back'</script>`);
    }),
  );
  const { site, agent, read, status } = await gateway.connect({ url: server.url });
  const { id } = await ask(agent, server.url);
  const page = await open(`/requests/${id}`);
  await page.getByRole('button', { name: 'Use the live view instead' }).click();
  const person = await personAt(page, gateway, site.id);
  await person.click('a');
  await page.getByText(`Blocked: ${origin}`).waitFor();
  expect(provider.seen).toEqual([]);
  await expectAccessible(page, 'live-blocked');
  await page.getByRole('button', { name: `Approve ${origin}` }).click();
  await page.getByText('Try that step again').waitFor();
  expect((await show(gateway.owner, id)).status).toBe('open');
  await person.click('a');
  await page.getByText('Popup', { exact: true }).waitFor();
  await person.isAt(origin);
  await person.click('button');
  await person.sees('Private text');
  // The console moves on as soon as it has the answer, after which the browser no longer has its body.
  let saved: unknown;
  await page.route(/save$/, async (route) => {
    const response = await route.fetch();
    saved = await response.json();
    await route.fulfill({ response });
  });
  await person.save();
  await expect.poll(() => saved).toMatchObject({ kept: { cookies: 1 }, dropped: { cookies: 1 } });
  expect(await read(server.url)).toContain('Private text');
  expect((await status()).signInOrigins).toEqual([origin]);
});

test('the wheel, a drag, a finger and dialogs reach the page, and its picture comes back', async () => {
  const server = await using(
    serve((_request, response) =>
      response.end(`<body style="margin:0;height:4000px;background:rgb(0,0,255)"><input type="range" value="0">
        <button onclick="document.title = prompt('Your name?')">Ask</button>
        <select><option>By mail<option id="app">By app</select>
        <a onclick="document.body.style.background = 'rgb(255,0,0)'">Paint the page</a>`),
    ),
  );
  const { site } = await gateway.connect({ url: server.url });
  const page = await open(`/sites/${site.id}`);
  const person = await connectByHand(page, gateway, site.id);
  const sees = (expression: string) =>
    eventually(async () => expect(await person.see(expression), expression).toBe(true));

  const [x, y] = await person.find('input');
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 200, y, { steps: 4 });
  await page.mouse.up();
  await sees("document.querySelector('input').value === '100'");

  await person.click('button');
  await page.getByRole('alertdialog').getByLabel('Your answer').fill('Clerk');
  await page.getByRole('button', { name: 'OK', exact: true }).click();
  await sees("document.title === 'Clerk'");

  await person.click('select');
  await sees("document.querySelector('#app').getBoundingClientRect().height > 0");
  await person.click('#app');
  await sees("document.querySelector('select').value === 'By app'");

  const finger = await page.context().newCDPSession(page);
  const touch = async (...points: (readonly [number, number])[]) => {
    for (const [index, [x, y]] of points.entries()) {
      await finger.send('Input.dispatchTouchEvent', {
        type: index ? 'touchMove' : 'touchStart',
        touchPoints: [{ x, y }],
      });
    }
    await finger.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  };
  await touch(await person.find('a'));
  const red = () =>
    person.canvas.evaluate((own: HTMLCanvasElement) => own.getContext('2d')?.getImageData(99, 99, 1, 1).data[0]);
  await eventually(async () => expect(await red()).toBeGreaterThan(240));
  await touch([x, y + 300], [x, y + 250], [x, y + 150], [x, y + 100]);
  await sees('scrollY > 50');
  await page.mouse.move(x, y + 100);
  // The swipe's fling may still be running, and the first turn of the wheel then only stops it.
  await eventually(async () => {
    await person.see('scrollTo(0, 0)');
    await page.mouse.wheel(0, 4000);
    await expect.poll(() => person.see('scrollY'), { timeout: 3000 }).toBeGreaterThan(3000);
  });

  await page.getByRole('button', { name: server.url }).click();
  await page.keyboard.press('End');
  await page.keyboard.type('/second\n');
  await sees("location.pathname === '/second'");

  await person.canvas.click();
  await page.keyboard.press('Escape');
  expect(await page.evaluate(() => document.activeElement?.ariaLabel)).toBe('Type in the page');
  await page.getByRole('button', { name: 'Close' }).click();
  await eventually(() => expect(gateway.parts.browsers.counts.open).toBe(0));
});
