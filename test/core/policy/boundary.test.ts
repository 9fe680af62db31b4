import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  cookieInsideBoundary,
  defaultBoundary,
  entriesCovering,
  insideBoundary,
  parseDomain,
  widens,
} from '../../../src/core/policy/boundary.ts';
import { parseWebUrl } from '../../../src/core/policy/url.ts';

const codeThrown = (work: () => unknown) => {
  try {
    return void work();
  } catch (error) {
    return (error as { code: string }).code;
  }
};

test.each([
  ['https://www.example.com/a', ['example.com']],
  ['https://shop.example.co.uk', ['shop.example.co.uk']],
  ['https://example.com:8443/', ['example.com:8443']],
  ['https://www.gov.uk', ['www.gov.uk']],
  ['https://BÜCHER.example.', ['xn--bcher-kva.example']],
  ['http://[::1]:3000', ['[::1]:3000']],
])('the default boundary of %s is %j', (url, boundary) => {
  expect(defaultBoundary(new URL(url))).toEqual(boundary);
});

test.each([
  ['example.com', 'https://example.com/a', true],
  ['example.com', 'https://a.b.example.com', true],
  ['example.com', 'https://EXAMPLE.com./', true],
  ['example.com', 'https://example.com:8443', false],
  ['example.com', 'http://example.com:443', false],
  ['example.com', 'https://badexample.com', false],
  ['example.com', 'https://example.com.evil.test', false],
  ['example.com', 'https://evil.test/example.com', false],
  ['example.com:8443', 'https://example.com', false],
  ['amazonaws.com', 'https://bucket.s3.amazonaws.com', false],
  ['me.github.io', 'https://you.github.io', false],
  ['127.0.0.1:3000', 'http://0x7f.1:3000', true],
])('%s covers %s: %s', (entry, url, inside) => {
  expect(insideBoundary([entry], new URL(url))).toBe(inside);
});

test.each([
  ['co.uk', 'public_suffix'],
  ['*.github.io', 'public_suffix'],
  ['com', 'public_suffix'],
  ['*', 'invalid_domain'],
  ['', 'invalid_domain'],
  ['example.com/path', 'invalid_domain'],
  ['user@example.com', 'invalid_domain'],
  ['example.com:0', 'invalid_domain'],
])('%j is refused as a domain with %s', (text, code) => {
  expect(codeThrown(() => parseDomain(text))).toBe(code);
});

test.each([
  ['not a url', 'invalid_url'],
  ['https://', 'invalid_url'],
  ['/orders', 'invalid_url'],
  ['https://example.com:80/', 'invalid_url'],
  ['file:///etc/passwd', 'scheme_not_allowed'],
  ['javascript:alert(1)', 'scheme_not_allowed'],
  ['https://user:hunter2@example.com', 'credentials_in_url'],
  ['example.com:8443/orders', undefined],
])('%j as a URL gives %s', (text, code) => {
  expect(codeThrown(() => parseWebUrl(text))).toBe(code);
});

test.each([
  ['.example.com', true],
  ['www.shop.example.com', true],
  ['example.com', false],
  ['.com', false],
  ['.other.example.com', false],
])('a cookie for %s reaches shop.example.com or below: %s', (domain, inside) => {
  expect(cookieInsideBoundary(['shop.example.com:8443'], domain)).toBe(inside);
});

test('a boundary widens only when it reaches somewhere new', () => {
  expect(widens(['example.com'], ['shop.example.com'])).toBe(false);
  expect(widens(['shop.example.com'], ['example.com'])).toBe(true);
  expect(widens(['example.com'], ['example.com:8443'])).toBe(true);
});

const label = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const host = fc.array(label, { minLength: 1, maxLength: 3 }).map((labels) => `${labels.join('.')}.example`);

test('a host is inside exactly when it is the entry or ends in it at a dot, and the index finds it', () => {
  fc.assert(
    fc.property(
      host,
      label,
      fc.constantFrom('', '.', '-'),
      fc.constantFrom('', '.evil.test', 'x'),
      (entry, prefix, joint, suffix) => {
        const url = new URL(`https://${prefix}${joint}${entry}${suffix}`);
        const inside = insideBoundary([entry], url);
        expect(inside).toBe(joint === '.' && suffix === '');
        expect(entriesCovering(url).includes(entry)).toBe(inside);
      },
    ),
  );
});

test('any text is read as a URL or a domain, or refused by name, and reading twice changes nothing', () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.webUrl({ authoritySettings: { withPort: true, withUserInfo: true } }),
        fc.domain(),
      ),
      (text) => {
        expect([undefined, 'invalid_url', 'scheme_not_allowed', 'credentials_in_url']).toContain(
          codeThrown(() => parseWebUrl(text)),
        );
        const refusal = codeThrown(() => expect(parseDomain(parseDomain(text))).toBe(parseDomain(text)));
        expect([undefined, 'invalid_domain', 'public_suffix']).toContain(refusal);
      },
    ),
  );
});

test('port 0 is refused, and not taken for the default', () => {
  expect(codeThrown(() => parseWebUrl('https://example.com:0/'))).toBe('invalid_url');
});
