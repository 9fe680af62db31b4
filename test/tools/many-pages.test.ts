import { describe, expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { LOGIN, sessionOf } from '../support/portal.ts';
import { failureOf, listSites, orders, type Page, table } from './lists.ts';

const gateway = useGateway();
const site = listSites(gateway);

describe('urls', () => {
  test('are read side by side after the first, each with a lease and a row of its own', async () => {
    let came = 0;
    const { promise: allCame, resolve } = gate();
    const meet: Page = async (query) => {
      if (++came === 5) resolve();
      if (came > 1) await allCame;
      return `<p>Text ${query.get('n')}</p>`;
    };
    const {
      many,
      site: { id },
    } = await site({ '/slow': meet });
    const text = await many([1, 2, 3, 4, 5].map((n) => `/slow?n=${n}`));
    expect(text.match(/^Text \d/gm)).toEqual(['Text 1', 'Text 2', 'Text 3', 'Text 4', 'Text 5']);
    const rows = await gateway.owner.call('GET /api/v1/audit', { query: { site: id, action: 'authenticated_fetch' } });
    expect(rows).toHaveLength(5);
  });

  test('one that fails is named first, and only all of them fail the call', async () => {
    const gone: Page = (_query, _request, response) => {
      response.statusCode = 404;
      return 'Gone';
    };
    const { many } = await site({ '/open/gone': gone }, { paths: ['/open'] });
    const text = await many(['/open/a', '/open/gone', '/closed']);
    expect(text).toMatch(/^2 of 3 addresses could not be read\.\nPage 2 .*page_not_found.*\nPage 3 .*path_not_granted/);
    expect(text).toContain('Private text of /open/a');
    expect(text).not.toContain('Private text of /closed');
    expect(await codeOf(many(['/open/gone', '/closed']))).toBe('page_not_found');
    expect(await codeOf(many(Array.from({ length: 51 }, (_, n) => `/open/${n}`)))).toBe('invalid_request');
  });

  test('an ended session is renewed once for all, and a cookie that a page echoes is masked', async () => {
    const {
      many,
      portal,
      site: { id },
    } = await site({ '/echo': (_, request) => `<p>Id ${sessionOf(request)}</p>` });
    await gateway.owner.call('PUT /api/v1/sites/{id}/login', { id, body: LOGIN, query: { untried: true } });
    portal.sessions.clear();
    const text = await many(['/a', '/b', '/c', '/echo']);
    expect(text.match(/Private text of/g)).toHaveLength(3);
    expect(portal.state.signIns).toBe(1);
    for (const session of portal.sessions) expect(text).not.toContain(session);
  });

  test('what pages repeat is given once, and a link works as it is written', async () => {
    const notice = `<p>${'Deliveries pause over the holidays. '.repeat(8)}</p>`;
    const first = await site({ '/list': (query) => `${notice}<p><a href="/item/${query.get('n')}">Item</a></p>` });
    const other = await using(serve((_, response) => response.end('<p><a href="/item/1">Item</a> elsewhere</p>')));
    const { id: siteId } = await gateway.owner.call('POST /api/v1/sites', { body: { url: other.url } });
    await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: first.agent.id, siteId, body: {} });
    const text = await first.many(['/list?n=1', '/list?n=2', other.url]);
    expect(text.split('Deliveries pause over the holidays.')).toHaveLength(9);
    expect(text).toContain('As on page 1');
    const links = [...text.matchAll(/\[Item\]\((.*?)\)/g)].map(([, target]) => target as string);
    const read = await Promise.all(links.map((link) => first.read(link)));
    expect(read.map((page) => /from (\S+)/.exec(page)?.[1])).toEqual([
      `${first.portal.url}/item/1`,
      `${first.portal.url}/item/2`,
      `${other.url}/item/1`,
    ]);
    const stranger = await gateway.addAgent();
    // One node of several gives whole addresses.
    const refusal = gateway.parts.nodeId ? 'grant_missing' : 'invalid_url';
    expect(await codeOf(stranger.client.tool('authenticated_fetch', { url: links[0] }))).toBe(refusal);
    expect(await first.many(['/list?n=1', other.url], { mode: 'full' })).toContain(`[Item](${other.url}/item/1)`);
  });

  test('a cursor into several sites ends with any of their grants', async () => {
    const {
      many,
      tool,
      agent,
      site: { id: siteId },
    } = await site({ '/orders': orders() });
    const cursor = /cursor "(.*)"/.exec(await many(['/orders', '/orders?page=2'], { max_tokens: 200 }))?.[1];
    await gateway.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId });
    expect(await codeOf(tool('authenticated_fetch', { cursor }))).toBe('grant_missing');
  });
});

describe('follow', () => {
  const numbered = (page: number) =>
    [1, 2, 3].map((n) => (n === page ? `<b>${n}</b>` : `<a href="?page=${n}">${n}</a>`));
  test.each([
    ['Next', undefined],
    ['numbers', (page: number) => `<p>${numbered(page).join(' ')}</p>`],
    ['an arrow', (page: number) => (page < 3 ? `<a href="?page=${page + 1}" aria-label="Nächste Seite">›</a>` : '')],
    ['rel', (page: number) => (page < 3 ? `<link rel=next href="?page=${page + 1}">` : '')],
  ])('goes on by %s, and joins the tables', async (_, pager) => {
    const text = await (await site({ '/orders': orders(pager) })).one('/orders', { follow: 10 });
    expect(text).toContain('Read 3 pages, to the last.');
    expect(text.match(/\| Order \|/g)).toHaveLength(1);
    expect(text.match(/^\| \d+ /gm)).toHaveLength(30);
    expect(text).toMatch(/Each Order is a link, as (\d+) is to \/\w+\/\1\n/);
  });

  test('says when it stopped early, and why', async () => {
    const broken: Page = (query, request, response) => {
      if (query.get('page') === '2') response.statusCode = 500;
      return orders()(query, request, response);
    };
    const { one } = await site({
      '/orders': orders(),
      '/broken': broken,
      '/scripted': orders(() => '<button>Next</button>'),
      '/endless': orders((page) => `<a href="?page=${page + 1}">Next</a>`),
    });
    expect(await one('/orders', { follow: 2 })).toMatch(/^Stopped early, after 2 pages.*\/orders\?page=3/);
    expect(await one('/broken', { follow: 5 })).toMatch(/^Stopped early, after 1 page\. .*site_error/);
    expect(await failureOf(one('/broken', { follow: 5, sql: 'select 1' }))).toContain('would have missed rows');
    expect(await one('/scripted', { follow: 5 })).toContain('There may be more');
    expect(await one('/orders', { sql: 'select count(*) from t1' })).toContain('the query missed the rest');
    expect(await one('/endless', { follow: 9, sql: 'select count(*) from t1' })).toContain('| 30 |');
  });

  test('goes by the next address in JSON, or in a Link header', async () => {
    const { one } = await site({
      '/a.json': (query) =>
        JSON.stringify({ items: [{ n: query.has('p') ? 2 : 1 }], next: query.has('p') ? null : '?p=2' }),
      '/b.json': (query, _request, response) => {
        if (!query.has('p')) response.setHeader('link', '</b.json?p=2>; rel="next"');
        return JSON.stringify([{ n: query.has('p') ? 20 : 10 }]);
      },
    });
    expect(await one('/a.json', { follow: 5, sql: 'select sum(n) from t1' })).toContain('| 3 |');
    expect(await one('/b.json', { follow: 5, sql: 'select sum(n) from t1' })).toContain('| 30 |');
  });
});

describe('sql', () => {
  const amounts: Page = (query) =>
    table(
      ['Item', 'Amount'],
      query.getAll('v').map((value, at) => [`Item ${at}`, value]),
    );
  const sumOf = async (values: string[], sql = 'select sum(Amount) as s from t1') => {
    const { one } = await site({ '/t': amounts });
    return failureOf(one(`/t?${new URLSearchParams(values.map((value) => ['v', value]))}`, { sql }));
  };

  test.each([
    [['$1,010.50', '$20.00', '($0.25)'], '1030.25'],
    [['1.010,50 €', '20,00 €', '–'], '1030.5'],
    [["CHF 1'000.10", 'CHF 0.20'], '1000.3'],
    [['0.1', '0.2'], '0.3'],
  ])('%j are numbers', async (values, sum) => expect(await sumOf(values)).toContain(`| ${sum} |`));

  test.each([
    [['1,010', '2,500'], 'decimal mark is unclear'],
    [['$5.00', '5,00 €'], 'mixes units'],
    [['5', '7', 'ask us'], 'no plain amount'],
  ])('%j are named as ambiguous, and never guessed', async (values, why) => {
    expect(await sumOf(values)).toMatch(new RegExp(`^invalid_sql: .*no such column.*Amount_text .*${why}`, 's'));
    expect(await sumOf(values, 'select sum("Amount") from t1')).toMatch(/^invalid_sql/);
    expect(await sumOf(values, 'select max("Amount") from t1')).toMatch(/^invalid_sql/);
    expect(await sumOf(values, 'select sum(Amount_text) from t1')).toMatch(/^invalid_sql/);
  });

  test('an agent that knows the decimal mark can say so', async () =>
    expect(await sumOf(['1,010', '2,500'], "select sum(number(Amount_text, '.')) from t1")).toContain('| 3510 |'));

  test('a row of totals is left out, and that is said', async () => {
    const { one } = await site({
      '/t': () =>
        table(
          ['Item', 'Amount'],
          [
            ['Tea', 2],
            ['Jam', 3],
            ['Total', 5],
          ],
        ),
    });
    expect(await one('/t', { sql: 'select sum(Amount) from t1' })).toMatch(/\| 5 \|.*without "Total 5"/s);
  });

  test('joins a page with CSV and JSON, and compares dates in order', async () => {
    const { many } = await site({
      '/orders': () =>
        table(
          ['Id', 'Placed'],
          [
            [1, 'Dec 30, 2026'],
            [2, 'Jan 2, 2027'],
          ],
        ),
      '/paid.csv': () => 'Id;Paid\n1;10,50\n2;7,25\n',
      '/who.json': () => '{"data":[{"id":2,"customer":{"name":"North"}},{"id":1,"customer":{"name":"South"}}]}',
    });
    const sql =
      "select customer_name, Paid + 0 from t1 join t2 using (Id) join t3 using (Id) where Placed >= '2027-01-01'";
    expect((await many(['/orders', '/paid.csv', '/who.json'], { sql })).match(/^\| \w+ \| [\d.]+ \|$/gm)).toEqual([
      '| North | 7.25 |',
    ]);
  });

  test('sees only masked text', async () => {
    const { one, portal } = await site({ '/t': (_, request) => table(['A', 'B'], [['x', sessionOf(request)]]) });
    const [session = ''] = portal.sessions;
    const text = await one('/t', { sql: `select hex(B), B like '${session.slice(0, 3)}%' as hit from t1` });
    expect(text).toContain(`| ${Buffer.from('[redacted]').toString('hex').toUpperCase()} | 0 |`);
  });

  test.each([
    ["attach '/etc/passwd' as other", 'one SELECT'],
    ['select 1; drop table t1', 'one SELECT'],
    ['delete from t1', 'one SELECT'],
    ["select load_extension('x')", 'no such function'],
    ["select readfile('/etc/passwd')", 'no such function'],
    ['with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n', 'It took over'],
    ['select length(replace(hex(zeroblob(200000000)), 0, 11))', 'It took over|too big'],
    ['select nothing_here from t1', 't1 \\(1 row\\): Item, Amount'],
  ])('refuses %s', async (sql, why) =>
    expect(await sumOf(['1'], sql)).toMatch(new RegExp(`^invalid_sql.*(${why})`, 's')),
  );
});

describe('changes', () => {
  test('gives what is new, changed and gone, in any run of this agent and no other', async () => {
    const state = {
      rows: [
        [1, 'paid'],
        [2, 'open'],
        [3, 'open'],
      ],
      ms: 12,
    };
    const page: Page = () => `<p>Stays.</p>${table(['Id', 'Status'], state.rows)}<p>Generated in ${state.ms++} ms</p>`;
    const {
      one,
      site: { id: siteId },
      portal,
    } = await site({ '/t': page });
    expect(await one('/t', { changes: true })).toContain('no earlier read');
    expect(await one('/t', { changes: true, run: 'tomorrow' })).toMatch(/^Nothing has changed since/);
    state.rows = [
      [4, 'new-order'],
      [1, 'paid'],
      [2, 'shipped'],
    ];
    const text = await one('/t', { changes: true });
    expect(text.match(/^\| (?:new|changed|gone) .*/gm)).toEqual([
      '| new | 4 | new-order |',
      '| changed | 2 | shipped (was open) |',
      '| gone | 3 | open |',
    ]);
    expect(text).not.toContain('Stays');
    const other = await gateway.addAgent();
    await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: other.id, siteId, body: {} });
    const theirs = await other.client.tool('authenticated_fetch', { url: `${portal.url}/t`, changes: true });
    expect(theirs.text).toContain('Stays');
  });

  test('what it remembers is sealed, and goes with the grant', async () => {
    const {
      one,
      agent,
      site: { id: siteId },
    } = await site({ '/t': () => '<p>Quarterly figures</p>' });
    const kept = () => gateway.parts.db.selectFrom('lastReads').selectAll().where('siteId', '=', siteId).execute();
    await one('/t', { changes: true });
    expect(await kept()).toHaveLength(1);
    expect(JSON.stringify(await kept())).not.toContain('Quarterly');
    await gateway.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId });
    expect(await kept()).toEqual([]);
  });

  test('a page that fails is not gone, and a difference stays new until all of it has been given', async () => {
    const state = { status: 200, count: 1 };
    const page: Page = (_query, _request, response) => {
      response.statusCode = state.status;
      return table(
        ['Id', 'Note'],
        Array.from({ length: state.count }, (_, n) => [n, 'some words in a row']),
      );
    };
    const { many, one } = await site({ '/t': page });
    await many(['/t', '/a'], { changes: true });
    state.status = 500;
    expect(await many(['/t', '/a'], { changes: true })).toMatch(/^1 of 2 .*Page 2: Nothing has changed/s);
    Object.assign(state, { status: 200, count: 60 });
    expect(await one('/t', { changes: true, max_tokens: 200 })).toContain('cursor');
    expect((await one('/t', { changes: true })).match(/^\| new/gm)).toHaveLength(59);
    expect(await one('/t', { changes: true })).toContain('Nothing has changed');
  });

  test("compares a query's answer", async () => {
    let total = 5;
    const { one } = await site({
      '/t': () =>
        table(
          ['Id', 'Total'],
          [
            [Math.random(), total],
            [0.5, 1],
          ],
        ),
    });
    const ask = () => one('/t', { changes: true, sql: 'select sum(Total) as s from t1' });
    await ask();
    expect(await ask()).toContain('Nothing has changed');
    total = 7;
    expect(await ask()).toContain('8 (was 6)');
  });
});

function gate() {
  let resolve = () => {};
  const promise = new Promise<void>((open) => {
    resolve = open;
  });
  return { promise, resolve };
}
