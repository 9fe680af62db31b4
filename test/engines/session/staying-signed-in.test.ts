import { createHmac } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { LOGIN, type Portal, sessionOf, signedInPage, startPortal, WALLS } from '../../support/portal.ts';

const gateway = useGateway();

const withLogin = (portal: Portal, login = LOGIN, on = gateway) => on.connect({ url: `${portal.url}/home`, login });

async function withSession(portal: Portal, on = gateway) {
  const connected = await on.connect({ url: `${portal.url}/home` });
  await on.owner.call('PUT /api/v1/sites/{id}/session', { id: connected.site.id, body: portal.stateFile() });
  return connected;
}

const times = <T>(count: number, call: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(index)));

test('Chromium signs in once, and every later read is one plain GET', async () => {
  const portal = await using(startPortal());
  const { read, status } = await withLogin(portal);
  expect(await read(`${portal.url}/a`)).toContain('Private text of /a');
  portal.seen.length = 0;
  for (const path of ['/b', '/c', '/b']) expect(await read(portal.url + path)).toContain(`Private text of ${path}`);
  expect(portal.seen.map(({ url }) => url)).toEqual(['/b', '/c', '/b']);
  expect(portal.state.signIns).toBe(1);
  expect(await status()).toMatchObject({ status: 'active', hasLogin: true, hasSession: true });
});

describe.each(Object.entries(WALLS))('a wall that comes as %s', (_name, wall) => {
  test('is met with a new sign-in when a login is stored', async () => {
    const portal = await using(startPortal({ wall }));
    const { read } = await withLogin(portal);
    await read(`${portal.url}/a`);
    portal.sessions.clear();
    expect(await read(`${portal.url}/b`)).toContain('Private text of /b');
    expect(portal.state.signIns).toBe(2);
  });

  test('expires a site that has only a session, which a new import reconnects', async () => {
    const portal = await using(startPortal({ wall }));
    const { site, read, status } = await withSession(portal);
    await read(`${portal.url}/a`);
    portal.sessions.clear();
    await expect(read(`${portal.url}/b`)).rejects.toMatchObject({ code: 'site_expired', message: /reconnect/ });
    expect(await status()).toMatchObject({ status: 'expired', hasSession: true });
    await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
    expect(await read(`${portal.url}/b`)).toContain('Private text of /b');
  });
});

test('a wall with no form, link or status is still not content', async () => {
  const portal = await using(startPortal({ wall: (_, response) => response.end('<p>Vain jäsenille.</p>') }));
  const { read } = await withSession(portal);
  portal.sessions.clear();
  expect(await codeOf(read(`${portal.url}/a`))).toBe('site_expired');
});

test('a forbidden, missing, challenged or failing page does not end the session', async () => {
  const challenge = '<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>';
  const portal = await using(
    startPortal({
      pages: {
        '/forbidden': (_, response) => response.writeHead(403).end('No'),
        '/missing': (_, response) => response.writeHead(404).end('Gone'),
        '/challenge': (_, response) => response.writeHead(403, { 'cf-mitigated': 'challenge' }).end(challenge),
        '/broken': (_, response) => response.writeHead(500).end('Oops'),
        '/clears': (_, response) => response.writeHead(403, { 'set-cookie': 'sid=; Max-Age=0; Path=/' }).end('No'),
      },
    }),
  );
  const { read, status } = await withSession(portal);
  const codes = [];
  for (const path of ['/forbidden', '/missing', '/challenge', '/broken', '/clears', '/login']) {
    codes.push(await codeOf(read(portal.url + path)));
  }
  expect(codes).toEqual([
    'page_forbidden',
    'page_not_found',
    'challenged',
    'site_error',
    'page_forbidden',
    'page_forbidden',
  ]);
  expect(await read(`${portal.url}/a`)).toContain('Private text');
  expect((await status()).status).toBe('active');
});

test('ten callers at once cause one sign-in, at first and after the session ends', async () => {
  const portal = await using(startPortal());
  const { read } = await withLogin(portal);
  for (const signIns of [1, 2]) {
    const texts = await times(10, (index) => read(`${portal.url}/p${index}`, { run: `r${index}` }));
    for (const [index, text] of texts.entries()) expect(text).toContain(`Private text of /p${index}`);
    expect(portal.state.signIns).toBe(signIns);
    portal.sessions.clear();
  }
});

test('a wrong password reaches the site once, until a person changes or confirms it', async () => {
  const portal = await using(startPortal());
  const { site, agent, read, status } = await withLogin(portal, { ...LOGIN, password: 'not-the-password' });
  expect(new Set(await times(10, () => codeOf(read(`${portal.url}/a`))))).toEqual(new Set(['wrong_password']));
  await gateway.owner.call('POST /api/v1/sites/{id}/reset', { id: site.id });
  await gateway.owner.call('POST /api/v1/agents/{id}/reset', { id: agent.id });
  expect((await gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id })).signedIn).toBe(false);
  expect(await codeOf(agent.client.tool('sign_in', { site: site.name }))).toBe('wrong_password');
  expect(portal.state.rejections).toBe(1);
  expect(await status()).toMatchObject({ status: 'expired', problem: { code: 'wrong_password' }, hasScreenshot: true });

  await gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id, query: { confirmPassword: 'true' } });
  expect(portal.state.rejections).toBe(2);
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body: { password: LOGIN.password } });
  expect(await read(`${portal.url}/a`)).toContain('Private text');
});

test('an attempt is on record before the password is sent, so a crash cannot repeat it', async () => {
  let recorded: number | undefined;
  const site = await using(
    serve(async ({ method }, response) => {
      if (method === 'GET')
        return response.end(
          '<form method="post"><input name="u"><input type="password" name="p"><button>Go</button></form>',
        );
      const row = await gateway.parts.db
        .selectFrom('logins')
        .selectAll()
        .where('id', '=', connected.site.id)
        .executeTakeFirst();
      recorded = row?.openAttempts;
      response.writeHead(502).end('Bad gateway');
    }),
  );
  const connected = await gateway.connect({ url: site.url, login: LOGIN });
  expect(await codeOf(connected.read(site.url))).toBe('site_error');
  await gateway.owner.call('POST /api/v1/sites/{id}/reset', { id: connected.site.id });
  expect(await codeOf(connected.read(site.url))).toBe('sign_in_paused');
  expect(recorded).toBe(1);
  expect(site.seen.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test('cookies that are good for one request survive many callers at once', async () => {
  const portal: Portal = await using(
    startPortal({
      pages: {
        '/turn': (request, response) => {
          portal.sessions.delete(sessionOf(request));
          response.setHeader('set-cookie', `sid=${portal.newSession()}; Path=/; HttpOnly`).end(signedInPage('Turned'));
        },
      },
    }),
  );
  const { read, status } = await withSession(portal);
  for (let round = 0; round < 3; round++) {
    for (const text of await times(20, () => read(`${portal.url}/turn`))) expect(text).toContain('Turned');
  }
  expect((await status()).status).toBe('active');
});

test('a deleted cookie stays deleted, even when a slower read finishes later', async () => {
  let release = () => {};
  const portal = await using(
    startPortal({
      pages: {
        '/set': (_, response) => response.setHeader('set-cookie', 'flash=1; Path=/').end(signedInPage('Set')),
        '/unset': (_, response) =>
          response.setHeader('set-cookie', 'flash=; Max-Age=0; Path=/').end(signedInPage('Unset')),
        '/slow': (_, response) => {
          release = () => response.setHeader('set-cookie', 'slow=1; Path=/').end(signedInPage('Slow'));
        },
      },
    }),
  );
  const { read } = await withSession(portal);
  await read(`${portal.url}/set`);
  const slow = read(`${portal.url}/slow`);
  await vi.waitUntil(() => portal.seen.some(({ url }) => url === '/slow'));
  await read(`${portal.url}/unset`);
  release();
  await slow;
  await read(`${portal.url}/a`);
  expect(portal.seen.at(-1)?.headers.cookie).toMatch(/^sid=\w+; slow=1$/);
});

test('a slow read cannot undo a reconnect', async () => {
  let release = () => {};
  const slowPage = (_: unknown, response: import('node:http').ServerResponse) => {
    release = () => response.setHeader('set-cookie', `sid=${'0'.repeat(32)}; Path=/`).end(signedInPage('Slow'));
  };
  const portal = await using(startPortal({ pages: { '/slow': slowPage } }));
  const { site, read } = await withSession(portal);
  const slow = read(`${portal.url}/slow`);
  await vi.waitUntil(() => portal.seen.some(({ url }) => url === '/slow'));
  const fresh = portal.newSession();
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile(fresh) });
  release();
  await slow;
  await read(`${portal.url}/a`);
  expect(portal.seen.at(-1)?.headers.cookie).toBe(`sid=${fresh}`);
});

test('an import keeps what is inside the boundary, and a bad file never replaces a good session', async () => {
  const portal = await using(startPortal());
  const { site, read } = await gateway.connect({ url: portal.url });
  const put = (body: Uint8Array) => gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body });
  expect(await codeOf(put(portal.stateFile('dead'.repeat(8))))).toBe('session_rejected');
  expect(await put(portal.stateFile())).toMatchObject({
    kept: { cookies: 1 },
    dropped: { cookies: 1 },
    verified: true,
    site: { status: 'active', hasLogin: false, hasSession: true },
  });
  expect(await codeOf(put(portal.stateFile('dead'.repeat(8))))).toBe('session_rejected');
  expect(await codeOf(put(Buffer.from('{"cookies": [')))).toBe('invalid_import');
  expect(await read(`${portal.url}/a`)).toContain('Private text');
});

test('Retry-After is honoured, and the rate limit refuses with the time to come back', async () => {
  let refusals = 1;
  const portal = await using(
    startPortal({
      pages: {
        '/brief': (_, response) =>
          refusals-- > 0
            ? response.writeHead(429, { 'retry-after': '1' }).end()
            : response.end(signedInPage('At last')),
        '/long': (_, response) => response.writeHead(429, { 'retry-after': '120' }).end(),
      },
    }),
  );
  const { read, status } = await withSession(portal);
  expect(await times(100, (index) => read(`${portal.url}/p${index}`))).toHaveLength(100);
  expect(await read(`${portal.url}/brief`)).toContain('At last');
  expect(await codeOf(read(`${portal.url}/long`))).toBe('rate_limited');
  portal.seen.length = 0;
  await expect(read(`${portal.url}/a`)).rejects.toMatchObject({ code: 'rate_limited', message: /in 1[12]\d s/ });
  expect(portal.seen).toEqual([]);
  expect((await status()).status).toBe('active');

  const open = await using(serve((_, response) => response.end('<p>Open</p>')));
  const limited = await gateway.connect({ url: open.url, requestsPerMinute: 3 });
  expect((await times(5, () => codeOf(limited.read(open.url)))).filter((code) => code === 'rate_limited')).toHaveLength(
    2,
  );
});

test('background checks sign in before an agent asks, and call the webhook when a person is needed', async () => {
  const hook = await using(serve((_, response) => response.end()));
  const env = {
    KEYPORTER_CHECK_INTERVAL: '200ms',
    KEYPORTER_WEBHOOK_URL: hook.url,
    KEYPORTER_WEBHOOK_SECRET: 'shared',
  };
  const watchful = await using(startTestGateway(env));
  const [renewable, captured] = [await using(startPortal()), await using(startPortal())];
  await (await withLogin(renewable, LOGIN, watchful)).read(renewable.url);
  const { site } = await withSession(captured, watchful);
  renewable.sessions.clear();
  captured.sessions.clear();
  await vi.waitUntil(() => renewable.state.signIns === 2 && hook.seen.length > 0, 30_000);

  const [{ headers, body }] = hook.seen;
  expect(JSON.parse(body)).toMatchObject({
    type: 'site.needs_person',
    data: { site: { id: site.id }, code: 'site_expired' },
  });
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', 'shared').update(signed).digest('base64')}`);
  expect(hook.seen).toHaveLength(1);
});

describe('a site that keeps its token in storage and draws by script', () => {
  async function startApp() {
    const tokens = new Set<string>();
    const script = `
      const root = document.getElementById('root');
      async function draw() {
        const reply = await fetch('/api/data', { headers: { authorization: localStorage.token ?? '' } });
        if (reply.ok) return root.innerHTML = await reply.text();
        root.innerHTML = '<form><input name="user"><input type="password" name="pass"><button>Log in</button></form>';
        root.firstChild.onsubmit = async (event) => {
          event.preventDefault();
          const answer = await fetch('/api/login', { method: 'POST', body: event.target.pass.value });
          if (answer.ok) localStorage.token = await answer.text();
          draw();
        };
      }
      draw();`;
    const app = await using(
      serve(({ url, headers, body }, response) => {
        if (url === '/api/login' && body === LOGIN.password)
          return response.end([...tokens.add(crypto.randomUUID())].at(-1));
        if (url === '/api/data' && tokens.has(`${headers.authorization}`)) {
          return response.end(`<h1>Dashboard</h1><p>Drawn data, for ${headers.authorization}</p>`);
        }
        return url.startsWith('/api/')
          ? response.writeHead(401).end()
          : response.end(`<div id="root"></div><script>${script}</script>`);
      }),
    );
    return { ...app, tokens };
  }

  test('is read through the browser under auto, again after its token ends, with the token masked', async () => {
    const app = await startApp();
    const { read, status } = await gateway.connect({ url: app.url, login: LOGIN });
    for (const [endsFirst, signIns] of [
      [false, 1],
      [false, 1],
      [true, 2],
    ] as const) {
      if (endsFirst) app.tokens.clear();
      expect(await read(app.url)).toMatch(/Drawn data, for \\?\[redacted/);
      expect(app.seen.filter(({ url }) => url === '/api/login')).toHaveLength(signIns);
    }
    expect((await status()).engine).toBe('auto');
  });

  test('is refused under basic, which is never changed for the person', async () => {
    const app = await startApp();
    const { read, status } = await gateway.connect({ url: app.url, login: LOGIN, engine: 'basic' });
    expect(await codeOf(read(app.url))).toBe('needs_browser');
    expect((await status()).engine).toBe('basic');
  });
});

test('HTTP Basic goes with plain GETs once it has worked, and stops when it is refused', async () => {
  let expected = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64')}`;
  const site = await using(
    serve(({ headers }, response) =>
      headers.authorization === expected
        ? response.end('<h1>Behind Basic</h1>')
        : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end('Who?'),
    ),
  );
  const { read } = await gateway.connect({ url: site.url, login: LOGIN });
  expect(await read(site.url)).toContain('Behind Basic');
  site.seen.length = 0;
  expect(await read(site.url)).toContain('Behind Basic');
  expect(site.seen).toHaveLength(1);
  expected = 'changed';
  site.seen.length = 0;
  for (let call = 0; call < 2; call++) expect(await codeOf(read(site.url))).toBe('sign_in_unverified');
  expect(site.seen.filter(({ headers }) => headers.authorization)).toHaveLength(1);
});
