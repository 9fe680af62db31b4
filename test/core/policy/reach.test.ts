import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROVIDER_ORIGINS } from '../../../src/contract/providers.ts';
import { maySendPassword, mayTypePassword } from '../../../src/core/policy/password.ts';
import { withinPaths } from '../../../src/core/policy/paths.ts';
import { judgeRequest, type Reach } from '../../../src/core/policy/reach.ts';

const at = (path: string) => new URL(`https://example.com${path}`);

test.each([
  ['/orders', '/orders', true],
  ['/orders', '/orders/12?x=1', true],
  ['/orders/', '/orders', true],
  ['/orders', '/orders-archive', false],
  ['/orders', '/orders/../admin', false],
  ['/orders', '/orders/%2e%2e/admin', false],
  ['/orders', '/orders/..%2fadmin', false],
  ['/orders', '/orders/..;/admin', false],
  ['/orders', '/orders/%252e%252e/admin', false],
  ['/shop/*/invoices', '/shop/eu/invoices/3', true],
  ['/shop/*/invoices', '/shop/eu/x/invoices', false],
  ['/files/*.pdf', '/files/a.pdf', true],
  ['/files/*.pdf', '/files/a.csv', false],
  ['/orders', '/orders#totals', true],
  ['/orders', '/orders#/', true],
  ['/orders', '/orders#/orders/7', true],
  ['/orders', '/orders#/admin', false],
  ['/orders', '/orders#!admin', false],
  ['/orders', '/orders#%2Fadmin', false],
  ['/orders', '/orders#/orders/../admin', false],
  ['/', '/#/admin', true],
  ['/#/orders', '/#!/orders/7?page=2', true],
  ['/#/orders', '/#/admin', false],
  ['/#/orders', '/', false],
  ['/#/orders', '/admin#/orders', false],
  ['/app#/', '/app/#/admin', true],
])('the limit %s covers %s: %s', (limit, path, within) => {
  expect(withinPaths([limit], at(path))).toBe(within);
});

test('no path that is within a limit leaves it once a server has decoded it', () => {
  const piece = fc.constantFrom('orders', 'admin', '/', '..', '.', '%2e', '%2F', '%5c', '\\', ';', '%25', '2e');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const url = at(`/orders/${pieces.join('')}`);
      if (withinPaths(['/orders'], url))
        expect(at(unescape(url.pathname).replace(/;[^/]*/g, '')).pathname).toMatch(/^\/orders(\/|$)/);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  [{}, 'https://cdn.test/a.js', 'asset', 'GET', undefined],
  [{}, 'https://cdn.test/', 'page', 'GET', 'outside_boundary'],
  [{ strict: true }, 'https://cdn.test/a.js', 'asset', 'GET', 'outside_boundary'],
  [{ signInOrigins: ['https://id.test'] }, 'https://id.test/auth', 'page', 'GET', undefined],
  [{ signInOrigins: ['https://id.test'] }, 'https://x.id.test/', 'page', 'GET', 'outside_boundary'],
  [{ paths: ['/a'] }, 'https://example.com/b', 'frame', 'GET', 'path_not_granted'],
  [{ paths: ['/a'] }, 'https://example.com/b.css', 'asset', 'GET', undefined],
] as const)('with %j, %s as a %s by %s gives %s', (change, url, kind, method, code) => {
  const reach: Reach = {
    domains: ['example.com'],
    signInOrigins: [],
    strict: false,
    access: 'read',
    paths: [],
    ...change,
  };
  expect(judgeRequest(reach, { url: new URL(url), kind, method, redirected: false })?.code).toBe(code);
});

test.each([
  [{}, 'https://www.example.com', true, true],
  [{}, 'https://id.test', true, true],
  [{}, 'https://evil.test', false, false],
  [{}, 'null', false, false],
  [{ pinnedOrigin: 'https://id.test' }, 'https://www.example.com', false, true],
  [{ signInOrigins: ['https://accounts.google.com'] }, 'https://accounts.google.com', false, false],
  [{ provider: 'google' }, 'https://accounts.google.com', true, true],
  [{ provider: 'google' }, 'https://www.example.com', false, false],
  [{ provider: 'google' }, 'https://login.live.com', false, false],
] as const)('with %j, a password for %s may be typed: %s, and sent: %s', (change, origin, typed, sent) => {
  const rules = {
    domains: ['example.com'],
    signInOrigins: ['https://id.test'],
    provider: null,
    pinnedOrigin: null,
    ...change,
  };
  expect([mayTypePassword(rules, origin, PROVIDER_ORIGINS), maySendPassword(rules, origin, PROVIDER_ORIGINS)]).toEqual([
    typed,
    sent,
  ]);
});
