import fc from 'fast-check';
import { Secret as Seed, TOTP } from 'otpauth';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { nextTotp, parseTotp } from '../../../src/core/sites/totp.ts';

const SEED = Seed.fromUTF8('12345678901234567890').base32;
const { signal } = new AbortController();
const parse = (text: string) => parseTotp(new Secret(text));

afterEach(() => vi.useRealTimers());

describe('parseTotp', () => {
  test.each([
    SEED,
    SEED.toLowerCase(),
    ` ${SEED.replace(/.{4}/g, '$& ')}\n`,
    SEED.replace(/.{4}/g, '$&-'),
    `${SEED}====`,
  ])('reads %j', (pasted) => {
    const { seed, ...settings } = parse(pasted);
    expect(seed.reveal()).toBe(SEED);
    expect(settings).toEqual({ digits: 6, period: 30, algorithm: 'SHA1' });
  });

  test('reads a URI whose label is not escaped', () => {
    const uri = `otpauth://totp/R&D #1?: 100%?issuer=R%26D&Secret=${SEED}&digits=8&period=60&algorithm=sha-256`;
    expect(parse(uri)).toMatchObject({ digits: 8, period: 60, algorithm: 'SHA256' });
  });

  test.each([
    '',
    '234567',
    'not a seed 019!',
    'otpauth://totp/a',
    `otpauth://hotp/a?secret=${SEED}&counter=1`,
    'otpauth-migration://offline?data=AAAA',
    `otpauth://totp/a?secret=${SEED}&digits=99`,
    `otpauth://totp/a?secret=${SEED}&period=0`,
    `otpauth://totp/a?secret=${SEED}&algorithm=MD5`,
  ])('refuses %j without quoting it', (text) => {
    const quoteless = expect.not.stringContaining(SEED);
    expect(() => parse(text)).toThrow(expect.objectContaining({ code: 'invalid_totp_secret', message: quoteless }));
  });

  test('reads back every URI that an authenticator library writes', () => {
    const settings = fc.record({ digits: fc.integer({ min: 6, max: 8 }), period: fc.integer({ min: 15, max: 120 }) });
    fc.assert(
      fc.property(fc.uint8Array({ minLength: 10, maxLength: 64 }), fc.string(), settings, (bytes, label, chosen) => {
        const secret = new Seed({ buffer: bytes.buffer });
        const parsed = parse(new TOTP({ secret, label, ...chosen }).toString());
        expect(parsed).toMatchObject(chosen);
        expect(parsed.seed.reveal()).toBe(secret.base32);
      }),
    );
  });

  test('fails in one way only, whatever it is given', () => {
    fc.assert(
      fc.property(fc.constantFrom('', 'otpauth://totp/', 'otpauth://totp/a?secret='), fc.string(), (start, rest) => {
        try {
          expect(parse(start + rest).seed.reveal()).toMatch(/^[A-Z2-7]+$/);
        } catch (error) {
          expect(error).toMatchObject({ code: 'invalid_totp_secret' });
        }
      }),
    );
  });
});

describe('nextTotp', () => {
  const at = (ms: number) => vi.useFakeTimers({ toFake: ['Date'], now: ms, shouldAdvanceTime: true });
  const quick = new Secret(`otpauth://totp/a?secret=${SEED}&period=1`);

  test('gives the code of RFC 6238', async () => {
    at(1234567890_000);
    const { code } = await nextTotp(new Secret(`otpauth://totp/a?secret=${SEED}&digits=8`), undefined, signal);
    expect(code.reveal()).toBe('89005924');
  });

  test('waits for the next step when this one is about to end', async () => {
    at(59_900);
    expect((await nextTotp(new Secret(SEED), undefined, signal)).step).toBe(2);
    expect(Date.now()).toBeGreaterThanOrEqual(60_000);
  });

  test('never uses a step twice', async () => {
    at(7_600);
    expect((await nextTotp(quick, 7, signal)).step).toBe(8);
  });

  test('does not wait for a step that a clock once set far ahead has used', async () => {
    at(7_000);
    expect((await nextTotp(quick, 9_000_000, signal)).step).toBe(7);
  });

  test('stops waiting when aborted', async () => {
    at(30_000);
    await expect(nextTotp(new Secret(SEED), 1, AbortSignal.timeout(10))).rejects.toThrow(/abort/);
  });
});
