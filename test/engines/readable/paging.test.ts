import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer';
import { describe, expect, test } from 'vitest';
import { codeBlock, headingBlock, listBlock, tableBlock, textBlock } from '../../../src/engines/readable/blocks.ts';
import { paginate } from '../../../src/engines/readable/paging.ts';
import { estimateTokens } from '../../../src/engines/readable/tokens.ts';

function pagesOf(blocks, options) {
  const pages = [];
  for (let from = 0; from !== undefined; ) {
    const { text, next } = paginate(blocks, { ...options, from });
    if (next !== undefined) expect(next).toBeGreaterThan(from);
    pages.push(text);
    from = next;
  }
  return pages;
}

const rows = Array.from({ length: 200 }, (_, n) => [
  `[${n}](/orders/${n}/)`,
  n % 2 ? 'Élise Roy' : 'Bo',
  `${n * 7}.50`,
]);
const orders = tableBlock(['Order', 'Customer', 'Total'], rows);

describe('paging', () => {
  test('repeats the header and gives every row once', () => {
    const pages = pagesOf([orders], { maxTokens: 500 });
    expect(pages.length).toBeGreaterThan(5);
    for (const page of pages) expect(page.startsWith(orders.header)).toBe(true);
    expect(pages.flatMap((page) => page.split('\n').slice(2))).toEqual(orders.rows);
  });

  test('keeps a heading with what follows, and fences every page of code', () => {
    const pages = pagesOf(
      [textBlock('word '.repeat(30)), headingBlock(2, 'Code'), codeBlock(`${'x = 1; '.repeat(5)}\n`.repeat(6), 'js')],
      { maxTokens: 60 },
    );
    expect(pages[1]).toMatch(/^## Code\n\n```js\n/);
    for (const page of pages.slice(1)) expect(page.match(/```/g)).toHaveLength(2);
  });

  test('splits an oversized block between characters', () => {
    const pages = pagesOf([textBlock('😀'.repeat(500))], { maxTokens: 55 });
    expect(pages.every((page) => page.isWellFormed())).toBe(true);
    expect(pages.join('')).toBe('😀'.repeat(500));
  });

  test('neither skips nor doubles anything, and keeps to the budget', () => {
    const text = fc.stringMatching(/^[a-z][a-z ]{0,600}$/, { size: 'max' });
    const texts = fc.array(text, { minLength: 1, maxLength: 4 });
    const block = fc.oneof(
      text.map(textBlock),
      texts.map(listBlock),
      text.map((words) => headingBlock(2, words)),
      texts.map((cells) =>
        tableBlock(
          ['H'],
          cells.map((cell) => [cell]),
        ),
      ),
    );
    const letters = (markdown) => markdown.replace(/[^a-z]/g, '');
    const isComplete = (blocks, maxTokens) => {
      const pages = pagesOf(blocks, { maxTokens });
      expect(letters(pages.join(''))).toBe(letters(paginate(blocks, { maxTokens: 1e9 }).text));
      for (const page of pages) expect(estimateTokens(page)).toBeLessThanOrEqual(maxTokens + 3);
    };
    fc.assert(fc.property(fc.array(block), fc.integer({ min: 40, max: 400 }), isComplete));
  });
});

describe('find', () => {
  const blocks = [
    headingBlock(1, 'Shop'),
    textBlock('Open on **Königstraße**, file a\\_b, it’s near.'),
    headingBlock(2, 'Returns'),
    textBlock('Within 30 days.'),
    headingBlock(2, 'Recent'),
    orders,
  ];
  const find = (query) => paginate(blocks, { maxTokens: 1e5, find: query });

  test('gives a row with its header and headings', () => {
    expect(find('1393.50')).toEqual({
      text: `# Shop\n\n## Recent\n\n${orders.header}\n${orders.rows[199]}`,
      matches: 1,
    });
  });

  test("gives a heading's whole section, and a column's whole table", () => {
    expect(find('returns').text).toBe('# Shop\n\n## Returns\n\nWithin 30 days.');
    expect(find('customer').text).toContain(orders.rows.join('\n'));
  });

  test.each(['on KONIGSTRASSE,', 'a_b', "it's", '199 elise', '1393.50 roy'])(
    'matches %s as a person sees it',
    (query) => {
      expect(find(query).matches).toBe(1);
    },
  );

  test('does not match link targets, and takes no pattern', () => {
    for (const query of ['/orders/', '.+']) expect(find(query)).toEqual({ text: '', matches: 0 });
  });

  test('pages its matches', () => {
    expect(pagesOf(blocks, { maxTokens: 300, find: 'elise' }).join().match(/Élise/g)).toHaveLength(100);
  });
});

test.each([
  ['prose', 'The parcel left the warehouse on Tuesday, and the courier expects to deliver it before the weekend. '],
  ['a table', orders.rows.join('\n')],
  ['Chinese', '订单已经发货，预计三天内送达，如有问题请联系客服。'],
  ['Japanese', 'ご注文の商品は本日発送されました。到着まで三日ほどかかります。'],
  ['Russian', 'Ваш заказ был отправлен сегодня и прибудет через три дня. '],
])('the estimate for %s is near the real count, and not much under it', (_, text) => {
  const ratio = estimateTokens(text) / countTokens(text);
  expect(ratio).toBeGreaterThan(0.95);
  expect(ratio).toBeLessThan(1.6);
});
