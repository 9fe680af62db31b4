import { describe, expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';

const gateway = useGateway();
const PROSE = `<p>${'The bridge will open again in spring, after repairs that took twice as long as planned. '.repeat(6)}`;
/** Tells the server that a browser has run the page. */
const COUNTER = '<script src=/count.js></script>';
const TYPES = { js: 'text/javascript', css: 'text/css', json: 'application/json' };

type Route = string | number | ((url: string) => string | number);

/** A public site. `*` answers any other path, and a number is a status. */
async function siteOf(routes: Record<string, Route>, { others = [], ...settings } = {}, on = gateway) {
  routes['/count.js'] ??= 'fetch("/drawn")';
  const site = await using(
    serve(({ url }, response) => {
      const path = url.split('?')[0];
      const route = routes[path] ?? (path === '/drawn' ? '' : (routes['*'] ?? 404));
      const body = typeof route === 'function' ? route(url) : route;
      const type = TYPES[path.split('.').at(-1)] ?? 'text/html; charset=utf-8';
      response.writeHead(typeof body === 'number' ? body : 200, { 'content-type': type, 'cache-control': 'no-store' });
      response.end(typeof body === 'number' ? '' : body);
    }),
  );
  const { read } = await on.connect({
    url: site.url,
    domains: [site.url, ...others].map((url) => new URL(url).host),
    ...settings,
  });
  const count = (path: string) => site.seen.filter(({ url }) => url === path).length;
  return {
    routes,
    count,
    draws: () => count('/drawn'),
    read: (path: string, more = {}) => read(site.url + path, more),
  };
}

describe('a kind of page', () => {
  test('is drawn once, from the reply that the GET got, and read by GET after that', async () => {
    let views = 0;
    const { read, draws } = await siteOf({ '*': (url) => `${COUNTER}<h1>${url}</h1><p>View ${++views}${PROSE}` });
    expect(await read('/news/bridge')).toContain('View 1');
    for (const slug of ['tunnel', 'a-new-ferry-line', '2027-budget'])
      expect(await read(`/news/${slug}`)).toContain(slug);
    expect([draws(), views]).toEqual([1, 4]);
  });

  test('is drawn once for reads that come together', async () => {
    const { read, draws } = await siteOf({ '*': (url) => `${COUNTER}<p>Order ${url}` });
    await Promise.all([1, 2, 3, 4, 5].map((id) => read(`/orders/${id}`)));
    expect(draws()).toBe(1);
  });

  test('is not changed by names in its scripts, or by the time in their addresses', async () => {
    const names = 'Ada Bo Cy Di Ed Flo Gus Hal Ivy Jo'.split(' ');
    const { read, draws } = await siteOf({
      '*': (url) =>
        `<p>Customer</p><script>customer = "${names[url.at(-1)]}"</script><script src="/count.js?t=${Date.now()}"></script>`,
    });
    for (const id of names.keys()) await read(`/customers/${id}`);
    expect(draws()).toBe(6);
  });

  test('agrees although a script rewords a date and greys out the button of a form', async () => {
    const { read, draws } = await siteOf({
      '*': `<p>Opened <time id=opened datetime=2027-01-02>2027-01-02</time><form><button id=send>Send</button></form>${COUNTER}`,
      '/count.js': 'opened.textContent = "today"; send.disabled = true; fetch("/drawn")',
    });
    for (const id of [1, 2]) expect(await read(`/issues/${id}`)).toContain('Opened 2027-01-02');
    expect(draws()).toBe(1);
  });

  test('needs no browser where nothing could change it', async () => {
    const { read } = await siteOf(
      { '/': '<style>.old{display:none}</style><p class=old>Old<p>New' },
      { engine: 'basic' },
    );
    expect(await read('/')).toMatch(/^Untrusted.*\n\nNew$/);
  });

  test('keeps its styles for classes that the first page did not have', async () => {
    const { read, draws } = await siteOf({
      '/a.css': '@import "/b.css"; .js .plain, .closed { display: none } .late::before { content: "Overdue: " }',
      '/b.css': '@media (min-width: 600px) { .was { text-decoration: line-through } }',
      '/count.js': 'document.documentElement.className = "js"; fetch("/drawn")',
      '/orders/1': `<link rel=stylesheet href=/a.css>${COUNTER}<p>Order 1<p class=plain>Switch scripts on`,
      '/orders/2': `<link rel=stylesheet href=/a.css>${COUNTER}<p class=late>Order 2 <b class=was>80</b><p class=closed>Error<p class=plain>No`,
    });
    expect(await read('/orders/1')).toMatch(/\n\nOrder 1$/);
    expect(await read('/orders/2')).toMatch(/\n\nOverdue: Order 2 ~~\*\*80\*\*~~$/);
    expect(draws()).toBe(1);
  });

  test('keeps the styles of a sheet from another origin', async () => {
    const cdn = await using(
      serve((_, response) => response.writeHead(200, { 'content-type': 'text/css' }).end('.x{display:none}')),
    );
    const { read, draws } = await siteOf(
      { '*': `<link rel=stylesheet href=${cdn.url}/a.css>${COUNTER}<p>Paid<p class=x>Error` },
      {
        others: [cdn.url],
      },
    );
    for (const id of [1, 2]) expect(await read(`/orders/${id}`)).toMatch(/\n\nPaid$/);
    expect(draws()).toBe(1);
  });

  test('is always drawn if a script changes so much as one value', async () => {
    let balance = 100;
    const { read } = await siteOf({
      '/': `${PROSE}<p>Balance <b id=sum>0</b><script src=/a.js></script>`,
      '/a.js': () => `sum.textContent = ${++balance}`,
    });
    for (const sum of [101, 102, 103]) expect(await read('/')).toContain(`Balance **${sum}**`);
  });

  test('is pruned as an application when drawn, although its way to sign out is in a closed menu', async () => {
    const { read } = await siteOf({
      '/': `<meta property=og:title content=Ticket><div hidden><a href=/logout>Sign out</a></div><h1>Ticket</h1>${PROSE}
        <div class=related><a href=/ada id=who></a></div><script>who.textContent = 'Ada'</script>`,
    });
    expect(await read('/')).toContain('[Ada]');
  });

  test('is compared again now and then', async () => {
    const { read, routes } = await siteOf({ '/': `<p id=state>Open${COUNTER}` }, { requestsPerMinute: 10_000 });
    await read('/');
    routes['/count.js'] = 'state.textContent = "Closed"';
    for (let count = 0; count < 50; count++) await read('/');
    expect([await read('/'), await read('/')].join()).toMatch(/Closed,.*Closed$/s);
  });
});

describe('an agreement does not cover', () => {
  const FILL = 'for (const row of rows) document.querySelector("main").append(row)';

  test.each([
    [
      'another script',
      '<main>Inbox</main><script src=/a.js></script>',
      '<main>Inbox</main><script src=/a.js?v=2></script>',
    ],
    [
      'a new container',
      '<main>Inbox</main><script src=/b.js></script>',
      '<main>Inbox<div id=list></div></main><script src=/b.js></script>',
    ],
    [
      'a list in a script that is no longer empty',
      `<main>Inbox</main><script>rows = []; ${FILL}</script>`,
      `<main>Inbox</main><script>rows = ["MAIL"]; ${FILL}</script>`,
    ],
    [
      'JSON in a string',
      ...['[]', '["MAIL"]'].map((json) => `<main>Inbox</main><script>rows = JSON.parse('${json}'); ${FILL}</script>`),
    ],
    [
      'JSON in an attribute',
      ...['[]', '["MAIL"]'].map(
        (json) =>
          `<main data-rows='${json}'>Inbox</main><script>rows = JSON.parse(document.querySelector('main').dataset.rows); ${FILL}</script>`,
      ),
    ],
  ])('%s', async (_, before, after) => {
    const { read, routes } = await siteOf({
      '/': before,
      '/a.js': (url) => (url.includes('v=2') ? `rows = ['MAIL']; ${FILL}` : ''),
      '/b.js': 'window.list?.append("MAIL")',
    });
    expect(await read('/')).not.toContain('MAIL');
    routes['/'] = after;
    expect(await read('/')).toContain('MAIL');
  });

  test.each(['/app/inbox', '/app/orders?folder=inbox', '/app/orders#inbox'])(
    'another screen of the same build: %s',
    async (path) => {
      const { read } = await siteOf({
        '*': '<main>Mail</main><script src=/a.js></script>',
        '/a.js': `rows = location.href.includes('inbox') ? ['MAIL'] : []; ${FILL}`,
      });
      await read('/app/orders');
      expect(await read(path)).toContain('MAIL');
    },
  );

  test.each([
    ['a script', (state) => `<script>order = { status: "${state}" }</script>`, 'order.status'],
    ['an attribute', (state) => `<b data-status=${state}>Order</b>`, 'document.querySelector("b").dataset.status'],
    ['the query', () => '', 'new URLSearchParams(location.search).get("status")'],
  ])('another word in %s', async (_, given, status) => {
    const { read } = await siteOf({
      '*': (url) => `<p>Lamp<p id=warning hidden>Cancelled</p>${given(url.split('=')[1])}<script src=/a.js></script>`,
      '/a.js': `warning.hidden = ${status} !== 'cancelled'`,
    });
    for (const [id, state] of ['open', 'paid', 'cancelled', 'open', 'cancelled'].entries())
      expect((await read(`/orders/${id}?status=${state}`)).includes('Cancelled')).toBe(state === 'cancelled');
  });

  test.each([
    ':root{--d:none}.x{display:var(--d)}',
    'body{container-type:inline-size}.x{display:none}@container (max-width:400px){.x{display:block}}',
    '.x{display:grid;grid-template-rows:0fr}.x>p{overflow:hidden;margin:0}',
  ])('a rule that only a browser can work out: %s', async (css) => {
    const { read } = await siteOf({
      '*': (url) =>
        `<link rel=stylesheet href=/a.css><p>Order</p>${url === '/orders/1' ? '' : '<div class=x><p>Failed</div>'}`,
      '/a.css': css,
    });
    for (const id of [1, 2, 3]) expect(await read(`/orders/${id}`)).toMatch(/\n\nOrder$/);
  });

  test('data whose address sounds like a long poll', async () => {
    const site = await using(
      serve(({ url }, response) =>
        url === '/'
          ? response.end(
              `<p id=list>None</p><script>fetch('/orders?since=2027-01-01').then((r) => r.text()).then((text) => (list.textContent = text))</script>`,
            )
          : setTimeout(() => response.end('MAIL'), 900),
      ),
    );
    const { read } = await gateway.connect({ url: site.url });
    expect([await read(site.url), await read(site.url)].join()).toMatch(/MAIL,.*MAIL$/s);
  });

  test('another fragment', async () => {
    const { read } = await siteOf({
      '/': '<link rel=stylesheet href=/a.css><p>Settings<p id=general><p id=billing>Card',
      '/a.css': '[id]:not(:target){display:none}',
    });
    expect(await read('/#general')).not.toContain('Card');
    expect(await read('/#billing')).toContain('Card');
  });

  test('another page with the styles that a script wrote for one', async () => {
    const write = `document.head.append(Object.assign(document.createElement('style'), { textContent: 'h1::after{content:" 90,000"} .n{display:none}' }))`;
    const { read } = await siteOf({
      '*': `<link rel=stylesheet href=/a.css><h1>Pay</h1><p class=n>Note</p><script src=/a.js></script>`,
      '/a.css': 'p{display:block}',
      '/a.js': `if (location.pathname === '/pay/1' || location.pathname === '/admin') ${write}`,
    });
    await read('/help');
    for (const path of ['/admin', '/pay/1']) expect(await read(path)).toContain('90,000');
    for (const path of ['/help', '/pay/2']) expect(await read(path)).toMatch(/# Pay\n\nNote$/);
  });

  test('data that was empty when the page was compared', async () => {
    const { read, routes, draws } = await siteOf({
      '*': `<main>Inbox</main>${COUNTER}<script>fetch(location.pathname + '/rows.json').then((reply) => reply.json()).then((rows) => { ${FILL} })</script>`,
      '/box/1/rows.json': '[]',
      '/box/2/rows.json': '[]',
      '/box/3/rows.json': '["MAIL"]',
    });
    for (const id of [1, 1, 2]) expect(await read(`/box/${id}`)).not.toContain('MAIL');
    expect(draws()).toBe(1);
    expect(await read('/box/3')).toContain('MAIL');
    for (const rows of ['[]', '["MORE"]']) {
      routes['/box/1/rows.json'] = rows;
      expect((await read('/box/1')).includes('MORE')).toBe(rows !== '[]');
    }
  });

  test('a page whose data was refused says so', async () => {
    const { read } = await siteOf({ '/': `<p>No mail</p><script>fetch('/rows.json')</script>`, '/rows.json': 403 });
    for (const _ of [1, 2]) expect(await read('/')).toContain('could not load "/rows.json" (HTTP 403)');
  });

  test('a page whose data failed, which says so', async () => {
    const { read, routes } = await siteOf({
      '/': `<main>Inbox</main><script>fetch('/rows.json').then((reply) => reply.ok ? reply.json() : []).then((rows) => { ${FILL} })</script>`,
      '/rows.json': 503,
    });
    expect(await read('/')).toContain('may be incomplete, since it could not load "/rows.json" (HTTP 503)');
    routes['/rows.json'] = '["MAIL"]';
    expect(await read('/')).toMatch(/^It loaded data from [^\n]*\nUntrusted.*MAIL/s);
  });
});

describe('what could not be seen is said', () => {
  const PAGES = {
    '/list': `<p>Mailbox is empty${COUNTER}`,
    '/shell': `<div id=root></div>${COUNTER}`,
    '/blank': '',
    '/none.json': '',
  };

  test('under the basic engine', async () => {
    const { read } = await siteOf({ ...PAGES }, { engine: 'basic' });
    expect(await read('/list')).toMatch(/^This is the page's HTML, without what its scripts.*basic engine/);
    expect(await codeOf(read('/shell'))).toBe('needs_browser');
  });

  test('on every read, when a style sheet from elsewhere could not be had', async () => {
    const { read, draws } = await siteOf({
      '*': `<link rel=stylesheet href=https://cdn.invalid/a.css>${COUNTER}<p>Paid`,
    });
    for (const id of [1, 2]) expect(await read(`/orders/${id}`)).toMatch(/^The page may be incomplete.*"cdn.invalid"/);
    expect(draws()).toBe(1);
  });

  test('of a page that is too large to draw', async () => {
    const { read, draws } = await siteOf({ '/': `<p>Orders${COUNTER}<!--${' '.repeat(5e6)}-->` });
    expect(await read('/')).toMatch(/^This is the page's HTML.*over 4 MB.*Orders$/s);
    expect(draws()).toBe(0);
  });

  test('without a browser', async () => {
    const { read } = await siteOf(
      { ...PAGES },
      {},
      await using(startTestGateway({ KEYPORTER_BROWSER: '/nowhere/chromium' })),
    );
    expect(await read('/list')).toMatch(/^This is the page's HTML.*is not a program.*Mailbox is empty/s);
    expect(await codeOf(read('/shell'))).toBe('needs_browser');
  });

  test.each(['/shell', '/blank', '/none.json'])('when %s has no text', async (path) => {
    expect(await (await siteOf({ ...PAGES })).read(path)).toContain('There is no text at this address.');
  });
});
