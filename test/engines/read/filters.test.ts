import { buffer } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { Filters } from '../../../src/engines/fetch/filters.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { isFromBrowser } from '../../support/http.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';
import { site } from '../chromium/pages.ts';

const gateway = useGateway();
const WAYS = {
  drops: (response) => response.destroy(),
  refuses: (response) => response.writeHead(403, { 'content-type': 'text/html' }).end('<h1>Access denied</h1>'),
};

async function filteredPortal(way: keyof typeof WAYS, isOn = true) {
  const portal = await using(startPortal());
  const filter = { isOn, stopped: 0 };
  const [answer] = portal.server.listeners('request');
  portal.server.removeAllListeners('request').on('request', (request, response) => {
    if (!filter.isOn || isFromBrowser(request)) return answer(request, response);
    filter.stopped++;
    return WAYS[way](response);
  });
  return { portal, filter, url: `${portal.url}/home` };
}

test('behind a filter that drops GETs, a site is signed in to, read by the browser, and remembered', async () => {
  const { portal, filter, url } = await filteredPortal('drops');
  const { read } = await gateway.connect({ url, login: LOGIN });
  expect(await read(`${portal.url}/orders`)).toContain('Private text of /orders');
  const { stopped } = filter;
  expect(await read(`${portal.url}/help/returns`)).toContain('Private text of /help/returns');
  expect([filter.stopped, portal.state.signIns]).toEqual([stopped, 1]);
});

test.each(['drops', 'refuses'] as const)(
  'a filter that %s GETs hides neither a good import nor a dead one',
  async (way) => {
    const { portal, url } = await filteredPortal(way);
    const { site, read } = await gateway.connect({ url });
    const bring = (body: Buffer) => gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body });
    expect(await codeOf(bring(portal.stateFile('ended')))).toBe('session_rejected');
    expect(await bring(portal.stateFile())).toMatchObject({ verified: true });
    expect(await read(url)).toContain('Private text');
  },
);

test('a filter that comes later is no outage, and an ended session behind it is still noticed', async () => {
  const { portal, filter, url } = await filteredPortal('refuses', false);
  const { site, read } = await gateway.connect({ url, login: LOGIN });
  await read(url);
  filter.isOn = true;
  expect(await gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id })).toMatchObject({ signedIn: true });
  portal.sessions.clear();
  expect(await read(url)).toContain('Private text');
  expect(portal.state.signIns).toBe(2);
});

test('what the browser is refused too is an error, and the site keeps its GETs', async () => {
  const shop = await site({ '/admin': WAYS.refuses, '/cut': WAYS.drops });
  const { read } = await gateway.connect({ url: shop.url });
  expect(await codeOf(read(`${shop.url}/cut`))).toBe('site_unreachable');
  expect(await codeOf(read(`${shop.url}/admin`))).toBe('page_forbidden');
  shop.seen.length = 0;
  expect(await codeOf(read(`${shop.url}/admin`))).toBe('page_forbidden');
  await read(shop.url);
  expect(shop.seen.filter(({ url }) => url !== '/favicon.ico').map(isFromBrowser)).toEqual([false, false]);
});

test('files that a filtered host shows in place are read and saved through the browser, byte for byte', async () => {
  const files = {
    '/logo': [
      'image/png',
      Buffer.from(
        'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
        'base64',
      ),
    ],
    '/notes': ['text/plain; charset=iso-8859-1', Buffer.from('Caf\xe9', 'latin1')],
  } as const;
  let shown = 0;
  const send =
    (path: string, isOnce = false) =>
    (response, request) => {
      if (!isFromBrowser(request)) return WAYS.drops(response);
      if (isOnce && shown++ > 0) return response.end('<p>This link has been used');
      return response.writeHead(200, { 'content-type': files[path][0] }).end(files[path][1]);
    };
  const shop = await site({ '/logo': send('/logo'), '/notes': send('/notes'), '/once': send('/logo', true) });
  const {
    tool,
    read,
    site: { id },
  } = await gateway.connect({ url: shop.url });
  expect(await tool('authenticated_fetch', { url: `${shop.url}/logo` })).toMatchObject({
    text: expect.stringContaining('logo.png'),
    image: { mimeType: 'image/png', data: files['/logo'][1].toString('base64') },
  });
  expect(await read(`${shop.url}/notes`)).toContain('Café');
  const saved = await gateway.owner.call('POST /api/v1/files', { body: { url: `${shop.url}/notes`, site: id } });
  expect(await buffer(saved.body)).toEqual(files['/notes'][1]);
  await expect(read(`${shop.url}/once`)).rejects.toThrow(/did not send it a second time/);
});

test('a filter is remembered for longer each time that it is still there', () => {
  const [filters, url] = [new Filters(), new URL('https://shop.example/')];
  const now = vi.spyOn(performance, 'now');
  const stopsAt = (minutes: number) => {
    now.mockReturnValue(minutes * 60_000);
    return filters.stopsGets(url);
  };
  const noteAt = (minutes: number) => stopsAt(minutes) || filters.note(url);
  noteAt(0);
  const first = [stopsAt(4), stopsAt(6)];
  noteAt(6);
  const second = [stopsAt(65), stopsAt(67)];
  noteAt(500);
  const afterLong = stopsAt(506);
  now.mockRestore();
  expect([first, second, afterLong]).toEqual([[true, false], [true, false], false]);
});

const FACTS = `<body><script>
  const hints = ['fullVersionList', 'uaFullVersion', 'architecture', 'bitness', 'formFactors'];
  navigator.userAgentData.getHighEntropyValues(hints).then((values) => fetch('/facts?' + encodeURIComponent(JSON.stringify({
    ...values, navigator: navigator.platform, screen: screen.width,
    hasMouse: matchMedia('(hover: hover) and (pointer: fine) and (any-pointer: fine)').matches,
  }))));
</script>Facts`;

test("a GET sends what the session's browser sends, whose hints agree and which has a mouse", async () => {
  const userAgent =
    'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36';
  const shop = await site({ '/drawn': FACTS });
  const {
    site: { id },
    read,
    tool,
  } = await gateway.connect({ url: shop.url });
  const body = Buffer.from(`Cookie: sid=a-session-of-some-length\nUser-Agent: ${userAgent}`);
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id, body });
  await tool('browser_open', { url: `${shop.url}/drawn` });
  await read(`${shop.url}/plain`);
  const [drawn, plain] = ['/drawn', '/plain'].map((path) => {
    const { connection, 'accept-encoding': _, accept, ...headers } = shop.seen.find(({ url }) => url === path).headers;
    // Builds differ in the pictures that they can show.
    return { ...headers, accept: accept.replace(/image\/\w+,/g, '') };
  });
  expect(plain).toEqual(drawn);
  const facts = JSON.parse(decodeURIComponent(shop.seen.find(({ url }) => url.startsWith('/facts')).url.slice(7)));
  expect(facts).toMatchObject({
    brands: [{ brand: 'Chromium', version: '120' }, {}],
    fullVersionList: [{ brand: 'Chromium', version: '120.0.0.0' }, {}],
    uaFullVersion: '120.0.0.0',
    ...{ platform: 'Windows', navigator: 'Win32', architecture: 'x86', bitness: '64', mobile: false },
    ...{ hasMouse: true, screen: 1280 },
  });
});
