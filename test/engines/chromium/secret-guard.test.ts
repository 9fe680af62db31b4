import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import { click, redirect, site, visit } from './pages.ts';

const browsers = useBrowsers();
const PASSWORD = 'sésame+ouvre toi';

async function signingIn() {
  const other = await site();
  const home = await site({
    '/': `<form method=post action=/in><input name=p type=password value="${PASSWORD}"><button>Go</button></form><iframe></iframe>`,
    '/hop': redirect(`${other.url}/in`, 307),
  });
  const browser = await browsers.open([home, other]);
  await visit(browser.tab, home.url);
  const guard = () =>
    browser.guardSecret({ carries: (text) => text.includes(PASSWORD), allowed: (url) => url.origin === home.url });
  const run = (code: string) =>
    evaluate(browser.tab.mainFrame, `var to = '${other.url}/in', p = '${PASSWORD}', form = document.forms[0]; ${code}`);
  return { home, other, browser, guard, run };
}

const post = (body: string, more = '') => `fetch(to, { method: 'POST', mode: 'no-cors', body: ${body}, ${more} })`;

test.each([
  ['a form', 'form.action = to; form.submit()'],
  ['a 307', `form.action = '/hop'; form.submit()`],
  ['a form into a popup', `form.action = to; form.target = '_blank'; form.submit()`],
  ['a query', `new Image().src = to + '?' + encodeURIComponent(p)`],
  ['a header', `fetch(to, { mode: 'no-cors', headers: { accept: encodeURIComponent(p) } })`],
  ['JSON', post('JSON.stringify({ p })')],
  ['multipart', post('new FormData(form)')],
  ['a blob', post('new Blob([p])')],
  ['a large body', post(`'x'.repeat(3e6) + p`)],
  ['a beacon', 'navigator.sendBeacon(to, p)'],
  ['a WebSocket URL', `new WebSocket(to.replace('http', 'ws') + '?' + encodeURIComponent(p))`],
])('blocks the password in %s to another origin, and names it', async (_, code) => {
  const { other, browser, guard, run } = await signingIn();
  guard();
  await run(`${code}; 0`);
  await expect
    .poll(() => browser.takeRefusals()[0], { timeout: 9000 })
    .toMatchObject({ origin: other.url, secret: true, error: { code: 'unapproved_origin' } });
  await browser.tab.settle();
  expect(other.seen).toEqual([]);
});

test('lets the password go home and other requests go anywhere, and logs them', async () => {
  const { home, other, browser, guard, run } = await signingIn();
  guard();
  browser.takeExchanges();
  await run(`${post(`new Blob(['harmless'])`)}.then(() => 0)`);
  await click(browser.tab, 'button');
  expect([browser.takeRefusals(), other.seen.length, browser.tab.method]).toEqual([[], 1, 'POST']);
  expect(browser.takeExchanges()).toMatchObject([
    { url: `${other.url}/in`, carriedSecret: false },
    { url: `${home.url}/in`, method: 'POST', kind: 'page', carriedSecret: true, status: 200 },
  ]);
});

test('logs a password that goes home over a WebSocket', async () => {
  const { home, browser, guard, run } = await signingIn();
  new WebSocketServer({ server: home.server });
  guard();
  browser.takeExchanges();
  await run(`new WebSocket('ws://${home.host}').onopen = function () { this.send(p) }; 0`);
  await expect.poll(() => browser.takeExchanges()).toMatchObject([{ method: 'SEND', carriedSecret: true }]);
});

test('closes a WebSocket to another origin before the password can go through it', async () => {
  const { other, guard, run } = await signingIn();
  const messages: string[] = [];
  new WebSocketServer({ server: other.server }).on('connection', (socket) =>
    socket.on('message', (message) => messages.push(String(message))),
  );
  await run(
    `var socket = new WebSocket(to.replace('http', 'ws')); new Promise((done) => socket.onopen = () => done())`,
  );
  guard();
  await run(
    'socket.send(p); socket.close(); new Promise((done) => socket.readyState > 2 ? done() : socket.onclose = () => done())',
  );
  expect(messages).toEqual([]);
});

test.each([
  ['the page', `location = '/away'`],
  ['a frame', `frames[0].location = '/away'`],
])('a hold stops %s from leaving and says that it tried', async (_, code) => {
  const { home, browser, run } = await signingIn();
  const left = () => home.seen.some(({ url }) => url === '/away');
  const hold = browser.hold();
  await run(code);
  await browser.tab.settle();
  expect([hold.attempts.length, left(), browser.tab.url]).toEqual([1, false, `${home.url}/`]);
  hold.release();
  await run(code);
  await browser.tab.settle();
  expect(left()).toBe(true);
});

test('a hold reports a document swapped without a request', async () => {
  const { browser, run } = await signingIn();
  const hold = browser.hold();
  await run(`document.querySelector('iframe').srcdoc = 'Other'`);
  await expect.poll(() => hold.attempts.length).toBe(1);
});
