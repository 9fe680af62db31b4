import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listBlock } from '../../../src/engines/readable/blocks.ts';
import { changesBetween } from '../../../src/engines/view/changes.ts';
import { RunFiles } from '../../../src/engines/view/run-files.ts';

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

test('the oldest downloads make room, and their handles are not given again', () => {
  const files = new RunFiles(10);
  const handles = ['a', 'b', 'c'].map((name) => files.add({ name, bytes: new Uint8Array(4) }));
  expect(() => files.get(handles[0])).toThrow('It holds: file2, file3');
  expect(files.get(handles[2]).name).toBe('c');
});
