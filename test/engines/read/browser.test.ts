import { expect, test, vi } from 'vitest';
import { startShop } from '../../../src/main/demo/shop.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
const click = (ref: string) => ({ steps: [{ action: 'click', ref }] });
const openBrowsers = (on = gateway) => on.parts.browsers.counts.open;

const PAGES = {
  '/form': (_, response) =>
    response.end(
      signedInPage(
        '<form method="post" action="/save"><input name="note" aria-label="Note"><button>Save</button></form><a href="/other">Other</a>',
      ),
    ),
  '/save': ({ body }, response) =>
    response.setHeader('set-cookie', 'saved=1; Path=/').end(signedInPage(`<p>Saved ${body}</p>`)),
  '/mark': (_, response) => response.setHeader('set-cookie', 'marked=1; Path=/').end(signedInPage('Marked')),
  '/ask': (_, response) =>
    response.end(signedInPage(`<button onclick="this.textContent = confirm('Sure?')">Ask</button>`)),
} satisfies NonNullable<Parameters<typeof startPortal>[0]>['pages'];

test('two calls sign in, open an order from a long table and read it, over MCP', async () => {
  const shop = await using(startShop({ rows: 200 }));
  const { agent } = await gateway.connect({ url: shop.url, login: shop.login });
  const mcp = await gateway.mcp(agent.token);
  await mcp.callTool({ name: 'browser_open', arguments: { url: `${shop.url}/orders` } });
  const order = await mcp.callTool({ name: 'browser_act', arguments: click('#1190') });
  expect(JSON.stringify(order.content)).toContain('/orders/1190');
  const picture = await mcp.callTool({ name: 'browser_screenshot', arguments: {} });
  expect(picture.content[1]).toMatchObject({ type: 'image' });
  await mcp.callTool({ name: 'browser_close', arguments: {} });
  expect(await mcp.callTool({ name: 'browser_read', arguments: {} })).toMatchObject({ isError: true });
  expect(shop.counts.signIns).toBe(1);
});

test('cookies flow both ways between the browser and fetch', async () => {
  const portal = await using(startPortal({ pages: PAGES }));
  const { tool, read } = await gateway.connect({ url: portal.url, login: LOGIN }, { access: 'act' });
  const cookiesAt = (path: string) => portal.seen.findLast(({ url }) => url === path)?.headers.cookie;
  await tool('browser_open', { url: `${portal.url}/form` });
  await read(`${portal.url}/mark`);
  await tool('browser_act', click('Save'));
  await read(`${portal.url}/after`);
  expect(cookiesAt('/save')).toContain('marked=1');
  expect(cookiesAt('/after')).toContain('saved=1');
  expect(portal.state.signIns).toBe(1);
});

test('a session that ends in mid-task is renewed, and the action is not repeated', async () => {
  const portal = await using(startPortal({ pages: PAGES }));
  const { tool } = await gateway.connect({ url: portal.url, login: LOGIN }, { access: 'act' });
  await tool('browser_open', { url: `${portal.url}/form` });
  portal.sessions.clear();
  await expect(tool('browser_act', click('Save'))).rejects.toMatchObject({
    code: 'session_renewed',
    message: /not repeated.*Note/s,
  });
  expect(portal.seen.filter(({ url }) => url === '/save')).toHaveLength(1);
  expect((await tool('browser_act', click('Save'))).text).toContain('Saved');
});

test('a dialog waits for the agent', async () => {
  const portal = await using(startPortal({ pages: PAGES }));
  const { tool } = await gateway.connect({ url: portal.url, login: LOGIN }, { access: 'act' });
  await tool('browser_open', { url: `${portal.url}/ask` });
  expect((await tool('browser_act', click('Ask'))).text).toContain('Sure?');
  expect((await tool('browser_act', { steps: [{ action: 'accept' }] })).text).toContain('true');
});

test('a read grant types and follows links but neither submits nor signs out, and path limits hold', async () => {
  const portal = await using(startPortal({ pages: PAGES }));
  const { site, agent, tool } = await gateway.connect({ url: portal.url, login: LOGIN });
  await tool('browser_open', { url: `${portal.url}/form` });
  await tool('browser_act', { steps: [{ action: 'type', ref: 'Note', text: 'x' }] });
  expect(await codeOf(tool('browser_act', click('Save')))).toBe('read_only_grant');
  expect(await codeOf(tool('browser_act', click('Sign out')))).toMatch(/read_only_grant|action_link/);
  expect((await tool('browser_act', click('Other'))).text).toContain('Private text of /other');

  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id: agent.id,
    siteId: site.id,
    body: { access: 'act', paths: ['/form'] },
  });
  expect(await codeOf(tool('browser_read'))).toBe('browser_not_open');
  await gateway.owner.call('POST /api/v1/sites/{id}/reset', { id: site.id });
  await tool('browser_open', { url: `${portal.url}/form` });
  portal.seen.length = 0;
  expect(await codeOf(tool('browser_act', click('Other')))).toBe('path_not_granted');
  expect(await codeOf(tool('browser_act', click('Save')))).toBe('path_not_granted');
  expect(await codeOf(tool('browser_act', { steps: [{ action: 'back' }] }))).not.toBe('not refused');
  expect(portal.seen.map(({ url }) => url)).not.toContain('/other');
});

test('an opened private host stays shut to a site that does not name it', async () => {
  const other = await using(serve((_, response) => response.end('Elsewhere')));
  const page = `<p>Here</p><img src="${other.url}/i"><script>fetch('${other.url}/f'); new WebSocket('ws://${other.host}')</script><a href="/out">Out</a>`;
  const site = await using(
    serve(({ url }, response) =>
      url === '/out' ? response.writeHead(302, { location: other.url }).end() : response.end(page),
    ),
  );
  const { tool } = await gateway.connect({ url: site.url }, { access: 'act' });
  await tool('browser_open', { url: site.url });
  expect(await codeOf(tool('browser_act', click('Out')))).toBe('redirect_outside_boundary');
  expect(await codeOf(tool('browser_open', { url: `${site.url}/out` }))).toBe('redirect_outside_boundary');
  expect(other.seen).toEqual([]);
});

test('revoking a site, a grant or a token closes the open browser with no further call', async () => {
  const own = await using(startTestGateway());
  const portal = await using(startPortal());
  for (const what of ['site', 'grant', 'token']) {
    const { site, agent, tool } = await own.connect({ url: portal.url, login: LOGIN });
    await tool('browser_open', { url: portal.url });
    expect(openBrowsers(own)).toBe(1);
    if (what === 'site') await own.owner.call('POST /api/v1/sites/{id}/revoke', { id: site.id });
    if (what === 'grant')
      await own.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id });
    if (what === 'token')
      await own.owner.call('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: { rotate: true } });
    await vi.waitUntil(() => openBrowsers(own) === 0, 20_000);
  }
});

test('runs have browsers of their own over one session, and idle ones close', async () => {
  const own = await using(startTestGateway({ KEYPORTER_BROWSER_IDLE: '3s', KEYPORTER_RUN_IDLE: '4s' }));
  const portal = await using(startPortal());
  const { tool } = await own.connect({ url: portal.url, login: LOGIN });
  const results = await Promise.all(
    ['a', 'b', 'c'].map(async (run) => {
      await tool('browser_open', { url: `${portal.url}/${run}`, run });
      return (await tool('browser_read', { run })).text.match(/Private text of \/(\w)/)?.[1];
    }),
  );
  expect(results).toEqual(['a', 'b', 'c']);
  expect(portal.state.signIns).toBe(1);
  await vi.waitUntil(async () => (await own.owner.call('GET /api/v1/runs')).every(({ endedAt }) => endedAt), 20_000);
  expect(openBrowsers(own)).toBe(0);
});

test("after single sign-on the provider's cookies are gone, and its origin is shut again", async () => {
  const provider = await using(
    serve(({ method, url }, response) => {
      if (url === '/favicon.ico') return response.end();
      if (method === 'GET')
        return response.end(
          '<form method="post"><input name="u"><input type="password" name="p"><button>Sign in</button></form>',
        );
      response.writeHead(303, { 'set-cookie': 'provider=secret-provider-cookie', location: `${site.url}/back` }).end();
    }),
  );
  const origin = `http://id.test:${provider.port}`;
  const site = await using(
    serve(({ url, headers }, response) => {
      if (url === '/back')
        return response.writeHead(303, { 'set-cookie': 'app=0123456789abcdef', location: '/' }).end();
      return headers.cookie
        ? response.end(signedInPage(`<h1>Inside</h1><a href="${origin}/profile">Profile</a>`))
        : response.writeHead(302, { location: origin }).end();
    }),
  );
  const { site: added, tool } = await gateway.connect({ url: site.url, login: LOGIN }, { access: 'act' });
  await expect(tool('browser_open', { url: site.url })).rejects.toMatchObject({
    code: 'unapproved_origin',
    message: new RegExp(origin),
  });
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: added.id, body: { signInOrigins: [origin] } });
  expect((await tool('browser_open', { url: site.url })).text).toContain('Inside');
  expect(await codeOf(tool('browser_act', click('Profile')))).toBe('outside_boundary');
  expect(
    gateway.parts.sessions.ofSite({ id: added.id, workspaceId: '' }).current?.state.cookies.map(({ name }) => name),
  ).toEqual(['app']);
});
