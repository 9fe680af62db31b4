import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { targetOf } from '../../../src/core/policy/url.ts';
import { isProxied, readProxySetting, unusedProxyNotice } from '../../../src/features/network/proxy-setting.ts';

const PROXY = 'http://proxy.corp:3128';

test.each([
  [{}, undefined],
  [{ HTTP_PROXY: PROXY }, undefined],
  [{ HTTPS_PROXY: PROXY, KEYPORTER_PROXY: 'none' }, undefined],
  [{ HTTPS_PROXY: 'proxy.corp:3128' }, { host: 'proxy.corp', port: 3128, secure: false }],
  [{ https_proxy: 'https://[fd00::1]/' }, { host: 'fd00::1', port: 443, secure: true }],
  [
    { HTTPS_PROXY: PROXY, KEYPORTER_PROXY: 'http://own:81' },
    { host: 'own', port: 81, secure: false },
  ],
])('%j names %j', (env, at) => {
  expect(readProxySetting(env)?.at).toEqual(at);
});

test.each([
  ['https://shop.example.com', [], '', true],
  ['http://wiki.corp', ['10.0.0.1'], '', false],
  ['https://localhost:8443', [], '', false],
  ['https://me.example.com', ['::1'], '', false],
  ['https://shop.example.com', [], '*', false],
  ['https://shop.example.com', [], 'a.test, Example.com', false],
  ['https://example.com', [], '.example.com', false],
  ['https://shop.example.com', [], '*.example.com', false],
  ['https://badexample.com', [], 'example.com', true],
  ['https://shop.example.com', [], 'example.com:8443', true],
  ['https://shop.example.com:8443', [], 'example.com:8443', false],
  ['https://wiki.corp', ['10.1.2.3'], '10.0.0.0/8', false],
  ['https://wiki.corp', ['fd00::1'], '10.0.0.0/8', true],
  ['https://[fd00::1]', [], 'fd00:0::1', false],
  ['https://[fd00::1]', [], '[fd00::1]:443', false],
  ['https://110.0.0.1', [], '0.0.1', true],
])('under HTTPS_PROXY, %s at %j with NO_PROXY=%s is proxied: %s', (url, addresses, NO_PROXY, expected) => {
  const setting = readProxySetting({ HTTPS_PROXY: PROXY, NO_PROXY });
  expect(isProxied(setting, targetOf(new URL(url)), addresses)).toBe(expected);
});

test("KEYPORTER_PROXY takes everything but this machine's loopback, unless it is there itself", () => {
  const carries = (KEYPORTER_PROXY: string, url: string) =>
    isProxied(readProxySetting({ KEYPORTER_PROXY, NO_PROXY: '*' }), targetOf(new URL(url)), []);
  expect(carries(PROXY, 'http://wiki.corp')).toBe(true);
  expect(carries(PROXY, 'http://localhost:11434')).toBe(false);
  expect(carries('http://127.0.0.1:3128', 'http://localhost:11434')).toBe(true);
});

test('any password is read back when it is encoded, and is in no error or printout when it is not', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.string(), (odd, NO_PROXY) => {
      const password = `123${odd}hunter2`;
      const read = (written: string, name = 'KEYPORTER_PROXY') =>
        readProxySetting({ [name]: `http://me:${written}@proxy.corp`, NO_PROXY });
      const setting = read(encodeURIComponent(password), 'HTTPS_PROXY');
      expect(setting.login.reveal()).toBe(`me:${password}`);
      expect(isProxied(setting, { host: '127.0.0.1', port: 443, secure: true }, [])).toBe(false);
      expect(isProxied(setting, { host: 'a.example', port: 443, secure: true }, ['10.0.0.1'])).toBeTypeOf('boolean');
      let outcome: unknown;
      try {
        outcome = read(password);
        expect(outcome).toMatchObject({ at: { host: 'proxy.corp' } });
      } catch (error) {
        expect(error.code).toBe('invalid_setting');
        outcome = error;
      }
      expect(inspect(outcome)).not.toContain('hunter2');
    }),
  );
});

const SOCKS = 'socks5://me:hunter2@127.0.0.1:1080';

test("a kind of proxy that is not spoken stops the start only in the gateway's own setting", () => {
  expect(() => readProxySetting({ KEYPORTER_PROXY: SOCKS })).toThrow(/KEYPORTER_PROXY must be an http/);
  for (const name of ['HTTPS_PROXY', 'https_proxy', 'ALL_PROXY', 'http_proxy']) {
    expect(readProxySetting({ [name]: SOCKS })).toBeUndefined();
    expect(unusedProxyNotice({ [name]: SOCKS })).toMatch(new RegExp(`^(?!.*hunter2).*directly.* ${name}\\.`));
    for (const KEYPORTER_PROXY of ['none', PROXY])
      expect(unusedProxyNotice({ [name]: SOCKS, KEYPORTER_PROXY })).toBeUndefined();
  }
});
