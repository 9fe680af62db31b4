import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { useBrowsers } from '../../support/browser.ts';
import { click, late, type Route, site, textOf, visit } from './pages.ts';

const browsers = useBrowsers();

const ROUTES: Record<string, Route> = {
  '/slow': late(300, 'Ready'),
  '/slower': late(2000, 'Ready'),
  '/pixel': late(200, ''),
  '/quick': 'Ready',
  '/tick': late(20, ''),
  '/never': () => undefined,
  '/events': (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n'),
  '/late.js': late(300, `show('Ready')`),
};

/** A page that runs `code` when it loads, and again when its button is clicked. */
const page = (code: string) => `<button onclick="show('Loading'); run()"></button><p>Loading</p><script>
  const show = (text) => document.querySelector('p').textContent = text;
  const get = (url) => fetch(url).then((response) => response.text());
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  async function run() { ${code} }
  run()</script>`;

async function open(code: string) {
  const server = await site({ ...ROUTES, '/': page(code) });
  const { tab } = await browsers.open([server]);
  return { tab, settled: await visit(tab, server.url) };
}

test.each([
  ['a slow request', `show(await get('/slow'))`],
  ['a timer', `setTimeout(() => show('Ready'), 300)`],
  ['a timer, then a request', `await sleep(300); show(await get('/quick'))`],
  ['a request, then a timer', `const text = await get('/slow'); await sleep(100); show(text)`],
  ['one request after another', `await get('/tick'); await get('/tick'); show(await get('/slow'))`],
  ['two timers', `await sleep(150); await sleep(150); show('Ready')`],
  ['animation frames', `requestAnimationFrame(() => requestAnimationFrame(() => show('Ready')))`],
  ['a late script', `document.head.append(Object.assign(document.createElement('script'), { src: '/late.js' }))`],
  ['a request so slow that only the "Loading" tells', `show(await get('/slower'))`],
  ['coming into view', `new IntersectionObserver(() => show('Ready')).observe(document.body)`],
  ['a redirect by script', `setTimeout(() => location = '/slow', 100)`],
])('data that comes by %s is there, after a load and after a click', async (name, code) => {
  const { tab } = await open(code);
  expect((await textOf(tab)).trim()).toBe('Ready');
  if (name === 'a redirect by script') return;
  await click(tab, 'button');
  expect((await textOf(tab)).trim()).toBe('Ready');
});

test.each([
  ['a long poll', `show('Inbox'); get('/never')`],
  ['constant polling', `for (;;) await get('/tick?' + Date.now())`],
  ['polling on a timer', `for (;;) { await get('/tick'); await sleep(200) }`],
  ['an event stream', `new EventSource('/events'); get('/events')`],
  ['a clock on an interval', `setInterval(() => show(Date.now()), 10)`],
  ['a clock on timeouts', `(function tick() { show(Date.now()); setTimeout(tick, 100) })()`],
  ['an animation', `(function draw() { show(Date.now()); requestAnimationFrame(draw) })()`],
  ['a worker of each kind', `new Worker('/late.js'); new SharedWorker('/late.js')`],
  ['a long timer', `setTimeout(() => show('Signed out'), 60000)`],
  ['an image that never loads', `document.body.append(Object.assign(new Image(), { src: '/never' }))`],
])('%s does not keep the page busy', async (_, code) => {
  expect((await open(code)).settled).toBe(true);
});

test('follows an immediate refresh, and waits for an embedded frame', async () => {
  const server = await site({
    ...ROUTES,
    '/': '<meta http-equiv=refresh content="0; url=/framed">',
    '/framed': '<iframe src=/slow></iframe>',
  });
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  expect(tab.frames().map(({ url }) => url)).toEqual([`${server.url}/framed`, `${server.url}/slow`]);
});

test('waits for what a load handler draws', async () => {
  const server = await site({ ...ROUTES, '/': `<body onload="document.body.append('Ready')"><img src=/pixel alt="">` });
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  expect(await textOf(tab)).toBe('Ready');
});

test('a hung frame of another site does not fail the page', async () => {
  const routes = { '/': '', '/hang': '<script>setTimeout(() => { for (;;); })</script>' };
  const server = await site(routes);
  routes['/'] = `Page<iframe src="http://ads.test:${server.port}/hang"></iframe>`;
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  expect(await textOf(tab)).toBe('Page');
});

test('returns from links that lead to no new page', async () => {
  const server = await site({
    '/': '<a id=a href=/nothing>a</a> <a id=b href="mailto:a@shop.test">b</a> <a id=c href="javascript:void 0">c</a> <a id=d href=#>d</a><img src=/never>',
    ...ROUTES,
    '/nothing': (response) => response.writeHead(204).end(),
  });
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  for (const link of ['#d', '#c', '#b', '#a']) expect(await click(tab, link), link).toBe(true);
});

test('data that comes by WebSocket is there, after a load and after a click', async () => {
  const server = await site({
    '/': page(`globalThis.socket ??= await new Promise((done) => {
        const socket = new WebSocket('ws://' + location.host);
        socket.onmessage = ({ data }) => show(data);
        socket.onopen = () => done(socket);
      });
      socket.send('ask')`),
  });
  new WebSocketServer({ server: server.server }).on('connection', (socket) => {
    socket.on('message', () => setTimeout(() => socket.send('Ready'), 300));
    onTestFinished(() => socket.terminate());
  });
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  expect((await textOf(tab)).trim()).toBe('Ready');
  await click(tab, 'button');
  expect((await textOf(tab)).trim()).toBe('Ready');
});

test.each([
  ['a slow request', `fetch('/slowest').then(draw)`],
  ['a long timer', 'setTimeout(draw, 1000)'],
])('an application that is blank until %s ends is waited for', async (_name, code) => {
  const server = await site({
    '/': '<title>App</title><body><script src="/app.js"></script>',
    '/app.js': `const draw = () => document.body.append('Ready'); ${code}`,
    '/slowest': late(4000, ''),
  });
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  expect((await textOf(tab)).trim()).toBe('Ready');
});
