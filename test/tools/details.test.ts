import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Details } from '../../src/tools/runs/details.ts';

const details = new Details([
  { kind: 'email', value: 'ida_k+1@inbox.test' },
  { kind: 'phone', value: '+44 20 7946 0958' },
  ...['Ida', "O'Brien", '12 Elm Road', 'Zoë', '花子', 'Q'].map((value) => ({ kind: 'other' as const, value })),
]);

test.each([
  ['IDA_K+1@Inbox.test, ida\\_k+1@inbox.test', '***@***.com, ***@***.com'],
  ['?to=ida_k%2B1%40inbox.test&n=12+Elm+Road', '?to=***@***.com&n=***'],
  ['+442079460958 or 7946-0958', '***-***-**** or ***-***-****'],
  ['tel. 020 7946 0958', 'tel. 0***-***-****'],
  ['O&#39;Brien, ZOË, 12 Elm\n  Road', '***, ***, ***'],
  ['ようこそ花子さん', 'ようこそ***さん'],
  ['Idaho, Florida, Q, 112 Elm Road, order 7946', 'Idaho, Florida, Q, 112 Elm Road, order 7946'],
])('%s', (text, masked) => expect(details.text(text)).toBe(masked));

test('any detail is masked as written, in a URL and in JSON', () => {
  const value = fc.string({ minLength: 2, unit: 'grapheme' }).map((text) => `p${text}q`);
  const property = fc.property(value, (value) => {
    const finder = new Details([{ kind: 'other', value }]);
    for (const written of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)])
      expect(finder.text(`( ${written} )`)).toBe('( *** )');
  });
  fc.assert(property, { numRuns: 60 });
});
