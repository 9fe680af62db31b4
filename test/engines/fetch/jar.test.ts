import fc from 'fast-check';
import { CookieJar } from 'tough-cookie';
import { expect, it } from 'vitest';
import { EMPTY_SESSION } from '../../../src/contract/session.ts';
import { applySetCookies, cookieHeader } from '../../../src/engines/fetch/jar.ts';
import { cookie, withCookies } from '../../core/session/sessions.ts';

const SHOP = new URL('https://shop.example.com/');

it.each([
  ['https://shop.example.com/', 'a=1', 'https://x.shop.example.com/', undefined],
  ['https://shop.example.com/', 'a=1; Domain=.EXAMPLE.com', 'https://www.example.com/', 'a=1'],
  ['https://shop.example.com/', 'a=1; Domain=example.com', 'https://badexample.com/', undefined],
  ['https://shop.example.com/', 'a=1; Domain=other.com', 'https://other.com/', undefined],
  ['https://shop.co.uk/', 'a=1; Domain=co.uk', 'https://shop.co.uk/', undefined],
  ['https://me.github.io/', 'a=1; Domain=github.io', 'https://you.github.io/', undefined],
  ['https://a.com/x/y', 'a=1', 'https://a.com/xy', undefined],
  ['https://a.com/', 'a=1; Secure', 'http://a.com/', undefined],
  ['http://a.com/', 'a=1; Secure', 'https://a.com/', undefined],
  ['http://127.0.0.1:81/', 'a=1; Secure; Domain=127.0.0.1', 'http://127.0.0.1:81/', 'a=1'],
  ['http://[::1]/', 'a=1; Secure', 'http://[::1]/', 'a=1'],
  ['http://localhost/', '__Host-a=1; Secure; Path=/', 'http://localhost/', '__Host-a=1'],
  ['https://a.com/', '__Host-a=1; Secure; Path=/; Domain=a.com', 'https://a.com/', undefined],
  ['https://a.com/', '__secure-a=1', 'https://a.com/', undefined],
  ['https://a.com/', '=role=boss', 'https://a.com/', undefined],
  ['https://a.com/', 'bare', 'https://a.com/', 'bare'],
  ['https://a.com/', 'a=1; SameSite=None', 'https://a.com/', undefined],
  ['https://a.com/', 'a=1; SameSite=None; Secure', 'https://a.com/', 'a=1'],
  ['https://a.com/', 'a=1; Domain=..a.com', 'https://a.com/', undefined],
  ['https://a.com/', 'a=1; Domain=. a.com', 'https://a.com/', undefined],
  ['https://a.com/', 'a=1; Domain=a .com', 'https://a.com/', undefined],
  ['https://a.com/', '=__Host-a=1', 'https://a.com/', undefined],
  ['https://a.com/', 'a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT', 'https://a.com/', 'a=1'],
  ['https://a.com/', 'a=1; Expires=soon', 'https://a.com/', 'a=1'],
  ['https://a.com/', 'a=1; Secure; Partitioned', 'https://a.com/', 'a=1'],
  ['https://a.com/', 'a=1; Partitioned', 'https://a.com/', undefined],
  ['https://a.com/', 'a=Ã©', 'https://a.com/', 'a=Ã©'],
  ['https://a.com/', `a=${'x'.repeat(4096)}`, 'https://a.com/', undefined],
])('follows browser rules, case %#', (from, header, to, sent) => {
  expect(cookieHeader(applySetCookies(EMPTY_SESSION, new URL(from), [header]), new URL(to))).toBe(sent);
});

it.each(['a=; Max-Age=0', 'a=x; Max-Age=-1', 'a=; Expires=Thu, 01-Jan-1970 00:00:00 GMT'])(
  'deletes by %s',
  (header) => {
    expect(applySetCookies(withCookies(cookie('a', '1')), SHOP, [header]).cookies).toEqual([]);
  },
);

it('returns the same session when nothing changed', () => {
  const state = withCookies(cookie('a', '1'));
  expect(applySetCookies(state, SHOP, ['a=1; Secure', 'b=; Max-Age=0', ''])).toBe(state);
  expect(applySetCookies(state, new URL('http://shop.example.com/'), ['a=2'])).toBe(state);
});

it('sends no expired cookie, none of another partition, and none that would inject a header', () => {
  const state = withCookies(
    cookie('old', '1', { expires: 1 }),
    cookie('embedded', '1', { partitionKey: 'https://other.com' }),
    cookie('bad', '1\r\nX-Admin: 1'),
    cookie('good', '1', { partitionKey: 'https://example.com' }),
  );
  expect(cookieHeader(state, SHOP)).toBe('good=1');
});

it('keeps the login when a site floods the jar', () => {
  const flood = Array.from({ length: 1000 }, (_, at) => `c${at}=1`);
  const { cookies } = applySetCookies(withCookies(cookie('sid', '1', { httpOnly: true })), SHOP, flood);
  expect([cookies.length, cookies[0]?.name, cookies.at(-1)?.name]).toEqual([180, 'sid', 'c999']);
});

it("sends what tough-cookie's own jar sends", () => {
  const { constantFrom: any } = fc;
  const urls = fc
    .tuple(any('a.example.com', 'b.example.com', 'other.org'), any('/', '/x', '/x/y'))
    .map(([host, path]) => `https://${host}${path}`);
  const headers = fc.tuple(
    any('a=1', 'a=2', 'b=3'),
    any('', '; Domain=example.com'),
    any('', '; Path=/x'),
    any('', '; Max-Age=0', '; Max-Age=99'),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(urls, headers)), urls, (replies, target) => {
      const jar = new CookieJar();
      let state = EMPTY_SESSION;
      for (const [url, parts] of replies) {
        jar.setCookieSync(parts.join(''), url, { ignoreError: true });
        state = applySetCookies(state, new URL(url), [parts.join('')]);
      }
      const sorted = (header = '') => header.split('; ').sort();
      expect(sorted(cookieHeader(state, new URL(target)))).toEqual(sorted(jar.getCookieStringSync(target)));
    }),
  );
});
