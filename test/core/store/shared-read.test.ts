import { expect, test } from 'vitest';
import type { Database } from '../../../src/core/store/database.ts';
import { sharedRead } from '../../../src/core/store/shared-read.ts';

test('callers of one turn share a read, and a later caller never joins one that has begun', async () => {
  const db = {} as Database;
  let reads = 0;
  let late: Promise<number> | undefined;
  const ask = (question: string): Promise<number> =>
    sharedRead(db, [question], async () => {
      late ??= ask('a');
      return ++reads;
    });
  expect(await Promise.all([ask('a'), ask('a'), ask('b')])).toEqual([1, 1, 2]);
  expect(await late).toBe(3);
});
