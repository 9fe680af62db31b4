import fc from 'fast-check';
import { expect, it } from 'vitest';
import { EMPTY_SESSION, type SessionState } from '../../../src/contract/session.ts';
import { mergeSessions } from '../../../src/core/session/merge.ts';
import { ownPart } from '../../../src/core/sites/reach.ts';
import { cookie, database, storage, withCookies } from './sessions.ts';

type Values = Record<string, string>;

/** The same values as cookies, in localStorage and in IndexedDB. */
function sessionOf(values: Values): SessionState {
  const entries = Object.entries(values);
  const records = entries.map(([id, text]) => ({ value: { id, text } }));
  const origins = entries.length > 0 ? [storage(values, database(records, 'id'))] : [];
  return { cookies: entries.map(([name, value]) => cookie(name, value)), origins };
}

function valuesIn({ cookies, origins: [origin] }: SessionState): Values[] {
  const records = origin?.indexedDB[0]?.stores[0]?.records.map(({ value }) => Object.values(value as Values));
  const pairs = [cookies, origin?.localStorage ?? []].map((list) => list.map(({ name, value }) => [name, value]));
  return [...pairs, records ?? []].map((entries) => Object.fromEntries(entries));
}

const values = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('1', '2', '3'));

it('takes my changes, keeps theirs, and lets their change outlive my deletion', () => {
  fc.assert(
    fc.property(values, values, values, (base, mine, theirs) => {
      const expected = ['a', 'b', 'c'].flatMap((key) => {
        const keepsTheirs = mine[key] === base[key] || (!mine[key] && theirs[key] !== base[key]);
        const value = keepsTheirs ? theirs[key] : mine[key];
        return value ? [[key, value]] : [];
      });
      const merged = mergeSessions(sessionOf(base), sessionOf(mine), sessionOf(theirs));
      expect(valuesIn(merged)).toEqual(Array(3).fill(Object.fromEntries(expected)));
    }),
    { numRuns: 1000 },
  );
});

it('returns theirs itself when mine changed nothing, or made the same change', () => {
  fc.assert(
    fc.property(values, values, (base, other) => {
      const theirs = sessionOf(other);
      expect(mergeSessions(sessionOf(base), sessionOf(base), theirs)).toBe(theirs);
      expect(mergeSessions(sessionOf(base), sessionOf(other), theirs)).toBe(theirs);
    }),
  );
});

it('tells encoded records apart by their key path', () => {
  const of = (text: string): SessionState => ({
    cookies: [],
    origins: [
      storage(
        {},
        database(
          [
            {
              valueEncoded: {
                o: [
                  { k: 'id', v: 1 },
                  { k: 'text', v: text },
                ],
              },
            },
          ],
          'id',
        ),
      ),
    ],
  });
  expect(mergeSessions(of('base'), of('mine'), of('theirs'))).toEqual(of('mine'));
});

it('keeps the user agent when a run reports none', () => {
  const base = { ...EMPTY_SESSION, userAgent: 'Firefox' };
  expect(mergeSessions(base, withCookies(cookie('a', '1')), base).userAgent).toBe('Firefox');
});

it('keeps what is inside a scope and counts the rest', () => {
  const state = { ...sessionOf({ a: '1', b: '2', c: '3' }), userAgent: 'Firefox' };
  state.cookies[0].domain = 'own.test';
  expect(ownPart({ domains: ['own.test'] }, state)).toEqual({
    state: { cookies: [{ ...cookie('a', '1'), domain: 'own.test' }], origins: [], userAgent: 'Firefox' },
    dropped: { cookies: 2, origins: 1 },
  });
});
