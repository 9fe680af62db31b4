import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Turns } from '../../../src/engines/session/turns.ts';

test('work that must be alone never overlaps, and all of it begins in order', async () => {
  const wishes = fc.array(fc.record({ alone: fc.boolean(), ticks: fc.nat(3), fails: fc.boolean() }));
  const property = fc.asyncProperty(wishes, async (all) => {
    const turns = new Turns();
    const running = new Set<(typeof all)[number]>();
    const begun: typeof all = [];
    let overlaps = 0;
    const work = async (wish: (typeof all)[number]) => {
      begun.push(wish);
      running.add(wish);
      if (running.size > 1 && [...running].some(({ alone }) => alone)) overlaps++;
      for (let left = wish.ticks; left > 0; left--) await tick();
      running.delete(wish);
      if (wish.fails) throw new Error('failed');
    };
    await Promise.allSettled(
      all.map((wish) =>
        turns.during(
          () => wish.alone,
          () => work(wish),
        ),
      ),
    );
    expect({ overlaps, begun }).toEqual({ overlaps: 0, begun: all });
  });
  await fc.assert(property, { seed: 13 });
});

test('work that never ends holds the others up for a while only', async () => {
  const turns = new Turns();
  void turns.during(
    () => true,
    () => new Promise(() => undefined),
    () => 20,
  );
  expect(
    await turns.during(
      () => true,
      async () => 'went on',
    ),
  ).toBe('went on');
});
