import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileWords, markupWords } from '../../../src/engines/meaning/icons.ts';
import { wasEdited } from '../../../src/engines/meaning/records.ts';
import { listBlock } from '../../../src/engines/readable/blocks.ts';
import { changesBetween } from '../../../src/engines/view/changes.ts';

test('changes hold every new line, and are empty only when nothing changed', () => {
  const lines = fc.array(fc.constantFrom(...'abcdefgh'));
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const { blocks, removed } = changesBetween([listBlock(before)], [listBlock(after)]);
      const told = blocks.flatMap((block) => (block.kind === 'list' ? block.items : []));
      for (const line of after) if (!before.includes(line)) expect(told).toContain(line);
      expect(told.length + removed.length === 0).toBe(before.join() === after.join());
      expect(changesBetween([listBlock(after)], [listBlock(after)])).toMatchObject({ blocks: [], removed: [] });
    }),
  );
});

test('a name that is made from markup is a few plain words', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aZ9-_ ./?#:[]sc'), maxLength: 600 });
  fc.assert(
    fc.property(text, text, (className, value) => {
      for (const name of [fileWords(value), markupWords({ name: 'i', className, get: () => value })])
        expect(name).toMatch(/^(?:[a-z]+(?: [a-z]+){0,3})?$/);
    }),
    { seed: 1 },
  );
});

test('a record is never taken for an edit of another record of its list', () => {
  const row = fc.array(fc.constantFrom('Ada', 'Bo', 'paid', '1', '2', '3 min ago'), { minLength: 1, maxLength: 3 });
  const rows = fc.uniqueArray(row, { selector: String, minLength: 2, maxLength: 4 });
  fc.assert(
    fc.property(rows, (all) => {
      const reading = (rows: string[][]) => ({ pieces: rows[0], key: '', list: { rows, keys: rows.map(() => '') } });
      for (const now of [all.slice(1), all.toReversed()]) expect(wasEdited(reading(all), reading(now))).toBe(false);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
