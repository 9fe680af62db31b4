import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { CdpSession } from '../../../src/engines/chromium/cdp.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
const click = (ref: string) => ({ steps: [{ action: 'click', ref }] });

async function site(pages: Record<string, string>, terms: object, options: object = {}, otherHost?: string) {
  const answers = Object.entries(pages).map(([path, page]) => [
    path,
    (_: unknown, response: ServerResponse) => {
      if (page.startsWith('/')) response.writeHead(302, { location: page }).end();
      else if (path.endsWith('.js')) response.setHeader('content-type', 'text/javascript').end(page);
      else response.end(signedInPage(page));
    },
  ]);
  const portal = await using(startPortal({ pages: Object.fromEntries(answers) }));
  const domains = [new URL(portal.url).host, otherHost ?? []].flat();
  const { tool, read } = await gateway.connect({ url: portal.url, login: LOGIN, domains, ...options }, terms);
  return {
    tool,
    read: (path: string) => read(portal.url + path),
    open: (path: string) => tool('browser_open', { url: portal.url + path }),
    got: (pattern: RegExp) => portal.seen.filter(({ url }) => pattern.test(url)).length,
  };
}

/** It answers each message with itself. */
async function startSockets() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  const heard: string[] = [];
  server.on('connection', (socket) =>
    socket.on('message', (data) => {
      heard.push(String(data));
      socket.send(String(data));
    }),
  );
  await once(server, 'listening');
  onTestFinished(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { heard, url: `ws://${host}/`, host };
}

const SENDERS = {
  page: (url: string) => `const socket = new WebSocket('${url}'); const send = (text) => socket.send(text);
    socket.onopen = () => send('rows 1'); socket.onmessage = ({ data }) => (out.innerText = data)`,
  worker: () => `const port = new Worker('/worker.js'); const send = (text) => port.postMessage(text);
    port.onmessage = ({ data }) => (out.innerText = data)`,
  'shared worker':
    () => `const { port } = new SharedWorker('/worker.js'); const send = (text) => port.postMessage(text);
    port.onmessage = ({ data }) => (out.innerText = data)`,
};

test.each(Object.entries(SENDERS))('under read, the socket of a %s draws and does not write', async (_, script) => {
  const { heard, url, host } = await startSockets();
  const pages = {
    '/page': `<p id=out></p><button onclick="send('rows 2')">Older</button><button onclick="send('tidy 7')">Tidy</button>
      <script>${script(url)}</script>`,
    '/worker.js': `const socket = new WebSocket('${url}'); socket.onopen = () => socket.send('rows 1');
      const serve = (port) => { port.onmessage = ({ data }) => socket.send(data); socket.onmessage = ({ data }) => port.postMessage(data) };
      serve(self); onconnect = ({ ports }) => serve(ports[0])`,
  };
  const { tool, open } = await site(pages, { access: 'read' }, {}, host);
  await open('/page');
  await vi.waitFor(() => expect(heard).toEqual(['rows 1']), 5000);
  await tool('browser_act', click('Tidy')).catch(() => undefined);
  await tool('browser_act', click('Older'));
  await vi.waitFor(() => expect(heard).toEqual(['rows 1', 'rows 2']), 5000);
});

test('under act, messages of every type arrive in order before their socket closes', async () => {
  const { heard, url, host } = await startSockets();
  const page = `<script>const socket = new WebSocket('${url}'); const bytes = new TextEncoder().encode('two')</script>
    <button onclick="socket.send(new Blob(['one'])); socket.send(bytes); bytes.fill(0); socket.send('three'); socket.close()">Go</button>`;
  const { tool, open } = await site({ '/page': page }, { access: 'act' }, {}, host);
  await open('/page');
  await tool('browser_act', click('Go'));
  await vi.waitFor(() => expect(heard).toEqual(['one', 'two', 'three']), 5000);
});

test.each(['basic', 'advanced'])('under act, a fetch by the %s engine changes nothing on any hop', async (engine) => {
  const pages = {
    '/hop': '/orders/7/delete',
    '/page': `<p>Orders</p><script>fetch('/orders/8', { method: 'DELETE' })</script>`,
  };
  const { read, got } = await site(pages, { access: 'act' }, { engine });
  await read('/page');
  expect(await codeOf(read('/post.php?id=3&_wpnonce=ab12'))).toBe('action_link');
  await expect(read('/hop')).rejects.toThrow('/orders/7/delete');
  expect(got(/orders\/[78]|post\.php/)).toBe(0);
});

test('a path limit holds on routes and on tabs that a script loads', async () => {
  const page = `<p id=out></p><a href="#/admin">Route</a><button onclick="show('/admin')">Tab</button>
    <button onclick="show('/api/rows?page=2')">Older</button><a href="#/orders/7">Order</a>
    <button onclick="history.pushState(0, '', '/orders/8'); show('/api/notes')">Notes</button><script>
    const show = (path) => fetch(path).then((reply) => reply.text()).then((text) => (out.innerHTML = text));
    onhashchange = () => show(location.hash === '#/admin' ? '/admin' : '/api/lines'); show('/api/rows')</script>`;
  const pages = {
    '/orders': page,
    '/admin': 'SALARIES',
    '/api/rows': 'ROWS',
    '/api/lines': 'LINES',
    '/api/notes': 'NOTES',
  };
  const { tool, open, got } = await site(pages, { access: 'read', paths: ['/orders'] });
  expect(await codeOf(open('/orders#/admin'))).toBe('path_not_granted');
  expect((await open('/orders')).text).toContain('ROWS');
  expect(await codeOf(tool('browser_act', click('Route')))).toBe('path_not_granted');
  await expect(tool('browser_act', click('Tab'))).rejects.toThrow('/admin is not granted');
  await tool('browser_act', click('Older'));
  expect((await tool('browser_act', click('Order'))).text).toContain('LINES');
  expect((await tool('browser_act', click('Notes'))).text).toContain('NOTES');
  expect([got(/page=2/), got(/admin/)]).toEqual([1, 0]);
});

/** As on a busy machine, where Chromium passes on what a page tells after the requests that it has paused. */
function delayWhatPagesTell() {
  const { receive } = CdpSession.prototype;
  let late = Promise.resolve();
  let waiting = 0;
  const spy = vi.spyOn(CdpSession.prototype, 'receive').mockImplementation(function (message) {
    const isRoute = message.method === 'Page.navigatedWithinDocument';
    if (message.method === 'Fetch.requestPaused' || (!isRoute && waiting === 0)) return receive.call(this, message);
    waiting++;
    late = late.then(async () => {
      if (isRoute) await sleep(150);
      waiting--;
      receive.call(this, message);
    });
  });
  onTestFinished(() => spy.mockRestore());
}

const ROUTED = {
  'after a # route': "location.hash = '#/orders/7'; show()",
  'after pushState': "history.pushState(0, '', '/orders/7'); show()",
  'by a POST': "location.hash = '#/orders/7'; show({ method: 'POST', body: '{&quot;page&quot;: 1}' })",
  'by a request that blocks': `location.hash = '#/orders/7'; const xhr = new XMLHttpRequest();
    xhr.open('GET', '/api/list', false); xhr.send(); out.innerHTML = xhr.response`,
};
const routedPages = (script: string) => ({
  '/orders': `<p id=out></p><button onclick="${script}">Order</button><script>const show = (init) =>
    fetch('/api/list', init).then((reply) => reply.text()).then((text) => (out.innerHTML = text))</script>`,
  '/api/list': 'LINES',
});

test.each(Object.entries(ROUTED))(
  'a route draws itself %s, though the request is heard of first',
  async (_, script) => {
    const { tool, open } = await site(routedPages(script), { access: 'read', paths: ['/orders'] });
    await open('/orders');
    delayWhatPagesTell();
    expect((await tool('browser_act', click('Order'))).text).toContain('LINES');
  },
);

test('a refused route loads nothing, though its request is heard of first', async () => {
  const pages = routedPages("location.hash = '#/admin'; show()");
  const { tool, open, got } = await site(pages, { access: 'read', paths: ['/orders'] });
  await open('/orders');
  delayWhatPagesTell();
  expect(await codeOf(tool('browser_act', click('Order')))).toBe('path_not_granted');
  expect(got(/api\/list/)).toBe(0);
});

test('a write that waits for its page is told of at a dialog, and is not overtaken by a navigation', async () => {
  const post = "fetch('/orders/save', { method: 'POST' }); for (const end = Date.now() + 100; Date.now() < end; );";
  const page = `<button onclick="${post} alert('Saved')">Alert</button><button onclick="${post} location = '/next'">Leave</button>`;
  const pages = { '/orders': page, '/orders/save': 'Saved', '/next': 'NEXT' };
  const reader = await site(pages, { access: 'read' });
  await reader.open('/orders');
  expect(await codeOf(reader.tool('browser_act', click('Alert')))).toBe('read_only_grant');
  const actor = await site(pages, { access: 'act' });
  await actor.open('/orders');
  expect((await actor.tool('browser_act', click('Leave'))).text).toContain('NEXT');
  expect([reader.got(/save/), actor.got(/save/)]).toEqual([0, 1]);
});

test('under act, a profile is saved unasked until its e-mail address is changed', async () => {
  const page = `<form method=post action=/saved><input name=name aria-label=Name><input type=email name=email
    aria-label=E-mail value=amy@example.test oninput="this.defaultValue = this.value"><button>Save</button></form>`;
  const { tool, open, got } = await site({ '/profile': page, '/saved': 'Saved' }, { access: 'act' });
  const save = async (ref: string, text: string) => {
    await open('/profile');
    return tool('browser_act', { steps: [{ action: 'type', ref, text }, ...click('Save').steps] });
  };
  await save('Name', 'Amy');
  expect(await codeOf(save('E-mail', 'other@example.test'))).toBe('approval_needed');
  expect(got(/saved/)).toBe(1);
});
