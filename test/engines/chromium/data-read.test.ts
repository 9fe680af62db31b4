import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { useBrowsers } from '../../support/browser.ts';
import { type Route, redirect, site, textOf, visit } from './pages.ts';

const browsers = useBrowsers();

const ROUTES: Record<string, Route> = {
  '/data': '"Zoë"',
  '/packed': (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('a'.repeat(300_000))),
  '/kept': (response) => response.writeHead(200, { 'cache-control': 'max-age=60' }).end('kept'),
  '/moved': redirect('/data'),
  '/missing': (response) => response.writeHead(404).end('No'),
  '/events': (response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: row\ndata: 1\n\n'),
  '/worker.js': (response) => response.writeHead(200, { 'content-type': 'text/javascript' }).end('postMessage(1)'),
  '/framed': `<script>fetch('/data').then((reply) => reply.text())</script>`,
};

async function open(code: string) {
  const server = await site({ ...ROUTES, '/': `<p>Page</p><script type=module>${code}</script>` });
  new WebSocketServer({ server: server.server }).on('connection', (socket) => {
    socket.send('1');
    onTestFinished(() => socket.terminate());
  });
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  const read = async () => (await tab.dataRead()).map(({ url, bytes }) => [new URL(url).pathname, bytes]);
  return { tab, server, read };
}

test.each([
  ['a fetch', `(await fetch('/data#part')).json()`, '/data', 6],
  ['a compressed body', `new Response((await fetch('/packed')).body).text()`, '/packed', 300_000],
  ['a cached body', `await (await fetch('/kept')).text(); (await fetch('/kept')).text()`, '/kept', 4],
  ['a redirected fetch', `(await fetch('/moved')).text()`, '/moved', 6],
  [
    'an XMLHttpRequest',
    `const x = new XMLHttpRequest(); x.open('GET', '/data'); x.onload = () => x.response; x.send()`,
    '/data',
    6,
  ],
  ['a frame', `document.body.innerHTML += '<iframe src=/framed></iframe>'`, '/data', 6],
  ['a POST', `(await fetch('/data', { method: 'POST' })).text()`, '/data', undefined],
  ['an error', `(await fetch('/missing')).text()`, '/missing', undefined],
  ['a socket', `new WebSocket('/socket')`, '/socket', undefined],
  ['a stream that has said nothing yet', `new EventSource('/silent')`, '/silent', undefined],
  ['a stream', `new EventSource('/events').addEventListener('row', (event) => event.data)`, '/events', undefined],
  ['a worker', `new Worker('/worker.js')`, '/worker.js', undefined],
])('lists the data of %s', async (_name, code, path, bytes) => {
  await expect.poll((await open(code)).read, { timeout: 5000 }).toEqual([[path, bytes]]);
});

test('lists neither what nobody read nor what an earlier document read', async () => {
  const { tab, server, read } = await open(`navigator.sendBeacon('/data'); fetch('/data'); new Response('a').text()`);
  expect(await read()).toEqual([]);
  await visit(tab, `${server.url}/framed`);
  await visit(tab, `${server.url}/data`);
  expect(await read()).toEqual([]);
});

test('the hooks look native to the page', async () => {
  const { tab } = await open(`class Mine extends WebSocket {}
    document.body.textContent = [new Mine('/') instanceof Mine, new WebSocket('/').constructor === WebSocket,
      /native code/.test(Response.prototype.json), Response.prototype.json.name]`);
  expect(await textOf(tab)).toBe('true,true,true,json');
});
