import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesOf, STORAGE_ITEMS, withChanges } from '../../../src/core/session/changes.ts';

const items = fc
  .dictionary(fc.constantFrom('a', 'b', 'c', 'd'), fc.constantFrom('1', '2'))
  .map((all) => Object.entries(all).map(([name, value]) => ({ name, value })));
const byName = (list: { name: string; value: string }[]) =>
  Object.fromEntries(list.map((item) => [item.name, item.value]));

test('changes carry what was changed to another list, and leave the rest of it alone', () => {
  fc.assert(
    fc.property(items, items, items, (before, after, other) => {
      const changed = byName(withChanges(STORAGE_ITEMS, other, changesOf(STORAGE_ITEMS, before, after)));
      for (const name of 'abcd') {
        const [was, is] = [byName(before)[name], byName(after)[name]];
        expect(changed[name]).toBe(was === is ? byName(other)[name] : is);
      }
    }),
    { seed: 13 },
  );
});
