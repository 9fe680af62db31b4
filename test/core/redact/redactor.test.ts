import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { MASK, Redactor, type SecretKind } from '../../../src/core/redact/redactor.ts';
import { cookie, withCookies } from '../session/sessions.ts';

function knowing(secret: string, kind: SecretKind = 'password') {
  const redactor = new Redactor();
  redactor.add(new Secret(secret), kind);
  return redactor;
}

const tokenFor = (seed: unknown) => createHash('sha256').update(String(seed)).digest('base64url');
const hex = (text: string) => Buffer.from(text).toString('hex');
const percent = (text: string) => hex(text).replace(/../g, '%$&');
const unicode = (text: string) =>
  text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const html = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
const json = (text: string) => JSON.stringify(text).slice(1, -1);
const form = (text: string) => new URLSearchParams({ p: text }).toString().slice(2);

const secrets = fc
  .string({ unit: fc.constantFrom(...'abcXYZ0149 %&;#\\"\'<>+/=_-!éß€😀'), minLength: 9, maxLength: 40 })
  .filter((secret) => secret.trim() === secret);

describe('encodings', () => {
  it.each<[string, (secret: string) => string]>([
    ['as typed', (secret) => secret],
    ['HTML', html],
    ['JSON', json],
    ['URL', encodeURIComponent],
    ['form', form],
    ['URL twice', (secret) => encodeURIComponent(encodeURIComponent(secret))],
    ['JSON in a URL', (secret) => encodeURIComponent(json(secret))],
    ['JSON in HTML', (secret) => html(json(secret))],
    ['hex', hex],
    ['upper-case hex', (secret) => hex(secret).toUpperCase()],
    ['base64', (secret) => Buffer.from(secret).toString('base64')],
    ['base64 in a URL', (secret) => encodeURIComponent(Buffer.from(secret).toString('base64'))],
    ['collapsed whitespace', (secret) => secret.replace(/ +/g, ' ')],
    ['wrapped lines', (secret) => secret.replace(/ +/g, '\n    ')],
  ])('masks a secret: %s', (_, encode) => {
    fc.assert(
      fc.property(secrets, fc.nat(30), (secret, indent) => {
        const before = `${'.'.repeat(indent)} 5%25 «`;
        expect(knowing(secret).text(`${before}${encode(secret)}» &amp; on`)).toBe(`${before}${MASK}» &amp; on`);
      }),
    );
  });

  it.each<[string, string, ((character: string) => string)[]]>([
    ['URL', '%', [percent, (character) => percent(character).toUpperCase()]],
    ['JSON', '\\', [unicode, json]],
    ['HTML', '&', [(c) => `&#${c.codePointAt(0)};`, (c) => `&#X${c.codePointAt(0)?.toString(16)};`, html]],
  ])('masks any choice of %s escapes', (_, mark, escapes) => {
    fc.assert(
      fc.property(secrets, fc.infiniteStream(fc.nat(escapes.length)), (secret, choices) => {
        const written = [...secret].map((c) =>
          (escapes[choices.next().value] ?? (c === mark ? escapes[0] : String))(c),
        );
        expect(knowing(secret).text(`«${written.join('')}»`)).toBe(`«${MASK}»`);
      }),
    );
  });

  it('masks base64 at any alignment, leaving no bit of the secret', () => {
    fc.assert(
      fc.property(secrets, fc.string(), fc.constantFrom('base64', 'base64url'), (secret, user, encoding) => {
        const masked = knowing(secret).text(Buffer.from(`${user}:${secret}`).toString(encoding));
        const own = Math.floor(((user.length + 1) * 8) / 6);
        expect(masked).toBe(Buffer.from(`${user}:`).toString(encoding).slice(0, own) + MASK);
      }),
    );
  });

  it('masks what a parser leaves of a password with a tag in it', () => {
    expect(knowing('T4 "pa$$" &<w>+%2F').text('Got T4 "pa$$" &+%2F.')).toBe(`Got ${MASK}.`);
    expect(knowing('k9!rivers<open').text('Got k9!rivers')).toBe(`Got ${MASK}`);
  });

  it('leaves text without the secret as it is', () => {
    const redactor = knowing('Zq8 rT!vw2Lp');
    fc.assert(fc.property(fc.string({ unit: 'binary' }), secrets, (a, b) => redactor.text(a + b) === a + b));
  });

  it('joins overlapping secrets into one span', () => {
    const redactor = knowing('abc123def456');
    redactor.add(new Secret('def456ghi789'), 'token');
    expect(redactor.spans('- abc123def456ghi789 -')).toEqual([{ start: 2, end: 20 }]);
  });
});

describe('short secrets', () => {
  it.each(['admin', 'password', 'x'])('masks %s by field only', (password) => {
    const redactor = knowing(password);
    const prose = `The ${password} page, at /${password}/`;
    expect(redactor.text(prose)).toBe(prose);
    expect(redactor.field('username', password)).toBe(password);
    expect(redactor.field('user[password]', password)).toBe(MASK);
    expect(redactor.field('Password', 'Changed in May')).toBe('Changed in May');
    expect(redactor.text(`user=${password}&password=${password}`)).toBe(`user=${password}&password=${MASK}`);
    expect(redactor.text(`{"pwd": "${password}"}`)).toBe(`{"pwd": "${MASK}"}`);
  });

  it('masks a short password inside Basic credentials', () => {
    expect(knowing('admin').text(btoa('bob:admin'))).toBe(`Ym9iO${MASK}`);
  });

  it('masks a code, but not inside a longer number', () => {
    expect(knowing('492817', 'code').text('Code 492817, order 14928170')).toBe(`Code ${MASK}, order 14928170`);
  });

  it('masks an OAuth token in a field that it never held', () => {
    expect(new Redactor().field('access_token', tokenFor(1))).toBe(MASK);
    expect(new Redactor().field('nextPageToken', tokenFor(1))).toBe(tokenFor(1));
  });
});

describe('URLs', () => {
  it.each([
    'https://a.example/cb?code=§&state=xyz',
    'https://a.example/#access_token=§&token_type=bearer',
    'https://a.example/#/done?id_token=§',
    'https://a.example/login?next=%2Fcb%3Fcode%3D§%26state%3D1',
    'https://a.example/cart;jsessionid=§?item=1',
    'https://bob:§@a.example/',
  ])('masks %s', (shape) => {
    expect(new Redactor().url(shape.replace('§', 'SplxlOBeZQQYbYS6WxSbIA'))).toBe(shape.replace('§', MASK));
  });

  it.each([
    '/countries?code=US',
    '/issues?state=open&code=E1234',
    '/coupons?code=SUMMER-SALE-2026-EUROPE',
    '/help?ticket=4711&token=ETH',
    `/list?page_token=${tokenFor(1)}&cursor=${tokenFor(2)}`,
    'https://a.example:8443/@alice?q=a:b@c',
  ])('keeps %s', (url) => expect(new Redactor().url(url)).toBe(url));
});

describe('lifetime', () => {
  it('survives the trip to a worker thread', () => {
    const redactor = knowing('admin');
    redactor.addSession(withCookies(cookie('sid', tokenFor(1))));
    const copy = Redactor.from(structuredClone(redactor.export()));
    expect([copy.text(tokenFor(1)), copy.field('password', 'admin')]).toEqual([MASK, MASK]);
    expect(JSON.stringify(redactor)).toBe('{}');
  });

  it('keeps the password, lasting cookies and recent ones while a cookie rotates without end', () => {
    const redactor = knowing('tr0ub4dor&3');
    const lasting = cookie('remember', tokenFor('lasting'));
    for (let turn = 0; turn < 5000; turn++) {
      redactor.addSession(withCookies(lasting, cookie('sid', tokenFor(turn))));
      expect(redactor.text(tokenFor(turn))).toBe(MASK);
    }
    for (const secret of ['tr0ub4dor&3', lasting.value, tokenFor(4600)]) expect(redactor.text(secret)).toBe(MASK);
    expect(redactor.export().session.length).toBeLessThan(1100);
  });

  it('masks each of thousands of secrets that share a beginning', () => {
    const tokens = Array.from({ length: 3000 }, (_, seed) => `eyJhbGciOiJIUzI1NiJ9.e30.${tokenFor(seed)}`);
    const redactor = new Redactor();
    redactor.addSession(withCookies(...tokens.map((token, at) => cookie(`c${at}`, token))));
    expect(redactor.text(tokens.join(' '))).toBe(tokens.map(() => MASK).join(' '));
  });
});
