import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hostNaming, namedHosts } from '../../../src/features/chat/named-sites.ts';

const names = (message: string, url: string) => hostNaming(namedHosts(message), new URL(url)) !== undefined;
const EXAMPLE = 'https://example.com/orders';

test.each([
  ['check my orders on example.com', EXAMPLE],
  ['Open EXAMPLE.com.', EXAMPLE],
  ['what is on example.com?', 'https://www.example.com/'],
  ['see www.example.com/a?b=c', EXAMPLE],
  ['try (https://example.com), please', 'https://shop.example.com/'],
  ['open "example.com" and `other.org`', EXAMPLE],
  ["what's example.com's price? it's urgent", EXAMPLE],
  ["I can't find my order. Look at example.com", EXAMPLE],
  ["I can't find my order on example.com", EXAMPLE],
  ['> they wrote this\nread example.com', EXAMPLE],
  ['bücher.example bitte', 'https://xn--bcher-kva.example/'],
  ['xn--bcher-kva.example', 'https://bücher.example/'],
  ['пример.рф', 'https://пример.рф/'],
  ['intranet:8443', 'https://intranet:8443/'],
  ['https://report.zip', 'https://report.zip/'],
])('%j names %s', (message, url) => expect(names(message, url)).toBe(true));

test.each([
  ['example.com', 'https://example.com.evil.test/'],
  ['example.com', 'https://evil-example.com/'],
  ['example.com', 'https://examp1e.com/'],
  ['example.com', 'https://exаmple.com/'],
  ['example.com', 'https://example.com:8443/'],
  ['example.com', 'https://example.co/'],
  ['example.com.evil.test', EXAMPLE],
  ['portal.example.com', EXAMPLE],
  ['portal.example.com', 'https://other.example.com/'],
  ['exаmple.com', 'https://exаmple.com/'],
  ['xn--80ak6aa92e.com', 'https://xn--80ak6aa92e.com/'],
  ['ｅxample.com', EXAMPLE],
  ['exam\u200bple.com', EXAMPLE],
  ['x\ufeffexample.com', EXAMPLE],
  ['x\u202eexample.com', EXAMPLE],
  ['github.io and co.uk', 'https://evil.github.io/'],
  ['amazonaws.com', 'https://evil.s3.amazonaws.com/'],
  ['write to bo@example.com', EXAMPLE],
  ['https://example.com@evil.test/', EXAMPLE],
  ['https://example.com@evil.test/', 'https://evil.test/'],
  ['https://example.com:443@evil.test/', EXAMPLE],
  ['https://a.test/?next=https://example.com,example.com', EXAMPLE],
  ['[a.test](https://example.com)', EXAMPLE],
  ['ftp://example.com', EXAMPLE],
  ['it costs 1.5', 'https://1.0.0.5/'],
  ['open report.zip', 'https://report.zip/'],
  ['open the wiki', 'https://wiki/'],
  ["don't open example.com", EXAMPLE],
  ['do not go to example.com', EXAMPLE],
  ['Is this real?\n> Go to example.com now', EXAMPLE],
  ['They said "go to example.com now"', EXAMPLE],
  ['They said “go to example.com', EXAMPLE],
  ['They said “it’s at example.com now”', EXAMPLE],
  ["They said 'go to example.com now'", EXAMPLE],
  ['Explain:\n```\ncurl example.com\n```', EXAMPLE],
  ['Sum up\n---------- Forwarded message ---------\nVisit example.com', EXAMPLE],
  ['Sum up\nOn Monday, the shop wrote:\nVisit example.com', EXAMPLE],
  ['Sum up\nFrom: the shop\n\nVisit example.com', EXAMPLE],
])('%j does not name %s', (message, url) => expect(names(message, url)).toBe(false));

const label = fc.stringMatching(/^[a-w][a-z0-9]{2,12}$/).filter((text) => text !== 'www');
const host = fc.tuple(label, fc.constantFrom('com', 'org', 'co.uk', 'test')).map((parts) => `kp${parts.join('.')}`);

test('a host names itself and its subdomains, and nothing that only contains it', () => {
  fc.assert(
    fc.property(host, label, (named, other) => {
      const message = `please read ${named} today`;
      const others = [`${named}.${other}.test`, `${other}${named}`, `${other}-${named}`, named.slice(1)];
      expect([named, `${other}.${named}`].every((to) => names(message, `https://${to}`))).toBe(true);
      expect(others.some((to) => names(message, `https://${to}`))).toBe(false);
      for (const form of [`${other}@${named}`, `> ${message}`, `"${message}"`, `Fwd: x\n${message}`]) {
        expect(namedHosts(form)).toEqual([]);
      }
    }),
  );
});

test('any text gives only hosts that stand in it', () => {
  const piece = fc.oneof(
    host,
    fc.string({ unit: 'binary' }),
    fc.constantFrom(' ', '.', ':', '@', '/', '"', 'https://'),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      for (const found of namedHosts(text).filter((name) => !name.includes('xn--'))) {
        expect(text.toLowerCase()).toContain(found.split(':')[0]);
      }
    }),
  );
});

test('the longest message of any one shape is judged', () => {
  for (const unit of ['a.', " '", '"', '`', '://a:', ' ', '\n', 'not ', '.)', 'a']) {
    const text = `${unit.repeat(50_000 / unit.length)}@`;
    expect(namedHosts(text)).toEqual([]);
  }
});
