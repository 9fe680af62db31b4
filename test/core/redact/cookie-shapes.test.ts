import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MASK, Redactor } from '../../../src/core/redact/redactor.ts';
import { cookie, storage, withCookies } from '../session/sessions.ts';

const ALPHABETS = {
  hex: '0123456789abcdef',
  HEX: '0123456789ABCDEF',
  digits: '0123456789',
  lower: 'abcdefghijklmnopqrstuvwxyz0123456789',
  upper: 'ABCDEFGHIJKLMNOPQRSTUVWXYZ',
  mixed: 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789',
  url: 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_',
};
function drawn(alphabet: keyof typeof ALPHABETS, length: number, seed: unknown = length) {
  const bytes = createHash('shake256', { outputLength: length }).update(`${alphabet}${seed}`).digest();
  return [...bytes].map((byte) => ALPHABETS[alphabet][byte % ALPHABETS[alphabet].length]).join('');
}
const uuid = (seed: unknown) => drawn('hex', 32, seed).replace(/(.{8})(.{4}).(.{3})(.{4})/, '$1-$2-4$3-$4-');
const json = (value: unknown) => encodeURIComponent(JSON.stringify(value));
const JWT = `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"1004821"}').replace(/=/g, '')}.${drawn('url', 43)}`;
const SESSION = cookie('sid', drawn('hex', 32, 'session'), { httpOnly: true });

const ENCODINGS = [
  String,
  encodeURIComponent,
  (text: string) => JSON.stringify(text).slice(1, -1),
  (text: string) => text.replace(/./g, (character) => `&#${character.charCodeAt(0)};`),
  (text: string) => Buffer.from(text).toString('base64'),
  (text: string) => Buffer.from(text).toString('hex'),
];

function knowing(...cookies: ReturnType<typeof cookie>[]) {
  const redactor = new Redactor();
  redactor.addSession(withCookies(...cookies));
  return redactor;
}

/** The name, the value with § in the place of its secret part, and that part. */
const CREDENTIALS: [string, string, string][] = [
  ['PHPSESSID', '§', drawn('lower', 26)],
  ['JSESSIONID', '§.node1', drawn('HEX', 32)],
  ['ASP.NET_SessionId', '§', drawn('lower', 24)],
  ['ASPSESSIONIDQQGGQGID', '§', drawn('upper', 24)],
  ['.ASPXAUTH', '§', drawn('HEX', 160)],
  ['.AspNetCore.Identity.Application', '§', `CfDJ8${drawn('url', 200)}`],
  ['__RequestVerificationToken', '§', drawn('url', 92)],
  ['CFTOKEN', '§', '48291736'],
  ['sessionid', '§', drawn('lower', 32)],
  ['csrftoken', '§', drawn('mixed', 32)],
  ['session', 'eyJ1c2VyIjoxfQ.Z3k9Qw.§', drawn('url', 27)],
  ['_shop_session', `${drawn('mixed', 60)}%3D%3D--§`, drawn('hex', 40)],
  ['remember_user_token', `${drawn('mixed', 50)}--§`, drawn('hex', 64)],
  ['laravel_session', '§', `eyJpdiI6${drawn('mixed', 200)}`],
  [`remember_web_${drawn('hex', 40)}`, '7|§|hash', drawn('mixed', 60)],
  ['XSRF-TOKEN', '§', uuid('xsrf')],
  ['connect.sid', `s%3A§.${drawn('mixed', 43)}`, drawn('url', 32)],
  ['connect.sid', `s%3A§.${drawn('mixed', 43)}`, uuid('express')],
  ['app.sid', `s%3A§.${drawn('mixed', 43)}`, '4829173'],
  ['koa.sess.sig', '§', drawn('url', 27)],
  ['__Secure-next-auth.session-token', '§', JWT],
  ['PLAY_SESSION', '§-username=alice&role=clerk', drawn('hex', 40)],
  [`wordpress_logged_in_${drawn('hex', 32)}`, `alice%7C1799999999%7C§%7C${drawn('hex', 64)}`, drawn('mixed', 43)],
  [`SSESS${drawn('hex', 32)}`, '§', drawn('url', 48)],
  ['MoodleSession', '§', drawn('lower', 26)],
  ['i_like_gitea', '§', drawn('hex', 16)],
  ['gitea_incredible', `${drawn('mixed', 10)}%3A§`, drawn('hex', 64)],
  ['phpMyAdmin', '§', drawn('hex', 32)],
  ['pmaAuth-1', json({ iv: drawn('mixed', 22), mac: '§' }).replace('%C2%A7', '§'), drawn('hex', 40)],
  ['DokuWiki', '§', drawn('lower', 26)],
  ['roundcube_sessauth', '§', `${drawn('mixed', 26)}-1799999999`],
  ['AuthSession', '§', drawn('url', 60)],
  ['KEYCLOAK_IDENTITY', '§', JWT],
  ['AUTH_SESSION_ID', '§.node-2', uuid('keycloak')],
  ['_oauth2_proxy', `§|1799999999|${drawn('url', 43)}`, drawn('url', 120)],
  ['user', '2|1:0|10:1799999999|4:user|8:YWxpY2U=|§', drawn('hex', 64)],
  ['customer', 's%3A10048213.§', drawn('mixed', 43)],
  ['company', 'Northwind:1rXk2P:§', drawn('url', 27)],
  ['last_order', 'ORD-1|§', drawn('mixed', 22)],
  ['member_hash', '§', drawn('hex', 32)],
  ['device_id', '§', drawn('mixed', 22)],
  ['session_uuid', '§', uuid('named')],
  ['last_session', '§', uuid('last')],
  ['login', 'user=alice&key=§', drawn('mixed', 12)],
  ['auth', 'user=alice&sid=§', '4829173'],
  ['session', '{"id":"§"}', uuid('nested')],
  ['state', 'j:{"sid":§}', '48291736'],
  ['remember', '{"id":5,"hash":"§"}', drawn('hex', 32)],
  ['sid', '§', '482917'],
  ['sid', '§', '1712345678'],
  ['session', '§', 'sunshine'],
  ['auth', '§', 'letmein'],
  ['sess', '§', 'a1b2c3'],
  ['token', '§', 'blue-horse-17'],
  ['k', '§', drawn('mixed', 12)],
  ['k', '§', drawn('digits', 20)],
  ['k', '§', uuid('unnamed')],
];

/** The name, the value, and what a page shows of it if that differs. */
const DATA: [string, string, string?][] = [
  ['last_order', 'ORD-2027-00011873'],
  ['o', 'ORD-2027-00011873'],
  ['po', '112-4839201-5820193'],
  ['ref', 'INV2027A0042'],
  ['asin', 'B08N5WRWNW'],
  ['customer_no', '10048213'],
  ['kundennummer', '10048213'],
  ['customer', '100482137755'],
  ['session_customer_no', 'C-10048213'],
  ['user_id', '10048213'],
  ['company', 'Northwind Traders Ltd'],
  ['firma', 'M%C3%BCller%20%26%20S%C3%B6hne%20GmbH', 'Müller & Söhne GmbH'],
  ['firm', 'Northwind+Traders+International', 'Northwind Traders International'],
  ['brand', 'NorthwindTradersInternational'],
  ['auth_company', '"3M Deutschland GmbH"', '3M Deutschland GmbH'],
  ['remember_me', 'Margaret Hamilton'],
  ['greeting', 'Wolfeschlegel-Steinhausen'],
  ['store', 'San Francisco, CA 94103'],
  ['branch', encodeURIComponent('東京都千代田区丸の内一丁目'), '東京都千代田区丸の内一丁目'],
  ['page', 'how-to-file-a-2027-tax-return-in-10-steps'],
  ['article', 'usb-c-hub-4k-60hz-rtx4090'],
  ['q', 'blue%20widgets%202027%20xl', 'blue widgets 2027 xl'],
  ['last_search', 'Donaudampfschifffahrt'],
  ['balance', '1234567.89'],
  ['session_total', 'EUR1234567.89'],
  ['range', '2027-01-01..2027-03-31'],
  ['since', '17/05/2026 09:30'],
  ['phone', '%2B49-30-901820-4711', '+49-30-901820-4711'],
  ['iban', 'DE89370400440532013000'],
  ['tracking_no', '1Z999AA10123456784'],
  ['workspace_id', uuid(1)],
  ['currentBoard', uuid(2)],
  ['org', uuid(3)],
  ['board_id', uuid(4)],
  ['customer_id', uuid(5)],
  ['customerId', 'cus_NffrFeUfNV2Hib'],
  ['project', drawn('hex', 24)],
  ['document_id', drawn('hex', 32)],
  ['invoice', '01ARZ3NDEKTSV4RRFFQ69G5FAV'],
  ['channel_id', '1189274650392817664'],
  ['recently_viewed', `${uuid(6)}%2C${uuid(7)}`, uuid(7)],
  ['org', `s%3A${uuid(8)}.${drawn('mixed', 43)}`, uuid(8)],
  ['ctx', json({ board: uuid(9), order: 'ORD-2027-00011873' }), `${uuid(9)} ORD-2027-00011873`],
  ['basket', json({ items: [{ id: uuid(10), sku: 'B08N5WRWNW' }] }), `${uuid(10)} B08N5WRWNW`],
  ['company', json({ id: drawn('hex', 24), name: 'Northwind' }), `${drawn('hex', 24)} Northwind`],
  ['session', json({ token: drawn('url', 30), orderId: uuid(11), firm: 'Northwind' }), `${uuid(11)} Northwind`],
  ['prefs', `order=${uuid(12)}&customer=10048213`, `${uuid(12)} 10048213`],
];

describe.each([true, false])('in a cookie with HttpOnly %s', (httpOnly) => {
  it.each(CREDENTIALS)('masks %s=%s', (name, shape, secret) => {
    const own = cookie(name, shape.replace('§', secret), { httpOnly });
    for (const redactor of [knowing(own), knowing(own, SESSION)]) {
      for (const encode of ENCODINGS) expect(redactor.text(`«${encode(secret)}»`)).toBe(`«${MASK}»`);
      expect(redactor.text(`«${own.value}»`)).toBe(`«${MASK}»`);
    }
  });

  it.each(DATA)('leaves %s=%s', (name, value, ...[shown = value]) => {
    const redactor = knowing(cookie(name, value, { httpOnly }), SESSION);
    const link = `/records/${encodeURIComponent(shown)}?q=${encodeURIComponent(shown)}`;
    expect([redactor.text(shown), redactor.field(name, shown), redactor.url(link)]).toEqual([shown, shown, link]);
  });
});

it.each(DATA)('leaves %s=%s in storage', (name, value, ...[shown = value]) => {
  const redactor = new Redactor();
  const stored = decodeURIComponent(value);
  redactor.addSession({ cookies: [], origins: [storage({ [name]: stored })] });
  expect(redactor.text(shown)).toBe(shown);
});

it.each([
  ['u', '48291736'],
  ['openproject', drawn('lower', 26)],
  ['shop_id', uuid('alone')],
  ['customer', drawn('mixed', 24)],
])('masks %s=%s where no other cookie can be the session', (name, value) => {
  const own = cookie(name, value, { httpOnly: true });
  expect(knowing(own, cookie('csrftoken', drawn('mixed', 32))).text(value)).toBe(MASK);
  const renewing = knowing(own, SESSION);
  renewing.addSession(withCookies(own));
  expect(renewing.text(value)).toBe(value);
});

it('masks any random value of 96 bits under a name that says nothing', () => {
  const shapes = fc.constantFrom(
    ['hex', 24],
    ['HEX', 24],
    ['lower', 19],
    ['upper', 21],
    ['mixed', 17],
    ['url', 22],
    ['digits', 29],
  );
  fc.assert(
    fc.property(shapes, fc.nat(40), fc.integer(), fc.boolean(), ([alphabet, least], more, seed, httpOnly) => {
      const value = drawn(alphabet, least + more, seed);
      expect(knowing(cookie('zz', value, { httpOnly }), SESSION).text(value)).toBe(MASK);
    }),
    { numRuns: 1000 },
  );
});

it('masks any value under the name of a session', () => {
  const names = fc.constantFrom('sid', 'SESSID', 'app_session', 'sessionKey', 'auth_token', 'csrf_token');
  fc.assert(
    fc.property(
      names,
      fc.constantFrom(...Object.keys(ALPHABETS)),
      fc.nat(20),
      fc.integer(),
      (name, alphabet, more, seed) => {
        const value = drawn(alphabet, 6 + more, seed);
        expect(knowing(cookie(name, value)).text(`(${value})`)).toBe(`(${MASK})`);
      },
    ),
  );
});

it('leaves any words and numbers under a name that says nothing', () => {
  const words = fc.constantFrom('Northwind', 'traders', 'ORD', 'Zürich', 'invoice', 'Ltd', 'of', 'Q3', "O'Brien");
  const parts = fc.array(fc.oneof(words, fc.nat().map(String)), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(parts, fc.constantFrom(...' -_./,'), fc.boolean(), (chosen, gap, httpOnly) => {
      const value = chosen.join(gap);
      expect(knowing(cookie('zz', encodeURIComponent(value), { httpOnly }), SESSION).text(value)).toBe(value);
    }),
  );
});
