import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { KeyporterError } from '../../../src/contract/errors.ts';
import type { OutgoingRequest } from '../../../src/contract/traffic.ts';
import { dialOnly, evaluate, judgeOnly, useBrowsers } from '../../support/browser.ts';
import { authorityFile, secureSite } from './https.ts';
import { click, type Route, redirect, site, textOf, visit } from './pages.ts';

const browsers = useBrowsers({ extraCaFile: authorityFile });

const script =
  (code: string): Route =>
  (response) =>
    response.setHeader('content-type', 'text/javascript').end(code);

/** Each way for a page to send something to `to`. The expression settles once it has been tried. */
const loaded = (tag: string, properties: object) =>
  `new Promise((done) => document.body.append(Object.assign(document.createElement('${tag}'),
     ${JSON.stringify(properties)}, { onload: done, onerror: done })))`;
const WAYS: Record<string, (to: string) => string> = {
  fetch: (to) => `fetch('${to}', { mode: 'no-cors' })`,
  'redirected fetch': (to) => `fetch('/bounce?${to}', { mode: 'no-cors' })`,
  image: (to) => loaded('img', { src: to }),
  frame: (to) => `document.body.innerHTML = '<iframe src="${to}"></iframe>'`,
  'frame of another site': (to) =>
    `document.body.innerHTML = '<iframe src="//b.test:' + location.port + '/sender?${to}"></iframe>'`,
  beacon: (to) => `navigator.sendBeacon('${to}', 'x')`,
  'beacon on leaving': (to) => `onpagehide = () => navigator.sendBeacon('${to}', 'x'); location = '/next'`,
  'link ping': (to) => `Object.assign(document.createElement('a'), { href: '/next', ping: '${to}' }).click()`,
  'event stream': (to) => `new EventSource('${to}')`,
  navigation: (to) => `location = '${to}'`,
  'redirected navigation': (to) => `location = '/bounce?${to}'`,
  form: (to) => `document.body.innerHTML = '<form method=post action="${to}">'; document.forms[0].submit()`,
  popup: (to) => `open('${to}')`,
  'popup without an opener': (to) => `open('${to}', '', 'noopener')`,
  'blank popup': (to) => `open().fetch('${to}', { mode: 'no-cors' })`,
  download: (to) => `Object.assign(document.createElement('a'), { href: '/bounce?${to}', download: 'x' }).click()`,
  prefetch: (to) => loaded('link', { rel: 'prefetch', href: to }),
  worker: (to) => `new Worker('/worker.js?${to}')`,
  'shared worker': (to) => `new SharedWorker('/worker.js?${to}')`,
  'service worker': (to) => `navigator.serviceWorker.register('/worker.js?${to}')`,
};
const SEND = `fetch(location.search.slice(1), { mode: 'no-cors' })`;
const ROUTES: Record<string, Route> = {
  '/bounce': (response, { url }) => response.writeHead(307, { location: url.slice('/bounce?'.length) }).end(),
  '/worker.js': script(SEND),
  '/sender': `<script>${SEND}</script>`,
};

const refusePath = (path: string) => (request: OutgoingRequest) =>
  request.url.pathname === path ? new KeyporterError('path_not_granted', 'Not granted.') : undefined;

describe.each([
  ['HTTP', site],
  ['HTTPS', secureSite],
])('over %s', (_, start) => {
  async function tryEveryWay(ways: typeof WAYS, rules: (home, other) => object) {
    const [home, other] = [await start(ROUTES), await start()];
    const browser = await browsers.open([], rules(home, other));
    for (const [name, way] of Object.entries(ways)) {
      await visit(browser.tab, home.url);
      await evaluate(browser.tab.mainFrame, `${way(`${other.url}/out`)}; 0`);
      await expect.poll(() => browser.takeRefusals(), { message: name, interval: 5, timeout: 9000 }).not.toEqual([]);
      await browser.tab.settle();
      browser.takeRefusals();
      expect(other.seen, name).toEqual([]);
    }
    return other;
  }

  test('the judge alone stops every request to a refused URL', async () => {
    await tryEveryWay(WAYS, (home, other) => ({ judge: refusePath('/out'), dial: dialOnly([home, other]) }));
  });

  test('the dialer alone stops every connection to a refused address, loopback included', async () => {
    const { fetch, popup, 'service worker': serviceWorker } = WAYS;
    const webSocket = (to: string) => `new WebSocket('${to.replace('http', 'ws')}')`;
    await tryEveryWay({ fetch, popup, serviceWorker, webSocket }, (home) => ({ judge() {}, dial: dialOnly([home]) }));
  });

  test('the judge stops a WebSocket, and lets one to the site through', async () => {
    const [home, other] = [await start(), await start()];
    const browser = await browsers.open([home, other], { judge: judgeOnly([home]) });
    await visit(browser.tab, home.url);
    for (const { url } of [home, other]) {
      const socket = `new WebSocket('${url.replace('http', 'ws')}/socket')`;
      await evaluate(browser.tab.mainFrame, `new Promise((done) => ${socket}.onclose = () => done())`);
    }
    expect([home.seen.some(({ url }) => url === '/socket'), other.seen]).toEqual([true, []]);
    expect(browser.takeRefusals()[0].origin).toBe(other.url);
  });

  test('speculation rules and hints load nothing behind the judge', async () => {
    const rules = JSON.stringify({ prefetch: [{ urls: ['/out?a'] }], prerender: [{ urls: ['/out?b'] }] });
    const home = await start({
      '/': `<script type=speculationrules>${rules}</script><link rel=prerender href=/out?c>
        <a href=/out?a>Go</a><script>setTimeout(() => {}, 500)</script>`,
    });
    const { tab } = await browsers.open([home], { judge: refusePath('/out') });
    await visit(tab, home.url);
    await click(tab, 'a');
    expect([tab.url, home.seen.filter(({ url }) => url.startsWith('/out'))]).toEqual([`${home.url}/`, []]);
  });

  test('a service worker cannot answer for a refused page', async () => {
    const home = await start({
      '/': '<a href=/out>Go</a>',
      '/worker.js': script(`onfetch = (event) => event.respondWith(new Response('From the worker'))`),
    });
    const { tab } = await browsers.open([home], { judge: refusePath('/out') });
    await visit(tab, home.url);
    await evaluate(tab.mainFrame, `navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.ready`);
    await click(tab, 'a');
    expect(await textOf(tab)).toBe('Go');
  });

  test('nor can it in a tab that opens later', async () => {
    const home = await start({
      '/': '<a href=/next target=_blank>Go</a>',
      '/next': '<a href=/out>On</a>',
      '/worker.js': script(
        `onfetch = (event) => event.request.url.endsWith('/out') && event.respondWith(new Response('From the worker'))`,
      ),
    });
    const browser = await browsers.open([home], { judge: refusePath('/out') });
    await visit(browser.tab, home.url);
    await evaluate(
      browser.tab.mainFrame,
      `navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.ready`,
    );
    await click(browser.tab, 'a');
    const [popup] = browser.takePopups();
    await popup.settle();
    await click(popup, 'a');
    expect(await textOf(popup)).toBe('On');
  });

  test('goto throws the reason for a refused redirect, and the page stays', async () => {
    const other = await start();
    const home = await start({ '/away': redirect(other.url) });
    for (const [rules, code] of [
      [{}, 'outside_boundary'],
      [{ judge() {} }, 'private_address'],
    ] as const) {
      const { tab } = await browsers.open([home], rules);
      await tab.goto(home.url);
      await expect(tab.goto(`${home.url}/away`)).rejects.toMatchObject({ code });
      if (code === 'outside_boundary') expect(tab.url).toBe(`${home.url}/`);
    }
  });
});

test('tells the judge the kind of each request, and the dialer whether it is TLS', async () => {
  const secure = await secureSite();
  const home = await site({ '/': redirect('/page'), '/page': `<iframe src=/frame></iframe><img src=${secure.url}/i>` });
  const judged = new Set<string>();
  const dialled = new Set<string>();
  const { tab } = await browsers.open([], {
    judge: ({ url, kind, redirected }) => void judged.add(`${kind} ${url.pathname} ${redirected}`),
    dial: (target) => dialled.add(`${target.port} ${target.secure}`) && dialOnly([home, secure])(target),
  });
  await visit(tab, home.url);
  await expect.poll(() => dialled).toEqual(new Set([`${home.port} false`, `${secure.port} true`]));
  expect([...judged]).toEqual(expect.arrayContaining(['page /page true', 'frame /frame false', 'asset /i false']));
});

test('opens nothing but web addresses, by goto, link or popup', async () => {
  const home = await site();
  const browser = await browsers.open([home], { judge() {} });
  const { tab } = browser;
  await visit(tab, home.url);
  const local = [new URL('pages.ts', import.meta.url).href, 'chrome://version', `view-source:${home.url}`];
  for (const url of [...local, 'javascript:document.write(1)', 'data:text/html,1']) {
    await expect(tab.goto(url)).rejects.toMatchObject({ code: 'scheme_not_allowed' });
  }
  for (const url of local) {
    await evaluate(tab.mainFrame, `try { open('${url}'); location = '${url}' } catch {}`);
    await tab.settle();
  }
  expect(browser.tabs.map(({ url }) => url).filter((url) => !url.startsWith('about:blank'))).toEqual([`${home.url}/`]);
});

test('undoes a move within the document to a refused path', async () => {
  const home = await site({
    '/': `<button onclick="history.pushState(0, '', '/out'); this.innerText = 'Private'">Public</button>`,
    '/insists': `Private<script>history.replaceState(0, '', '/out')</script>`,
  });
  const browser = await browsers.open([home], { judge: refusePath('/out') });
  const { tab } = browser;
  await visit(tab, home.url);
  await click(tab, 'button');
  expect([tab.url, await textOf(tab)]).toEqual([`${home.url}/`, 'Public']);
  expect(browser.takeRefusals()).toMatchObject([{ kind: 'page', error: { code: 'path_not_granted' } }]);
  await visit(tab, `${home.url}/insists`);
  expect(tab.url).toBe('about:blank');
});

test('WebRTC sends nothing around the proxy', async () => {
  const [home, other] = [await site(), await site()];
  const udp = createSocket('udp4');
  onTestFinished(() => void udp.close());
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  let arrivals = 0;
  udp.on('message', () => arrivals++);
  other.server.on('connection', () => arrivals++);
  const { tab } = await browsers.open([home]);
  await visit(tab, home.url);
  const urls = [`stun:127.0.0.1:${udp.address().port}`, `turn:${other.host}?transport=tcp`];
  await evaluate(
    tab.mainFrame,
    `new Promise((done) => {
      const peer = new RTCPeerConnection({ iceServers: [{ urls: ${JSON.stringify(urls)}, username: 'u', credential: 'c' }] });
      peer.onicecandidate = ({ candidate }) => candidate || done();
      setTimeout(done, 1500);
      peer.createDataChannel('x');
      peer.setLocalDescription();
    })`,
  );
  expect(arrivals).toBe(0);
});

test('trusts the extra authority for the names that it signed, and no other certificate', async () => {
  const [signed, selfSigned] = [await secureSite(), await secureSite({}, { trusted: false })];
  const { tab } = await browsers.open([signed, selfSigned]);
  await tab.goto(signed.url);
  expect(tab.status).toBe(200);
  for (const url of [selfSigned.url, `https://unnamed.test:${signed.port}`]) {
    await expect(tab.goto(url)).rejects.toMatchObject({ code: 'site_tls_error' });
  }
});
