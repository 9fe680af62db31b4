import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { listBlock } from '../../../src/engines/readable/blocks.ts';
import { changesBetween } from '../../../src/engines/view/changes.ts';
import { maskPieces } from '../../../src/engines/view/masking.ts';
import { RunFiles } from '../../../src/engines/view/run-files.ts';

const SECRET = 'tr0ub4dor&3';
const redactor = new Redactor();
redactor.add(new Secret(SECRET), 'password');

test('a text is masked the same however it is cut into pieces', () => {
  const parts = fc.array(fc.oneof(fc.constant(SECRET), fc.stringMatching(/^[x-z ]{0,6}$/)));
  fc.assert(
    fc.property(parts, fc.array(fc.nat(60)), (words, cuts) => {
      const text = words.join('');
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      const pieces = edges.map((edge, place) => text.slice(edge, edges[place + 1]));
      expect(maskPieces(pieces, redactor).join('')).toBe(text.replaceAll(SECRET, '[redacted]'));
    }),
  );
});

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
