import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { LIMITS } from '../../../src/contract/limits.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { ALL_KEEPERS, type Keeper, startOneUseApp } from '../../support/one-use.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
type Pages = NonNullable<NonNullable<Parameters<typeof startPortal>[0]>['pages']>;

async function connectApp(keeper: Keeper) {
  const app = await using(startOneUseApp(keeper));
  const connected = await gateway.connect({ url: app.url }, { access: 'act' });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: connected.site.id, body: app.stateFile });
  const open = async (path: string, run = 'one') =>
    (await connected.tool('browser_open', { url: app.url + path, run })).text;
  return { ...connected, app, open };
}

async function connectPortal(pages: Pages, on = gateway, engine: 'auto' | 'advanced' = 'advanced') {
  const portal = await using(startPortal({ pages }));
  const connected = await on.connect({ url: portal.url, login: LOGIN, engine }, { access: 'act' });
  const asked = (path: string) => portal.seen.filter(({ url }) => url === path);
  return { ...connected, portal, asked, at: (path: string) => portal.url + path };
}

/** What the database holds, as another gateway would find it. */
async function storedSession(siteId: string, on = gateway) {
  const { db, keyring } = on.parts;
  const row = await db.selectFrom('sessions').selectAll().where('id', '=', siteId).executeTakeFirstOrThrow();
  return JSON.stringify((await keyring.unseal('sessions', row)).reveal());
}

describe.each(ALL_KEEPERS)('a token that is good once, kept in %s', (keeper) => {
  test('outlasts reads and runs that come at once', async () => {
    const { app, read, open } = await connectApp(keeper);
    const pages = await Promise.all([read(app.url), open('/'), read(app.url), open('/', 'two')]);
    pages.push(await open('/'), await read(app.url), await open('/', 'two'));
    for (const page of pages) expect(page).toContain('Balance: 120');
    expect(app.state.reuses).toBe(0);
  });

  test('is stored when the page renews it between calls', async () => {
    const { app, site, open } = await connectApp(keeper);
    await open('/later');
    const { refreshes } = app.state;
    await vi.waitFor(() => expect(app.state.refreshes).toBe(refreshes + 1), 5000);
    await vi.waitFor(async () => expect(await storedSession(site.id)).toContain(app.state.token), 2000);
  });
});

test('GETs and pages take turns with one rotating cookie', async () => {
  const { app, read, open } = await connectApp('cookie');
  const calls = [1, 2, 3].flatMap((round) => [read(`${app.url}/report`), open('/', `run-${round}`)]);
  for (const page of await Promise.all(calls)) expect(page).toContain('Balance: 120');
  expect(app.state.reuses).toBe(0);
});

test('GETs run side by side once the site is seen to spend nothing', async () => {
  const waiting: (() => void)[] = [];
  const meet: Pages[string] = (_, response) => {
    if (waiting.push(() => response.end(signedInPage('Met'))) === 3) for (const answer of waiting) answer();
  };
  const { read, at } = await connectPortal({ '/meet': meet }, gateway, 'auto');
  await read(at('/home'));
  const pages = await vi.waitFor(() => Promise.all([1, 2, 3].map(() => read(at('/meet')))), 3000);
  for (const page of pages) expect(page).toContain('Met');
});

test('runs that waited for one sign-in all keep their cookies, and a sign-out stays', async () => {
  const { tool, at, portal, site } = await connectPortal({
    '/set': ({ url }, response) => response.setHeader('set-cookie', `c${url.at(-1)}=1`).end(signedInPage('Set')),
    '/leave': (_, response) => response.end(signedInPage('<form method=post action=/left><button>Go</button></form>')),
    '/left': (_, response) => response.writeHead(303, { location: '/', 'set-cookie': 'sid=; Max-Age=0' }).end(),
  });
  await Promise.all([0, 1, 2, 3].map((n) => tool('browser_open', { url: at(`/set?${n}`), run: `r${n}` })));
  expect((await storedSession(site.id)).match(/"c\d"/g)).toHaveLength(4);
  const [first] = portal.sessions;
  await tool('browser_open', { url: at('/leave'), run: 'r0' });
  await codeOf(tool('browser_act', { steps: [{ action: 'click', ref: 'Go' }], run: 'r0' }));
  await tool('browser_read', { run: 'r1' });
  expect(await storedSession(site.id)).not.toContain(first);
});

test('code is fetched once across reads, runs and sign-ins; pages and data every time; pictures for runs only', async () => {
  let version = 0;
  const lasting = { 'cache-control': 'max-age=86400', 'access-control-allow-origin': '*' };
  const api = await using(serve((_, response) => response.writeHead(200, lasting).end(`Far ${version}.`)));
  const draw = "(url) => fetch(url).then((reply) => reply.text()).then((text) => root.append(text, ' '))";
  const { read, tool, at, asked, site } = await connectPortal({
    '/app': (_, response) =>
      response
        .writeHead(200, lasting)
        .end(signedInPage(`<p>Page ${version}.</p><p id=root></p><img src=/logo.png><script src=/app.js></script>`)),
    '/app.js': (_, response) =>
      response.writeHead(200, { ...lasting, 'content-type': 'text/javascript' }).end(`(${draw})('/rows')`),
    '/rows': (_, response) => response.writeHead(200, lasting).end(`Rows ${version}.`),
    '/far': (_, response) => response.end(signedInPage(`<p id=root></p><script>(${draw})('${api.url}/x')</script>`)),
  });
  await read(at('/home'));
  const expectFresh = (text: string) => expect(text).toMatch(new RegExp(`Page ${version}.*Rows ${version}`, 's'));
  for (version = 1; version < 3; version++) expectFresh(await read(at('/app')));
  expect(asked('/logo.png')).toHaveLength(0);
  expectFresh((await tool('browser_open', { url: at('/app') })).text);
  await vi.waitFor(() => expect(asked('/logo.png')).toHaveLength(1));
  await gateway.owner.call('POST /api/v1/sites/{id}/reset', { id: site.id });
  version++;
  expectFresh(await read(at('/app')));
  expect(asked('/app.js')).toHaveLength(1);
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { domains: [...site.domains, api.host] } });
  for (version = 7; version < 10; version++) expect(await read(at('/far'))).toContain(`Far ${version}.`);
});

test('a narrow grant gets no cached page, and no run sees or inherits the tabs of another', async () => {
  const { tool, at, site } = await connectPortal({
    '/payroll': (_, response) =>
      response
        .writeHead(200, { 'cache-control': 'max-age=600' })
        .end(signedInPage("Salaries<script>name = 'payroll'</script>")),
    '/open': (_, response) =>
      response.end(
        signedInPage(`<iframe src=/payroll></iframe><script>document.write('Name (' + name + ')')</script>`),
      ),
  });
  await tool('browser_open', { url: at('/payroll'), run: 'stays' });
  await tool('authenticated_fetch', { url: at('/payroll') });
  const narrow = await gateway.addAgent();
  const body = { access: 'act' as const, paths: ['/open'] };
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: narrow.id, siteId: site.id, body });
  const { text } = await narrow.client.tool('browser_open', { url: at('/open') });
  expect(text).toContain('Name ()');
  expect(text).not.toMatch(/Salaries|Tabs:/);
  expect(await codeOf(narrow.client.tool('browser_act', { steps: [{ action: 'back' }] }))).toBe('action_failed');
});

test('an oversized database keeps its token, and a browser that starts from it says so', async () => {
  const script = `const opening = indexedDB.open('app');
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore('all');
      store.put('the-small-record', 'auth');
      for (let n = 0; n < 6; n++) store.put('x '.repeat(${LIMITS.sessionBytes / 32}), n);
    };`;
  const { read, at, site } = await connectPortal({
    '/big': (_, response) => response.end(signedInPage(`Mail<script>${script}</script>`)),
  });
  await read(at('/home'));
  expect(await read(at('/big'))).not.toContain('too large');
  await vi.waitFor(async () => expect(await storedSession(site.id)).toContain('the-small-record'), 5000);
  await gateway.parts.living.of({ session: gateway.parts.sessions.ofSite({ ...site, workspaceId: '' }) }).rest();
  expect(await read(at('/home'))).toContain('too large to store whole');
});

test('two sites on an account with one session do not sign each other out without end', async () => {
  const portal = await using(startPortal());
  const sites = [];
  for (const name of ['left', 'right']) sites.push(await gateway.connect({ name, url: portal.url, login: LOGIN }));
  const codes = [];
  for (let round = 0; round < 12; round++) {
    const older = [...portal.sessions].slice(0, -1);
    for (const id of older) portal.sessions.delete(id);
    codes.push(await codeOf(sites[round % 2].read(`${portal.url}/page`)));
  }
  expect(portal.state.signIns).toBe(6);
  expect(codes.slice(-2)).toEqual(['sign_in_paused', 'not refused']);
});

describe('with every place taken by one agent', () => {
  test('others still sign in, read and get a fair share, and drafts go last', async () => {
    const small = await using(startTestGateway({ KEYPORTER_MAX_BROWSERS: '3' }));
    const form: Pages = { '/form': (_, response) => response.end(signedInPage('<input aria-label=Note>')) };
    const [greedy, other] = [await connectPortal(form, small), await connectPortal({}, small)];
    await greedy.tool('browser_open', { url: greedy.at('/form'), run: 'draft' });
    await greedy.tool('browser_act', { steps: [{ action: 'type', ref: 'Note', text: 'Unsent' }], run: 'draft' });
    for (const run of ['idle', 'recent']) await greedy.tool('browser_open', { url: greedy.at('/form'), run });
    expect(await other.read(other.at('/page'))).toContain('Private text');
    expect((await other.tool('browser_open', { url: other.at('/page') })).text).toContain('Private text');
    expect(await codeOf(greedy.tool('browser_read', { run: 'idle' }))).toBe('browser_not_open');
    expect((await greedy.tool('browser_read', { run: 'draft' })).text).toContain('Unsent');
  });
});

describe('a run with a draft', () => {
  const WARNS = '<script>onbeforeunload = (event) => event.preventDefault()</script>';
  async function withDraft(more = '') {
    const first = await connectPortal({
      '/away': (_, response) => response.writeHead(302, { location: 'http://elsewhere.test/' }).end(),
      '/draft': (_, response) =>
        response.end(
          signedInPage(`<textarea aria-label=Body autocomplete=off></textarea><a href=/next>Next</a>${more}`),
        ),
    });
    const act = async (...steps: object[]) => (await first.tool('browser_act', { steps })).text;
    await first.tool('browser_open', { url: first.at('/draft') });
    await act({ action: 'click', ref: 'Body' }, { action: 'type', ref: 'Body', text: 'Half a letter' });
    return { ...first, act };
  }

  test('numbers its tabs across sites, and acts on each under its own grant', async () => {
    const { tool, agent, act } = await withDraft();
    const { site, at } = await connectPortal({
      '/form': (_, response) => response.end(signedInPage('<form method=post><button>Save</button></form>')),
    });
    await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
      id: agent.id,
      siteId: site.id,
      body: { access: 'read' },
    });
    expect((await tool('browser_open', { url: at('/form') })).text).toMatch(/Tabs: 1 \S+draft", 2 \(this one\)/);
    expect(await act({ action: 'tab', text: '1' })).toContain('Half a letter');
    const across = act(
      { action: 'type', ref: 'Body', text: 'Whole' },
      { action: 'tab', text: '2' },
      { action: 'click', ref: 'Save' },
    );
    await expect(across).rejects.toMatchObject({
      code: 'read_only_grant',
      message: expect.stringContaining('carried out: 3'),
    });
    expect(await codeOf(act({ action: 'tab', text: '3' }))).toBe('invalid_request');
    expect(await act({ action: 'close_tab' })).toContain('Whole');
  });

  test('keeps it when another page cannot be opened', async () => {
    const { tool, at } = await withDraft();
    expect(await codeOf(tool('browser_open', { url: at('/away') }))).not.toBe('not refused');
    expect((await tool('browser_read', {})).text).toContain('Half a letter');
  });

  test('answers a warning of unsaved changes itself', async () => {
    const { tool, at, act, asked } = await withDraft(WARNS);
    await expect(tool('browser_open', { url: at('/other') })).rejects.toThrow('unsaved changes');
    await act({ action: 'dismiss' });
    expect(await act({ action: 'click', ref: 'Next' })).toContain('Use accept to leave it');
    await act({ action: 'dismiss' });
    expect((await tool('browser_read', {})).text).toContain('Half a letter');
    expect([...asked('/other'), ...asked('/next')]).toEqual([]);
    await codeOf(tool('browser_open', { url: at('/other') }));
    expect(await act({ action: 'accept' })).toContain('Private text of /other');
  });
});

test('a public file is given at once, and a page that got an old one is loaded again', async () => {
  let version = 1;
  const server = await using(
    serve(({ url, headers }, response) => {
      if (url !== '/data.js') return response.end('<p id=root></p><script src=/data.js></script>');
      const described = { etag: `"${version}"`, 'cache-control': 'no-cache', 'content-type': 'text/javascript' };
      const status = headers['if-none-match'] === described.etag ? 304 : 200;
      return response.writeHead(status, described).end(`document.cookie = 'a=1'; root.append('Stock: ${version}')`);
    }),
  );
  const { read } = await gateway.connect({ url: server.url, engine: 'advanced' });
  const asked = () => server.seen.filter(({ url }) => url === '/data.js');
  await read(server.url);
  await vi.waitFor(async () => {
    expect(await read(`${server.url}/#top`)).toContain('Stock: 1');
    expect(asked().at(-1)?.headers).toMatchObject({ 'if-none-match': '"1"' });
    expect(asked().at(-1)?.headers.cookie).toBeUndefined();
  }, 5000);
  version = 2;
  expect(await read(`${server.url}/#top`)).toContain('Stock: 2');
});

test('a cookie that GETs keep renewing outlasts the copy that expires in a warm browser', async () => {
  const renew: Pages[string] = (_, response) =>
    response.setHeader('set-cookie', `lease=${Date.now()}; Max-Age=${seconds}; Path=/`).end(signedInPage('Renewed'));
  let seconds = 2;
  const { tool, read, at, asked } = await connectPortal({ '/renew': renew }, gateway, 'auto');
  await tool('browser_open', { url: at('/renew') });
  await tool('browser_close', {});
  await sleep(500);
  seconds = 600;
  await read(at('/renew'));
  await sleep(2000);
  await tool('browser_open', { url: at('/after') });
  expect(asked('/after')[0]?.headers.cookie).toContain('lease=');
});

test('runs that waited for a sign-in get its token from sessionStorage', async () => {
  const form =
    '<form><input name=user aria-label=User><input type=password aria-label=Password><button>Sign in</button></form>';
  const app = await using(
    serve(({ url }, response) =>
      response.end(
        url === '/token'
          ? 'f3a9c0b7d52e8641'
          : `<div id=root></div><script>
            const draw = () => (root.innerHTML = sessionStorage.token ? '<button>Sign out</button><p>Balance</p>' : '${form}');
            onsubmit = async (event) => {
              event.preventDefault();
              sessionStorage.token = await (await fetch('/token', { method: 'POST', body: new URLSearchParams({ p: event.target[1].value }) })).text();
              draw();
            };
            draw()</script>`,
      ),
    ),
  );
  const { tool } = await gateway.connect({ url: app.url, login: LOGIN });
  const pages = await Promise.all(['a', 'b', 'c'].map((run) => tool('browser_open', { url: app.url, run })));
  for (const { text } of pages) expect(text).toContain('Balance');
  expect(app.seen.filter(({ url }) => url === '/token')).toHaveLength(1);
});
