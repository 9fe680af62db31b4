import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { StoredCookie } from '../../../src/contract/session.ts';
import { decode, encode } from '../../../src/engines/chromium/page/encoding.ts';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import { authorityFile, secureSite } from './https.ts';
import { site, textOf, visit } from './pages.ts';

const browsers = useBrowsers({ extraCaFile: authorityFile });

const cookie = (name: string, rest: Partial<StoredCookie> = {}): StoredCookie => ({
  ...{ name, value: '1', domain: '127.0.0.1', path: '/', expires: -1, httpOnly: false, secure: false },
  ...rest,
});

const SAVE = `localStorage.token = 'local'; sessionStorage.token = 'session';
  new Promise((done) => {
    const opening = indexedDB.open('auth', 3);
    opening.onupgradeneeded = () => {
      const users = opening.result.createObjectStore('users', { keyPath: 'id' });
      users.createIndex('byName', 'name');
      users.put({ id: 1, name: 'ann', since: new Date(0), key: new Uint8Array([7]) });
      opening.result.createObjectStore('plain').put('value', ['a', 1]);
      opening.transaction.objectStore('plain').put(new Blob(['left out']), 'file');
    };
    opening.onsuccess = () => done();
  })`;
const LOAD = `new Promise((done) => indexedDB.open('auth').onsuccess = ({ target: { result } }) =>
  result.transaction('users').objectStore('users').index('byName').get('ann').onsuccess = ({ target: { result } }) =>
    done([result.since.getTime(), result.key[0]]))`;

test('carries storage into a new browser before its first script, and only once', async () => {
  const server = await site({ '/': '<body><script>document.write(localStorage.token, sessionStorage.token)</script>' });
  const first = await browsers.open([server]);
  await visit(first.tab, server.url);
  await evaluate(first.tab.mainFrame, SAVE);
  const state = JSON.parse(JSON.stringify(await first.state()));
  server.seen.length = 0;

  const second = await browsers.open([server], { state });
  expect([server.seen, await second.state()]).toEqual([[], state]);
  await visit(second.tab, server.url);
  expect([await textOf(second.tab), await evaluate(second.tab.mainFrame, LOAD)]).toEqual(['localsession', [0, 7]]);
  expect([await second.state(), await second.tab.back()]).toEqual([state, false]);
  await evaluate(second.tab.mainFrame, `localStorage.token = 'new'; sessionStorage.clear()`);
  await visit(second.tab, server.url);
  expect(await textOf(second.tab)).toBe('newundefined');
});

test('keeps the storage of an origin that the tab has left, without asking its server', async () => {
  const server = await site();
  const browser = await browsers.open([server]);
  await visit(browser.tab, server.url);
  await evaluate(browser.tab.mainFrame, SAVE);
  const before = await browser.state();
  await evaluate(browser.tab.mainFrame, `localStorage.token = sessionStorage.token = 'later'`);
  await visit(browser.tab, `http://other.test:${server.port}/`);
  const later = [{ name: 'token', value: 'later' }];
  const states = await Promise.all([browser.state(), browser.state()]);
  for (const { origins } of states) {
    expect(origins).toEqual([{ ...before.origins[0], localStorage: later, sessionStorage: later }]);
  }
  expect([server.seen.filter(({ url }) => url === '/').length, browser.tabs.length]).toEqual([2, 1]);
});

test('carries HttpOnly, parent-domain and partitioned cookies, and the User-Agent', async () => {
  const plain = await site({
    '/in': (response) => response.setHeader('set-cookie', ['own=1; HttpOnly', 'wide=1; Domain=shop.test']).end(),
  });
  const secure = await secureSite({
    '/in': (response) => response.setHeader('set-cookie', 'chip=1; Secure; Partitioned; SameSite=None').end(),
  });
  const at = (host: string) => `http://${host}.shop.test:${plain.port}`;
  const first = await browsers.open([plain, secure]);
  for (const origin of [at('www'), secure.url]) await first.tab.goto(`${origin}/in`);
  const { tab } = await browsers.open([plain, secure], { state: { ...(await first.state()), userAgent: 'Mine/1' } });
  for (const origin of [at('www'), at('api'), secure.url]) await tab.goto(`${origin}/check`);
  const checks = [...plain.seen, ...secure.seen].filter(({ url }) => url === '/check').map(({ headers }) => headers);
  expect(checks.map((headers) => headers.cookie?.split('; ').sort())).toEqual([
    ['own=1', 'wide=1'],
    ['wide=1'],
    ['chip=1'],
  ]);
  expect(checks[0]['user-agent']).toBe('Mine/1');
});

test('sets and replaces cookies, and skips only the one that is malformed', async () => {
  const cookies = [cookie('a'), cookie('bad;name'), cookie('b', { domain: '.shop.test' })];
  const browser = await browsers.open([], { state: { cookies, origins: [] } });
  const names = async () => (await browser.cookies()).map(({ name, value }) => name + value).sort();
  expect(await names()).toEqual(['a1', 'b1']);
  await browser.keepOnly(await browser.state(), { cookies: [cookie('a', { value: '2' }), cookie('c')], origins: [] });
  expect(await names()).toEqual(['a2', 'c1']);
});

test('two browsers share nothing', async () => {
  const server = await site();
  const [one, two] = [await browsers.open([server]), await browsers.open([server])];
  for (const { tab } of [one, two]) await visit(tab, server.url);
  await evaluate(one.tab.mainFrame, `document.cookie = 'a=1'; ${SAVE}`);
  expect(await two.state()).toMatchObject({ cookies: [], origins: [] });
});

test('any stored value survives its encoding', () => {
  const values = fc.anything({ withBigInt: true, withMap: true, withSet: true, withTypedArray: true, withDate: true });
  fc.assert(
    fc.property(values, (value) => {
      expect(decode(JSON.parse(JSON.stringify(encode(value))))).toEqual(value);
    }),
  );
});
