import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decode } from '../../../src/engines/chromium/page/encoding.ts';
import { applySetCookies, cookieHeader } from '../../../src/engines/fetch/jar.ts';
import { parseSession } from '../../../src/features/imports/formats/parse-session.ts';
import { cookie, database, failure, storage } from '../../core/session/sessions.ts';

const SITE = new URL('https://shop.example.com/orders');
const SECRET = 'S3CR3TVALUE';
const LATER = 4_102_444_800;
const parse = (file: unknown) =>
  parseSession(Buffer.from(typeof file === 'string' ? file : JSON.stringify(file)), SITE);
const sent = (file: unknown) => cookieHeader(parse(file).state, SITE);
const pretty = (value: unknown) => JSON.stringify(value, null, 2);
const both = [cookie('sid', SECRET), cookie('lang', 'en')];
const exchange = (sends: string, sets = '') => ({
  request: {
    url: SITE.href,
    headers: [
      { name: 'Cookie', value: sends },
      { name: 'user-agent', value: 'UA/1' },
    ],
    cookies: [],
  },
  response: { headers: [{ name: 'Set-Cookie', value: sets }] },
});

describe.each([
  ['storage-state', pretty({ cookies: both, origins: [] })],
  ['cookie-json', pretty(both)],
  ['har', pretty({ log: { entries: [exchange(`sid=${SECRET}; lang=en`)] } })],
  [
    'cookies.txt',
    `# Netscape HTTP Cookie File\n\n#HttpOnly_.example.com\tTRUE\t/\tTRUE\t0\tsid\t${SECRET}\nshop.example.com false / false ${LATER} lang en\n`,
  ],
  ['cookie-header', `sid=${SECRET}; lang=en;\n`],
  ['cookie-header', `GET /orders HTTP/1.1\nHost: shop.example.com\nCOOKIE: sid=${SECRET}; lang=en\nAccept: */*\n`],
  ['cookie-header', `accept\n*/*\ncookie\nsid=${SECRET}; lang=en\npriority\nu=0\n`],
  ['curl', `curl '${SITE}' \\\n  -H 'accept: */*' \\\n  -b 'sid=${SECRET}; lang=en'\n`],
  ['curl', `curl ^"${SITE}^" ^\n  -H ^"Cookie: sid=${SECRET}; lang=en^"\n`],
])('%s %#', (format, text) => {
  it.each([
    ['as exported', Buffer.from(text)],
    ['with a byte order mark and CRLF', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['with CR', Buffer.from(text.replaceAll('\n', '\r'))],
    ['as UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['between empty lines', Buffer.from(`\n\n${text}\n\n`)],
  ])('is read %s', (_, bytes) => {
    const parsed = parseSession(bytes, SITE);
    expect([parsed.format, cookieHeader(parsed.state, SITE)]).toEqual([format, `sid=${SECRET}; lang=en`]);
  });

  it('when damaged, gives safe cookies or an error without the secret', () => {
    const junk = fc.string({ unit: fc.constantFrom(...'"\'\\\r\n\t\0{}[],;=^$ x') });
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(9), junk, (at, cut, added) => {
        let header = '';
        try {
          header = sent(text.slice(0, at) + added + text.slice(at + cut)) ?? '';
        } catch (error) {
          expect(error).toMatchObject({ code: 'invalid_import', message: expect.not.stringMatching(/S3C|VALUE/) });
          expect((error as Error).cause).toBeUndefined();
        }
        expect(header).toMatch(/^[ -\xff]*$/);
      }),
    );
  });
});

it('reads back its own sessions, with all storage', () => {
  const origin = storage(
    { a: '1' },
    { sessionStorage: [{ name: 'b', value: '2' }], ...database([{ value: { id: 1 } }], 'id') },
  );
  const partitioned = cookie('p', '1', { partitionKey: 'https://example.com', sameSite: 'None', expires: LATER });
  const state = { cookies: [partitioned], origins: [origin], userAgent: 'UA/1' };
  expect(parse(state).state).toEqual(state);
});

it("rewrites Playwright's compact IndexedDB encoding into the one that the browser restores", () => {
  const valueEncoded = [
    'o',
    'at',
    { d: '2030-01-01' },
    'map',
    ['m', 1, ['s', 2]],
    'list',
    ['a', 3],
    'same',
    { ref: 4 },
  ];
  const [origin] = parse({ origins: [storage({}, database([{ key: 1, valueEncoded }]))] }).state.origins;
  expect(decode(origin?.indexedDB[0]?.stores[0]?.records[0]?.valueEncoded)).toEqual({
    at: new Date('2030-01-01'),
    map: new Map([[1, new Set([2])]]),
    list: [3],
    same: [3],
  });
});

it("gives a Puppeteer script's storage to the site", () => {
  expect(parse({ cookies: [], localStorage: { a: '1' } }).state.origins).toEqual([storage({ a: '1' })]);
});

it.each([
  [
    { domain: 'example.com', hostOnly: false, sameSite: 'no_restriction' },
    { domain: '.example.com', sameSite: 'None' },
  ],
  [{ domain: '.example.com', hostOnly: true, sameSite: 'unspecified' }, { domain: 'example.com' }],
  [{ expirationDate: LATER + 0.25 }, { expires: LATER }],
  [{ expiry: LATER * 1000 }, { expires: LATER }],
  [
    { Expires: '2100-01-01T00:00:00Z', HttpOnly: 'true' },
    { expires: LATER, httpOnly: true },
  ],
  [{ expires: 1, session: true }, {}],
  [{ partitionKey: { topLevelSite: 'https://example.com' } }, { partitionKey: 'https://example.com' }],
  [
    { 'Host raw': 'https://.example.com/', 'Expires raw': String(LATER) },
    { domain: '.example.com', expires: LATER },
  ],
])('understands %j', (written, expected) => {
  expect(parse([{ name: 'a', value: '1', secure: true, ...written }]).state.cookies).toEqual([
    cookie('a', '1', expected),
  ]);
});

it('replays a HAR to its last state, past a request that still had the old cookie', () => {
  const entries = [exchange('sid=1; gone=1', 'sid=2; Domain=example.com\ngone=; Max-Age=0'), exchange('sid=1; gone=1')];
  expect(sent({ log: { entries } })).toBe('sid=2');
  expect(parse({ log: { entries } }).state.userAgent).toBe('UA/1');
});

it('replaces a pasted cookie when the site sets it for another domain', () => {
  expect(cookieHeader(applySetCookies(parse('sid=1').state, SITE, ['sid=2; Domain=example.com']), SITE)).toBe('sid=2');
});

describe('cURL', () => {
  it.each([
    [String.raw`curl $'${SITE}' -H $'Cookie: a=it\'s\u0021\041\x21\\'`, "a=it's!!!\\"],
    [String.raw`curl ^"${SITE}^" -b ^"a=^\^"x^\^"^%^20^&^^^"`, 'a="x"%20&^'],
    [`curl.exe "${SITE}" --cookie="a=$(id)\`id\`$HOME"`, 'a=$(id)`id`$HOME'],
    [`curl -e https://other.org/ --data-raw '-b' --url ${SITE} -ba=1`, 'a=1'],
    [`curl https://other.org/ -b b=2 ;\ncurl ${SITE} -b a=1`, 'a=1'],
  ])('reads %s', (command, header) => expect(sent(command)).toBe(header));

  it('keeps the User-Agent', () => {
    expect(parse(`curl ${SITE} -b a=1 -H 'User-Agent: UA/1 (X11; Linux)'`).state.userAgent).toBe('UA/1 (X11; Linux)');
  });

  it('reads any value in each way of quoting', () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[!-:<-~]+$/), (value) => {
        const pair = `a=${value}`;
        const quoted = [
          `'${pair.replaceAll("'", "'\\''")}'`,
          `$'${pair.replace(/['\\]/g, '\\$&')}'`,
          `"${pair.replace(/["\\$`]/g, '\\$&')}"`,
          `^"${pair.replace(/["\\]/g, '\\$&').replace(/[^\w=]/g, '^$&')}^"`,
        ];
        for (const argument of quoted) expect(sent(`curl -b ${argument}`)).toBe(pair);
      }),
    );
  });
});

it.each<[unknown, RegExp]>([
  [' \n', /empty/],
  [`[\n{"name": "sid",\n"value": ${SECRET}}\n]`, /line 3/],
  [`[\n{"name": "sid" "value": "${SECRET}"}\n]`, /line 2/],
  [`[\n{"name": "sid", "value": "${SECRET}"`, /line 2.*cut off/],
  [[{ value: SECRET }], /Cookie 1 .*"name"/],
  [[cookie('sid', `${SECRET}\r\nX-Admin: 1`)], /line break/],
  [[cookie('sid', `${SECRET}; admin=1`)], /separator/],
  [[cookie('sid', SECRET, { domain: 'a b' })], /domain/],
  [[cookie('sid', SECRET, { expires: 1000 })], /expired/],
  [{ cookies: both, userAgent: `${SECRET}\nX: 1` }, /User-Agent/],
  [{ origins: [{ origin: SITE.origin, localStorage: { [SECRET]: 1 } }] }, /Origin 1 .*localStorage/],
  [{ log: { entries: [] } }, /sensitive data/],
  [`# HTTP Cookie File\na.com\tTRUE\t/\t${SECRET}`, /Line 2/],
  [`a.com\tTRUE\t/\tTRUE\tsoon\tsid\t${SECRET}`, /line 1 .*expiry/],
  [`curl ${SITE} \\\n -b 'sid=${SECRET}`, /line 2 is never closed/],
  [`curl ${SITE} -b $'sid=${SECRET}\\r\\nX: 1'`, /line break/],
  [`curl ${SITE} -b cookies.txt`, /no cookies/],
  [`Cookie: a=1; sid=${SECRET}\nrest; b=2`, /breaks off/],
  [`sid=${SECRET}…end`, /shortened/],
  [`<html>${SECRET}`, /Line 1 fits no format/],
  ['<a href="/login">Sign in</a>', /Line 1 fits no format/],
])('refuses %j', (file, cause) => {
  const { code, message } = failure(() => parse(file));
  expect([code, message]).toEqual(['invalid_import', expect.stringMatching(cause)]);
  expect(message).not.toContain(SECRET);
});
