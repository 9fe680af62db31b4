import { expect, test } from 'vitest';
import { Tolerance } from '../../../src/engines/session/tolerance.ts';
import { cookie, withCookies } from '../../core/session/sessions.ts';

const holding = (value: string, expires = -1) => withCookies(cookie('sid', value, { httpOnly: true, expires }));

test('calm loads allow an overlap, but not after a rotation or while a cookie runs out', () => {
  const tolerance = new Tolerance();
  const [first, second] = [holding('one'), holding('two')];
  expect(tolerance.allowsOverlap('get', first)).toBe(false);
  tolerance.noteLoad('get', first, first);
  expect(tolerance.allowsOverlap('get', first)).toBe(true);
  expect(tolerance.allowsOverlap('browser', first)).toBe(false);
  expect(tolerance.allowsOverlap('get', holding('one', Date.now() / 1000 + 2))).toBe(false);
  tolerance.noteLoad('browser', first, second);
  for (let load = 0; load < 5; load++) tolerance.noteLoad('get', second, second);
  expect(tolerance.allowsOverlap('get', second)).toBe(false);
});
