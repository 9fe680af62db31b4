import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { isFromBrowser, serve } from '../../support/http.ts';
import { LOGIN, type Portal, signedInPage, startPortal, WALLS } from '../../support/portal.ts';

const gateway = useGateway();

type Wall = (typeof WALLS)['redirect'];
type Engine = 'auto' | 'advanced';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const REPORT = `<h1>Report</h1><p>${'Private figures. '.repeat(40)}</p>`;

const typed =
  (type: string, body: string | Buffer): Wall =>
  (_, response) =>
    response.writeHead(200, { 'content-type': type }).end(body);
const html = (body: string) => typed('text/html', body);

async function withSession(portal: Portal, engine: Engine = 'auto') {
  const connected = await gateway.connect({ url: `${portal.url}/home`, engine });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: connected.site.id, body: portal.stateFile() });
  return connected;
}

describe.each<Engine>(['auto', 'advanced'])('under the %s engine, on a site with no sign-out link', (engine) => {
  test.each<[string, Wall]>([
    [
      'JSON that names the page',
      (request, response) => typed('application/json', `{"no":"${request.url}"}`)(request, response),
    ],
    ['plain words', html('<p>Vain jäsenille.</p>')],
    ['a 402', (_, response) => response.writeHead(402).end('Pay')],
    ['a teaser', WALLS.teaser],
  ])('a wall that is %s is not content', async (_name, wall) => {
    const page = html(wall === WALLS.teaser ? `${REPORT}<a href="/login">Log in</a>` : REPORT);
    const portal = await using(startPortal({ wall, pages: { '/home': page, '/': page, '/reports/latest': page } }));
    const { read } = await withSession(portal, engine);
    expect(await read(`${portal.url}/reports/latest`)).toContain('Private figures');
    portal.sessions.clear();
    expect(await codeOf(read(`${portal.url}/reports/latest`))).toBe('site_expired');
  });
});

test('a short refusal from an API is not content, though the pages redirect', async () => {
  const wall: Wall = (request, response) =>
    (request.url === '/api' ? typed('application/json', '{"ok":false}') : WALLS.redirect)(request, response);
  const portal = await using(startPortal({ wall, pages: { '/home': html(REPORT) } }));
  const { read } = await withSession(portal);
  portal.sessions.clear();
  expect(await codeOf(read(`${portal.url}/api`))).toBe('site_expired');
});

test('a probe page that has been deleted does not vouch for an ended session', async () => {
  let deleted = false;
  const unlessDeleted =
    (page: Wall): Wall =>
    (request, response) =>
      deleted && request.url === '/home' ? response.writeHead(404).end('No such page') : page(request, response);
  const pages = { '/home': unlessDeleted(html(REPORT)) };
  const portal = await using(startPortal({ wall: unlessDeleted(WALLS.redirect), pages }));
  const { read } = await withSession(portal);
  deleted = true;
  portal.sessions.clear();
  expect(await codeOf(read(`${portal.url}/a`))).toBe('site_expired');
});

test('a wall that redirects by script does not send the page to the browser for good', async () => {
  const portal = await using(startPortal({ wall: html('<script>location.replace("/login")</script>') }));
  const { read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  await read(`${portal.url}/a`);
  portal.sessions.clear();
  expect(await read(`${portal.url}/a`)).toContain('Private text of /a');
  portal.seen.length = 0;
  await read(`${portal.url}/a`);
  expect(portal.seen.filter(isFromBrowser)).toEqual([]);
});

test('a site that sends plain GETs to its brochure is read in the browser', async () => {
  const away: Wall = (_, response) => response.writeHead(302, { location: '/welcome' }).end();
  const brochure = html(`<p>${'Buy our product. '.repeat(40)}</p><a href="/login">Log in</a>`);
  const wall: Wall = (request, response) => (request.url === '/welcome' ? brochure : away)(request, response);
  const inBrowserOnly: Wall = (request, response) =>
    (isFromBrowser(request) ? html(signedInPage(REPORT)) : wall)(request, response);
  const pages = { '/': inBrowserOnly, '/home': inBrowserOnly, '/welcome': brochure };
  const portal = await using(startPortal({ wall, pages }));
  const { read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  expect(await read(`${portal.url}/home`)).toContain('Private figures');
});

test('sessions that never outlast their sign-in do not cause one for every call', async () => {
  const once: Wall = (request, response) => {
    portal.sessions.clear();
    html(signedInPage(REPORT))(request, response);
  };
  const portal: Portal = await using(startPortal({ pages: { '/home': once } }));
  const { read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  let code = '';
  for (let call = 0; call < 7 && code !== 'sign_in_paused'; call++) code = await codeOf(read(`${portal.url}/home`));
  expect(code).toBe('sign_in_paused');
  expect(portal.state.signIns).toBe(6);
}, 90_000);

test('fetching the sign-out link does not cost the login', async () => {
  const signOut: Wall = (request, response) => {
    portal.sessions.clear();
    WALLS.redirect(request, response);
  };
  const portal: Portal = await using(startPortal({ pages: { '/logout': signOut } }));
  const { read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN }, { access: 'act' });
  await codeOf(read(`${portal.url}/logout`));
  expect(await read(`${portal.url}/a`)).toContain('Private text of /a');
});

test.each<Engine>(['auto', 'advanced'])(
  'files are read as what they are under %s, from the first call',
  async (engine) => {
    const pages = {
      '/a.csv': typed('text/csv', 'item,count\nbolts,12\n'),
      '/a.json': typed('application/json', '{"item_name":"<b>nuts</b>"}'),
      '/a.png': typed('image/png', Buffer.from(PIXEL, 'base64')),
    };
    const portal = await using(startPortal({ pages }));
    const { read, tool } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN, engine });
    expect(await read(`${portal.url}/a.csv`)).toContain('bolts');
    portal.sessions.clear();
    expect(await read(`${portal.url}/a.json`)).toContain('"<b>nuts</b>"');
    expect((await tool('authenticated_fetch', { url: `${portal.url}/a.png` })).image?.data).toBe(PIXEL);
  },
);

test('a path means the named site, or else the site of the last page', async () => {
  const [first, second] = await Promise.all([using(startPortal()), using(startPortal())]);
  const { site, agent, read, tool } = await withSession(first);
  const other = (await withSession(second)).site;
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: other.id, body: {} });
  expect(await codeOf(read('/a'))).toBe('invalid_url');
  expect(await read('/a?b=1', { site: site.name })).toContain(`${first.url}/a?b=1`);
  // One node of several cannot know the last page.
  if (gateway.parts.nodeId) return expect(await codeOf(read('/b'))).toBe('invalid_url');
  expect(await read('/b')).toContain(`${first.url}/b`);
  expect(await read('/c', { site: other.id })).toContain(`${second.url}/c`);
  expect((await tool('browser_open', { url: '/d' })).text).toContain(`${second.url}/d`);
  expect(await codeOf(read(`//${first.host}/a`))).toBe('invalid_url');
  expect(await codeOf(read('/logout'))).toBe('action_link');
});

test('an application that still looks signed in when its data is refused is signed in again', async () => {
  const app = `<div id="app"></div><script>
    const draw = async () => {
      if (!localStorage.token) {
        await fetch('/data/first');
        return (app.innerHTML = '<form><input name="u"><input type="password" name="p"><button>Sign in</button></form>');
      }
      const reply = await fetch('/data', { headers: { authorization: localStorage.token } });
      app.innerHTML = '<button>Sign out</button><p>' + (reply.ok ? await reply.text() : 'Something went wrong');
    };
    onsubmit = async (event) => {
      event.preventDefault();
      localStorage.token = await (await fetch('/token', { method: 'POST' })).text();
      draw();
    };
    draw()</script>`;
  let token = randomUUID();
  const server = await using(
    serve(({ url, headers }, response) => {
      if (!url.startsWith('/data')) return response.end(url === '/token' ? token : app);
      return headers.authorization === token ? response.end('Private figures') : response.writeHead(401).end();
    }),
  );
  const { read } = await gateway.connect({ url: server.url, login: LOGIN });
  expect(await read(server.url)).toContain('Private figures');
  token = randomUUID();
  expect(await read(server.url)).toContain('Private figures');
});
