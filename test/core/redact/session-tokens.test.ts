import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { OriginStorage, SessionState } from '../../../src/contract/session.ts';
import { MASK, Redactor } from '../../../src/core/redact/redactor.ts';
import { cookie, database, storage, withCookies } from '../session/sessions.ts';

const TOKEN = 'k3Jf9sLq0ZxV7bNw2RtY5uHa';
const UUID = '3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5b';

function knowing(state: SessionState) {
  const redactor = new Redactor();
  redactor.addSession(state);
  return redactor;
}
const stored = (origin: OriginStorage) => knowing({ cookies: [], origins: [origin] });

it.each([
  ['sessionid', 'plain-words-only', 'plain-words-only'],
  ['x', TOKEN, TOKEN],
  ['id', UUID, UUID],
  ['user', TOKEN, TOKEN],
  ['device', UUID, UUID],
  ['app', `"${TOKEN}"`, TOKEN],
  ['connect.sid', `s%3A${TOKEN}.c2lnbmF0dXJl`, TOKEN],
  ['wordpress_logged_in_1', `alice%7C1799999999%7C${TOKEN}`, TOKEN],
  ['state', encodeURIComponent(JSON.stringify({ token: 'short-t0ken' })), 'short-t0ken'],
  ['sb-auth-token', `base64-${btoa(JSON.stringify({ refresh_token: 'v4n2xk7q' }))}`, 'v4n2xk7q'],
  ['auth', `alice@example.com-${TOKEN}`, `alice@example.com-${TOKEN}`],
  ['sid', '1234567890', '1234567890'],
])('masks the cookie %s=%s', (name, value, echoed) => {
  expect(knowing(withCookies(cookie(name, value))).text(`(${echoed})`)).toBe(`(${MASK})`);
});

it('masks random cookies and storage values under any name', () => {
  fc.assert(
    fc.property(fc.constantFrom('hex', 'base64', 'base64url'), fc.integer(), (encoding, seed) => {
      const value = createHash('sha256').update(String(seed)).digest(encoding).slice(0, 32);
      expect(knowing(withCookies(cookie('q', value))).text(value)).toBe(MASK);
      expect(stored(storage({ q: value })).text(value)).toBe(MASK);
    }),
  );
});

it.each([
  ['lang', 'en'],
  ['theme', 'solarized-dark'],
  ['tz', 'America/Los_Angeles'],
  ['z', 'Europe%2FAmsterdam'],
  ['wikiUserName', 'Administrator'],
  ['session_user', 'margaret.hamilton'],
  ['who', 'alice%40example.com'],
  ['auth_redirect', 'https://shop.example.com/orders/12345'],
  ['back', '/admin/orders/'],
  ['auth_status', 'authenticated'],
  ['seen', '2026-05-17T09:30:00Z'],
  ['logged_in', 'yes'],
  ['remember_me', 'margaret'],
])('leaves the cookie %s=%s readable', (name, value) => {
  const redactor = knowing(withCookies(cookie(name, value, { httpOnly: true })));
  const text = `${name}=${value} ${decodeURIComponent(value)}`;
  expect([redactor.text(text), redactor.field(name, value)]).toEqual([text, value]);
});

it('does not take a tracker for the cookie that signs in', () => {
  const tracker = cookie('_uetsid', '9f3c1b7e5a2d4c68b0e1f7a3d5c9b246', { httpOnly: false });
  expect(knowing(withCookies(cookie('account', UUID, { httpOnly: true }), tracker)).text(UUID)).toBe(MASK);
});

it('masks a short credential only beside its name', () => {
  const redactor = knowing(withCookies(cookie('sid', 'a17')));
  expect(redactor.text('Seat a17; sid=a17; sid=a170')).toBe(`Seat a17; ${MASK}; sid=a170`);
  expect([redactor.field('sid', 'a17'), redactor.field('seat', 'a17')]).toEqual([MASK, 'a17']);
});

it.each<[string, OriginStorage]>([
  ['a quoted value', storage({ t: JSON.stringify(TOKEN) })],
  ['a bearer header', storage({ header: `Bearer ${TOKEN}` })],
  ['JSON in JSON', storage({ 'persist:root': JSON.stringify({ auth: JSON.stringify({ jwt: TOKEN }) }) })],
  ['a stored callback', storage({ last: `https://shop.example.com/#access_token=${TOKEN}` })],
  ['sessionStorage', storage({}, { sessionStorage: [{ name: 'msal', value: `{"secret":"${TOKEN}"}` }] })],
  ['IndexedDB', storage({}, database([{ value: { value: { stsTokenManager: { refreshToken: TOKEN } } } }]))],
  ['an encoded record', storage({}, database([{ valueEncoded: { o: [{ k: 'token', v: TOKEN }], id: 1 } }]))],
])('finds a token in %s', (_, origin) => expect(stored(origin).text(TOKEN)).toBe(MASK));

it('leaves the profile and cached records in storage readable', () => {
  const user = { displayName: 'Margaret Hamilton', email: 'mh1936@example.com', uid: TOKEN, author: 'mhamilton' };
  const order = { id: UUID, customer: UUID, number: 'INV-2026-000123', note: 'Leave the parcel at the back door' };
  const more = {
    tokenType: 'urn:bearer',
    photo: 'https://cdn.example.com/a1b2c3d4e5f6a7b8',
    view: 'ordersByMonthChart',
  };
  const redactor = stored(storage({ auth: JSON.stringify({ user, ...more }) }, database([{ key: 1, value: order }])));
  const page = Object.values({ ...user, ...order, ...more }).join(' ');
  expect(redactor.text(page)).toBe(page);
});

it('takes any JSON in storage', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const json = JSON.stringify({ value, token: TOKEN });
      expect(stored(storage({ json }, database([{ value }]))).text(TOKEN)).toBe(MASK);
    }),
  );
});
