import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { useGateway } from '../support/fixtures.ts';
import { failureOf, listSites, orders, type Page, table } from './lists.ts';

const site = listSites(useGateway());
const COUNT = 'select count(*) from t1';
const PAID = '[{"id":1,"paid":true},{"id":2,"paid":false}]';
const SUM = 'select sum(V) from t1';

/** One read of a page with this body, as HTML unless it looks like JSON or CSV. */
async function served(body: () => string) {
  const path = `/list${/^[[{]/.test(body()) ? '.json' : body().includes('<') ? '' : '.csv'}`;
  const { one } = await site({ [path]: body });
  return (more: object) => failureOf(one(path, more));
}
const query = async (body: string, sql: string) => (await served(() => body))({ sql });

describe('follow', () => {
  const numbers = (link: (n: number) => string) => (page: number) =>
    `<p>${[1, 2, 3].map((n) => (n === page ? `<b>${n}</b>` : link(n))).join(' ')}</p>`;
  const onward = (label: string) => (page: number) => (page < 3 ? `<a href="?page=${page + 1}">${label}</a>` : '');
  const counted = async (list: Page, path = '/orders') =>
    (await site({ [path]: list })).one(path, { follow: 9, sql: COUNT });

  test.each(['<i class="fa fa-chevron-right"></i>', '&gt;&gt;', 'Nästa', 'Next 10 orders', '...'])(
    'goes on by the number in the address of a link that says %s',
    async (label) => expect(await counted(orders(onward(label)))).toMatch(/to the last.*\| 30 \|/s),
  );

  test.each(['pageNumber', 'page%5Bnumber%5D', 'seite'])('goes on by ?%s=', async (name) => {
    const list = orders(numbers((n) => `<a href="?${name}=${n}">${n}</a>`));
    const renamed: Page = (asked, ...rest) =>
      list(new URLSearchParams([...asked.values()].map((n) => ['page', n])), ...rest);
    expect(await counted(renamed)).toMatch(/to the last.*\| 30 \|/s);
  });

  test.each([
    ['numbers that a script works', numbers((n) => `<a href="javascript:go(${n})">${n}</a>`)],
    ['numbers under a name of its own', numbers((n) => `<a href="?sida=${n}">${n}</a>`)],
    ['a form', () => '<form><input type=submit value=Next></form>'],
    ['an arrow', () => '<button>›</button>'],
    ['a count', () => '<p><b>1</b>–<b>10</b> of <b>30</b></p>'],
    ['addresses that may count from 0', () => '<a href="?page=1">&gt;&gt;</a> <a href="?page=2">&gt;|</a>'],
  ])('says that there may be more behind %s', async (_, pager) =>
    expect(await counted(orders(pager))).toMatch(/There may be more.*\| 10 \|/s),
  );

  test('calls no page the last that is the only one it found', async () => {
    expect(await counted(orders(() => '<p>1–10 of 10</p>'))).toMatch(/^Read 1 page, on which no way to another/);
  });

  const json =
    (envelope: (next: string | undefined, page: number) => object): Page =>
    (asked) => {
      const page = Number(asked.get('page') ?? 1);
      return JSON.stringify({ items: [{ page }], ...envelope(page < 3 ? `?page=${page + 1}` : undefined, page) });
    };
  test.each([
    ['HAL', json((href) => ({ _links: { next: href && { href } } })), /to the last.*\| 3 \|/s],
    ['a list of links', json((href) => ({ links: href ? [{ rel: 'next', href }] : [] })), /to the last.*\| 3 \|/s],
    ['nextRecordsUrl', json((nextRecordsUrl) => ({ totalSize: 3, nextRecordsUrl })), /to the last.*\| 3 \|/s],
    ['a count of pages', json((_, page) => ({ page, total_pages: 3 })), /There may be more/],
    ['a count of records', json(() => ({ startAt: 0, total: 3 })), /There may be more/],
    ['a flag', json(() => ({ last: false })), /There may be more/],
    ["an order's total", json(() => ({ total: 59 })), /no way to another/],
  ])('reads JSON with %s', async (_, list, said) => expect(await counted(list, '/orders.json')).toMatch(said));

  test('tables with the same columns stay under their own headings, and a query is told of the others', async () => {
    const days: Page = (asked) => {
      const page = Number(asked.get('page') ?? 1);
      const day = (n: number) => `<h2>Day ${n}</h2>${table(['Id', 'V'], [[`#${n}`, n]])}`;
      return day(page * 2 - 1) + day(page * 2) + onward('Next')(page);
    };
    const { one } = await site({ '/days': days });
    expect(await one('/days', { follow: 9 })).toMatch(/Day 3\n+\| Id.*\n.*\n\| \\?#3 /);
    expect(await one('/days', { follow: 9, sql: SUM })).toContain('are the same: t2, t3, t4, t5, t6. `t1_all`');
    expect(await one('/days', { follow: 9, sql: 'select sum(V) from t1_all' })).toContain('| 21 |');
  });
});

describe('sql', () => {
  const column = (...values: string[]) =>
    table(
      ['Item', 'V'],
      values.map((value, at) => [`Item ${at}`, value]),
    );
  const endingIn = (row: string[]) => table(['Item', 'Count', 'V'], [['Tea', 1, '$10.00'], ['Jam', 3, '$20.00'], row]);

  test.each([
    [endingIn(['Total', '4 items', '$30.00'])],
    [endingIn(['Order Total (USD):', '', '$30.00'])],
    [endingIn(['', '<b>4</b>', '<b>$30.00</b>'])],
    [endingIn([]).replace('<tr><td></table>', '<tr><th colspan=2>To pay<th>$30.00</table>')],
    ['Item,Currency,V\nTea,USD,10.00\nJam,USD,20.00\nTotal,USD,30.00\n'],
  ])('leaves out the sum in %s', async (body) => expect(await query(body, SUM)).toMatch(/\| 30 \|.*without "/s));

  test('keeps a row that only speaks of a total, and names it', async () =>
    expect(await query(endingIn(['Total Wine', '', '$7.00']), SUM)).toMatch(/\| 37 \|.*may be totals: "Total Wine/s));

  test('no record is left out for its amount alone', async () => {
    let amounts: number[] = [];
    const read = await served(() => column(...amounts.map(String)));
    const property = fc.asyncProperty(fc.array(fc.nat(4), { minLength: 2, maxLength: 6 }), async (all) => {
      amounts = all;
      expect(await read({ sql: COUNT })).toContain(`| ${all.length} |`);
    });
    await fc.assert(property, { numRuns: 20 });
  });

  test.each([
    [['2026/01/05', '2026/11/02']],
    [['25.01.2026 10:00 Uhr', '02.11.2026 09:00 Uhr']],
    [['Mon, 05 Jan 2026 10:00:00 GMT', 'Mon 2 Nov 2026']],
    [['2026-06-01T00:30:00+01:00', '2026-05-31T23:30:00-08:00']],
  ])('%j are dates', async (values) =>
    expect(await query(column(...values), "select Item from t1 where V >= '2026-06-01'")).toMatch(
      /---\|\n\| Item 1 \|\n\n/,
    ),
  );

  test.each([
    [['05-Jan-26', '02-Nov-26']],
    [['01/15/2026 10:00 AM EST', '11/20/2026 9:00 AM EST']],
    [['$1,200.00 (paid)', '$95.00 (due)']],
    [['12<br>345', '50']],
    [['3.1', '3.10']],
    [['Shipped 5 Jan 2026', 'Cancelled 6 Jan 2026']],
  ])('%j are named as unclear', async (values) =>
    expect(await query(column(...values), 'select max(V) from t1')).toMatch(/^invalid_sql.*V_text/s),
  );

  test.each([
    ['rates', column('$1,200.00/mo', '$95.00/mo'), 'select max(V) from t1', '| 1200 |'],
    ['dashes among words', column('Open', '-', 'n/a', 'None'), `${COUNT} where V is null`, '| 2 |'],
    ['an unclear decimal mark', column('1.010', '2.500'), 'select sum(V_text) from t1', 'met the text'],
    [
      'an amount that spans rows',
      '<table><tr><th>Item<th>V<tr><td>Tea<td rowspan=2>$30.00<tr><td>Jam</table>',
      SUM,
      'V_repeated',
    ],
    ['a header in bold', '<table><tr><td><b>Item</b><td><b>V</b><tr><td>a<td>1<tr><td>b<td>2</table>', SUM, '| 3 |'],
    ['a file with no header', '01/15/2026,-10.00,Tea\n01/16/2026,-20.00,Jam\n', 'select sum(c2) from t1', '| -30 |'],
    [
      'records that all begin with a wide cell',
      '<table><tr><th colspan=2>Item<th>V<tr><td colspan=2>a<td>1<tr><td colspan=2>b<td>2</table>',
      SUM,
      '| 3 |',
    ],
    ['a truth', PAID, `${COUNT} where paid = true and paid`, '| 1 |'],
    ['a truth in a file', 'id,paid\n1,TRUE\n2,FALSE\n', `${COUNT} where paid`, '| 1 |'],
    ['a truth in quotes', PAID, `${COUNT} where paid = 'true'`, 'without quotes'],
    ['a truth in quotes that is only given', PAID, "select case when paid then 'true' end from t1", '| true |'],
    ['a truth in quotes that comes first', PAID, `${COUNT} where 'true' = paid`, 'without quotes'],
    ['truths that are only chosen', PAID, "select iif(paid, 'true', 'false') from t1", '| true |'],
    ['a truth among numbers', '[{"V":false},{"V":25},{"V":5}]', SUM, '| 30 |'],
    ['keys that are alike', '[{"user_id":1,"user":{"id":2}}]', 'select user_id, "user.id" from t1', '| 1 | 2 |'],
    ['a stray quote', 'Item,V\n"Tea,1\nJam,2\n"Rye",4\n', SUM, 'a quote in it is not closed'],
    ['a cell of lines that begins with a quote', 'Item,V\n5" disk,0\n"""Tea"" is\nsold",1\nJam,2\n', SUM, '| 3 |'],
    ['years for a header', 'Item,2025,2026\nTea,1,2\nJam,3,4\n', 'select sum("2026") from t1', '| 6 |'],
    [
      'lines above the header',
      'Konto;DE12 3456\nZeitraum;Januar\n\nDatum;Text;V\n15.01.2026;Tee;10,50\n',
      SUM,
      '| 10.5 |',
    ],
  ])('reads %s', async (_, body, sql, said) => expect(await query(body, sql)).toContain(said));
});

describe('changes', () => {
  const report = (id: number) => `Expense report ${id} for the spring fair, $1,250.00`;
  const record = (id: number) => ({ id, title: report(id), again: report(id) });
  const board =
    (label: (name: string) => string, item: (id: number) => string) => (pending: number[], rejected: number[]) =>
      label('Pending') + pending.map(item).join('') + label('Rejected') + rejected.map(item).join('');
  const rows = board(
    (name) => `<tr><td colspan=2>${name}`,
    (id) => `<tr><td>${id}<td>Report`,
  );

  test.each([
    ['JSON', (a: number[], b: number[]) => JSON.stringify({ pending: a.map(record), rejected: b.map(record) })],
    [
      'a list',
      board(
        (name) => `</ul><p><b>${name}</b></p><ul>`,
        (id) => `<li>${report(id)}`,
      ),
    ],
    ['a table', (a: number[], b: number[]) => `<table><tr><th>Id<th>Subject${rows(a, b)}</table>`],
  ])(
    'a record that moves to another group of %s has changed, and one that moves within it has not',
    async (_, page) => {
      let body = page([4411, 4412], [4413]);
      const read = await served(() => body);
      await read({ changes: true });
      body = page([4412, 4411], [4413]);
      expect(await read({ changes: true })).toContain('Nothing has changed');
      body = page([4412], [4413, 4411]);
      expect(await read({ changes: true })).toMatch(/rejected.*4411|4411.*rejected/is);
    },
  );

  test('a table of one line is compared too', async () => {
    let body = '2026-01-04,OK,0\n';
    const read = await served(() => body);
    await read({ changes: true });
    body = '2026-01-05,FAILED,17\n';
    expect(await read({ changes: true })).toContain('New: 2026-01-05 | FAILED');
  });

  test('a file that has no text is not called unchanged', async () => {
    const backup: Page = (_query, _request, response) => {
      response.setHeader('content-type', 'application/octet-stream');
      return '\0\u0001'.repeat(500);
    };
    const { one } = await site({ '/backup.csv': backup });
    expect(await failureOf(one('/backup.csv', { changes: true }))).toMatch(/^unsupported_content/);
  });
});
