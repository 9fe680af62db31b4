import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchLabels } from '../../../src/engines/sign-in/labels.ts';

const match = (captions: string[], labels: string[]) =>
  matchLabels(
    captions.map((caption) => ({ captions: [caption], exact: [] })),
    labels,
  );

test.each<[string[], string[], (string | undefined)[]]>([
  [['Company  ID: *'], ['companyid'], ['companyid']],
  [['Société (required)'], ['societe'], ['societe']],
  [['Company ID', 'Company'], ['Company'], [undefined, 'Company']],
  [['Branch code', 'Branch name'], ['Branch'], [undefined, undefined]],
  [["Your first pet's name?"], ['first', 'name'], [undefined]],
  [['Account'], ['Account PIN'], [undefined]],
  [['Shipping'], ['pin'], [undefined]],
])('%j with %j', (captions, labels, expected) => expect(match(captions, labels)).toEqual(expected));

test('no label goes to two fields, and their order does not matter', () => {
  const label = fc
    .array(fc.constantFrom('pin', 'PIN:', 'code', 'firm', '*'), { maxLength: 3 })
    .map((words) => words.join(' '));
  fc.assert(
    fc.property(fc.array(label), fc.uniqueArray(label), (captions, labels) => {
      const matched = match(captions, labels);
      const used = matched.filter((each) => each !== undefined);
      expect(new Set(used).size).toBe(used.length);
      expect(match(captions.toReversed(), labels.toReversed()).toReversed()).toEqual(matched);
    }),
    { seed: 1 },
  );
});
