import { expect, onTestFinished, test } from 'vitest';
import { type WebSocket, WebSocketServer } from 'ws';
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
  '/uncached': (response) => response.writeHead(200, { 'cache-control': 'no-store' }).end('Saved'),
  '/uncached-slowly': (response) => {
    response.writeHead(200, { 'cache-control': 'no-store' }).flushHeaders();
    setTimeout(() => response.end('Ready'), 200);
  },
  '/half': (response) => response.write('Half'.repeat(500)),
  '/held': (response, { url }) => url.endsWith('0') && response.end(),
  '/events': (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n'),
  '/late.js': late(300, `show('Ready')`),
  '/late-events': (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: hello\n\n');
    setTimeout(() => response.write('event: rows\ndata: Ready\n\n'), 300);
  },
  '/worker.js': 'onmessage = ({ data }) => setTimeout(() => postMessage(data), 300)',
};

function every(ms: number, socket: WebSocket, message: () => string) {
  const timer = setInterval(() => socket.send(message()), ms);
  socket.on('close', () => clearInterval(timer));
}

const SOCKETS: Record<string, (socket: WebSocket) => unknown> = {
  '/greets': (socket) => {
    socket.send('');
    setTimeout(() => socket.send('Ready'), 300);
  },
  '/echoes': (socket) => socket.on('message', (message) => setTimeout(() => socket.send(String(message)), 150)),
  '/slow': (socket) => setTimeout(() => socket.send('Ready'), 1600),
  '/ticker': (socket) => every(50, socket, () => String(Date.now())),
  '/silent': () => undefined,
};

const STYLE = '<style>@keyframes turn { to { rotate: 1turn } } i { display: block; width: 9px; height: 9px }</style>';
const SPINNER = `p.innerHTML = 'Bitte warten<i style="animation: turn 1s infinite"></i>'`;

/** A page that runs `code` when it loads, and again when its button is clicked. It gives no sign of loading. */
const page = (code: string) => `${STYLE}<button onclick="show('No orders'); run()"></button><p>No orders</p><script>
  const p = document.querySelector('p');
  const show = (text) => p.textContent = text;
  const connect = (path, onMessage) => new Promise((done) => {
    const socket = new WebSocket(path);
    socket.onmessage = ({ data }) => onMessage(data, socket);
    socket.onopen = () => done(socket);
  });
  const fade = (ms, schedule) => new Promise((done) => {
    const start = Date.now();
    const step = () => (p.style.opacity = Math.min(1, (Date.now() - start) / ms)) < 1 || void done();
    schedule(step);
  });
  const byInterval = (step) => { const id = setInterval(() => step() || clearInterval(id), 13) };
  const byFrames = (step) => requestAnimationFrame(() => step() && byFrames(step));
  const get = (url) => fetch(url).then((response) => response.text());
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  async function run() { ${code} }
  run()</script>`;

async function open(code: string) {
  const server = await site({ ...ROUTES, '/': page(code) });
  new WebSocketServer({ server: server.server }).on('connection', (socket, { url = '' }) => {
    SOCKETS[url](socket);
    onTestFinished(() => socket.terminate());
  });
  const { tab } = await browsers.open([server]);
  return { tab, settled: await visit(tab, server.url) };
}

test.each([
  ['a slow request', `show(await get('/slow'))`],
  ['a body that follows its headers late', `show(await get('/uncached-slowly'))`],
  ['a timer', `setTimeout(() => show('Ready'), 300)`],
  ['a timer, then a request', `await sleep(300); show(await get('/quick'))`],
  ['a request, then a timer', `const text = await get('/slow'); await sleep(100); show(text)`],
  ['one request after another', `await get('/tick'); await get('/tick'); show(await get('/slow'))`],
  ['two timers', `await sleep(150); await sleep(150); show('Ready')`],
  ['animation frames', `requestAnimationFrame(() => requestAnimationFrame(() => show('Ready')))`],
  ['a late script', `document.head.append(Object.assign(document.createElement('script'), { src: '/late.js' }))`],
  ['a request so slow that only the "Loading" tells', `show('Loading'); show(await get('/slower'))`],
  ['coming into view', `new IntersectionObserver(() => show('Ready')).observe(document.body)`],
  [
    'replies that intervals pick up',
    `const ask = () => new Promise((done) => {
      let reply; get('/quick').then((text) => reply = text);
      const id = setInterval(() => reply && done(reply, clearInterval(id)), 50);
    });
    for (let n = 0; n < 4; n++) await ask();
    show(await ask())`,
  ],
  [
    'a reply that a standing interval picks up',
    `self.picker ??= setInterval(() => { if (self.reply) show(reply); self.reply = '' }, 200); self.reply = await get('/slow')`,
  ],
  ['the pages of a list', `for (let n = 1; n < 9; n++) await get('/tick?page=' + n); show('Ready')`],
  [
    'IndexedDB',
    `const opening = indexedDB.open('shop' + Math.random());
    opening.onupgradeneeded = () => opening.result.createObjectStore('rows').put('Ready', 1);
    opening.onsuccess = () => {
      opening.result.transaction('rows').objectStore('rows').get(1).onsuccess = ({ target }) => show(target.result);
    }`,
  ],
  ['a socket, after its greeting', `connect('/greets', (text) => text && show(text))`],
  [
    'an exchange over a socket',
    `self.socket ??= await connect('/echoes', (text, socket) => text === 'sign in' ? socket.send('Ready') : show(text));
    socket.send('sign in')`,
  ],
  ['a socket so slow that only a spinner tells', `${SPINNER}; connect('/slow', show)`],
  ['an event stream', `new EventSource('/late-events').addEventListener('rows', ({ data }) => show(data))`],
  [
    'a worker',
    `self.worker ??= new Worker('/worker.js'); worker.onmessage = ({ data }) => show(data); worker.postMessage('Ready')`,
  ],
  ['fades on an interval', `await fade(400, byInterval); await fade(400, byInterval); show('Ready')`],
  ['a fade on frames', `await fade(700, byFrames); show('Ready')`],
  [
    'the end of a transition',
    `p.style = 'opacity: 0'; p.offsetTop; p.style = 'transition: opacity .5s'; p.ontransitionend = () => show('Ready')`,
  ],
  ['a long timer behind a spinner', `${SPINNER}; setTimeout(() => show('Ready'), 1000)`],
  ['a long timer in an empty frame', `p.innerHTML = '<nav>Menu</nav>'; setTimeout(() => show('Ready'), 1000)`],
  ['a redirect by script', `setTimeout(() => location = '/slow', 100)`],
])('data that comes by %s is there, after a load and after a click', async (name, code) => {
  const { tab } = await open(code);
  expect((await textOf(tab)).trim()).toBe('Ready');
  if (name === 'a redirect by script') return;
  await click(tab, 'button');
  expect((await textOf(tab)).trim()).toBe('Ready');
});

test.each([
  ['a long poll', `get('/never?wait=30')`],
  ['a long poll whose first round is answered', `await get('/held?after=0'); get('/held?after=1')`],
  ['a long poll by POST', `fetch('/never', { method: 'POST', body: 'getUpdates' })`],
  ['a reply that nobody reads', `self.reply = await fetch('/uncached')`],
  ['polling on an interval', `setInterval(async () => show(await get('/quick')), 200)`],
  ['a heartbeat', `const socket = await connect('/echoes', () => {}); setInterval(() => socket.send('ping'), 100)`],
  ['a socket that sends for ever', `connect('/ticker', show)`],
  ['a socket that says nothing', `connect('/silent', show)`],
  ['a carousel', `setInterval(() => fade(300, byFrames), 700)`],
  ['a ticker that never stops moving', `byFrames(() => p.style.marginLeft = Date.now() % 100 + 'px')`],
  [
    'a clock that keeps to the beat',
    `(function tick() { show(Date.now()); setTimeout(tick, 200 + Math.random() * 99) })()`,
  ],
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
  const { tab, settled } = await open(`if (self.runs) return; self.runs = true; ${code}`);
  expect([settled, await click(tab, 'button')]).toEqual([true, true]);
});

test.each([
  ['a request that is not answered', `get('/never')`],
  ['a reply that breaks off', `get('/half')`],
  ['a spinner that outlasts the wait', `${SPINNER}; setTimeout(() => show('Ready'), 30000)`],
  ['a list that is still growing', `connect('/ticker', (text) => p.append(text))`],
])('%s is reported', async (_, code) => {
  expect((await open(code)).settled).toBe(false);
});

test('text that only begins like a sign of loading is none', async () => {
  expect((await open(`show('Loading dock 4'); setInterval(() => {}, 1000)`)).settled).toBe(true);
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
