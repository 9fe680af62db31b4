import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { retryAfterMs } from '../../../src/core/net/retry-after.ts';

test.each([
  ['120', 120_000],
  [' 0 ', 0],
  ['1.5', 1500],
  ['Tue, 01 Jan 2030 00:00:30 GMT', 30_000],
  ['Tuesday, 01-Jan-30 00:00:30 GMT', 30_000],
  ['Tue Jan  1 00:00:30 2030', 30_000],
  ['Mon, 31 Dec 2029 00:00:00 GMT', 0],
  ['-1', undefined],
  ['soon', undefined],
  ['', undefined],
  [null, undefined],
])('Retry-After: %s', (header, expected) => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2030-01-01T00:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  expect(retryAfterMs(header)).toBe(expected);
});

test('no header gives a pause that is negative or no number', () => {
  const header = fc.oneof(
    fc.string(),
    fc.double().map(String),
    fc.date().map((date) => date.toUTCString()),
  );
  fc.assert(fc.property(header, (text) => (retryAfterMs(text) ?? 0) >= 0));
});
