import { describe, expect, test } from 'vitest';
import { codeOf, useGateway } from '../../support/fixtures.ts';
import { LOGIN } from '../../support/portal.ts';
import { type Before, FORM, PROSE, startShop } from './shop.ts';

const gateway = useGateway();

async function connect(before?: Before, { at = '/home', login = LOGIN as typeof LOGIN | null, grant = {} } = {}) {
  const shop = await startShop(before);
  const connected = await gateway.connect({ url: shop.url + at, login: login ?? undefined }, grant);
  const see = (tool: string) => async (path: string) => (await connected.tool(tool, { url: shop.url + path })).text;
  const check = () => gateway.owner.call('POST /api/v1/sites/{id}/check', { id: connected.site.id });
  return { ...connected, shop, see, read: see('authenticated_fetch'), check };
}

const HEADER = '<nav><a href="/login">Account</a></nav>';
const story = (isMember: boolean, notice = '') =>
  `<article><h1>Dredging</h1>${isMember ? `${PROSE.repeat(8)}<p>MARKER</p>` : PROSE.repeat(2) + notice}</article>`;
const paper =
  (front = ''): Before =>
  ({ path, isMember }) => {
    if (path === '/' || path === '/home') return `${HEADER}<h1>News</h1>${PROSE}${front}`;
    return path.startsWith('/story') ? HEADER + story(isMember) : undefined;
  };
const list: Before = ({ path, isMember }) =>
  path === '/list' ? `<h1>Open tickets</h1>${PROSE}<ul>${isMember ? '<li>MARKER' : ''}</ul>` : undefined;

describe.each(['authenticated_fetch', 'browser_open'])('%s, after the session has ended', (tool) => {
  test('gives no empty list that strangers get', async () => {
    const { shop, see } = await connect(list);
    await see(tool)('/home');
    for (let round = 0; round < 3; round++) expect(await see(tool)('/list')).toContain('MARKER');
    shop.sessions.clear();
    expect(await see(tool)('/list')).toContain('MARKER');
    expect(shop.attempts).toBe(2);
  });

  test('gives no teaser, on a site whose header is the same for everyone', async () => {
    const { shop, see } = await connect(paper(), { at: '/' });
    expect(await see(tool)('/story/1')).toContain('MARKER');
    shop.sessions.clear();
    expect(await see(tool)('/story/2')).toContain('MARKER');
    expect(shop.attempts).toBe(2);
  });
});

test('a teaser that a step leads to renews the session', async () => {
  const { shop, see, tool } = await connect(paper('<a href="/story/2">Second story</a>'), { at: '/' });
  await see('authenticated_fetch')('/story/1');
  const ref = /\be\d+\b/.exec((await see('browser_open')('/')).split('Second story')[1])?.[0];
  shop.sessions.clear();
  expect(await codeOf(tool('browser_act', { steps: [{ action: 'click', ref }] }))).toBe('session_renewed');
});

test('a list that a script draws empty for strangers is no content either', async () => {
  const app: Before = ({ path, isMember, response }) => {
    if (path === '/rows') return response.end(isMember ? 'Ticket 17: MARKER, from the harbour board' : '');
    const script = "fetch('/rows').then((reply) => reply.text()).then((rows) => (list.innerText = rows || 'None'))";
    return path === '/home' || path === '/' ? `<h1>Tickets</h1><p id="list"></p><script>${script}</script>` : undefined;
  };
  const { shop, site, read } = await connect(app, { login: null, grant: { access: 'read' } });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: shop.cookies() });
  expect(await read('/home')).toContain('MARKER');
  shop.sessions.clear();
  expect(await codeOf(read('/home'))).toBe('site_expired');
});

test('a page that strangers do not get costs one request from its third read on', async () => {
  const { shop, read } = await connect(({ path, isMember }) => (path === '/report' && isMember ? PROSE : undefined));
  for (const path of ['/home', '/report', '/report']) await read(path);
  shop.seen.length = 0;
  await read('/report');
  expect(shop.seen.map(({ url }) => url)).toEqual(['/report']);
});

test('a check finds the difference in an article of the front page', async () => {
  const { check } = await connect(paper('<a href="/story/1">The channel is to be dredged</a>'), { at: '/' });
  expect(await check()).toMatchObject({ signedIn: true, site: { status: 'active' } });
});

test('a sign-in that no page confirms is not called one, until a page does', async () => {
  const { shop, read, check, status } = await connect(paper(), { at: '/' });
  expect(await check()).toMatchObject({ signedIn: false, detail: expect.stringMatching(/same for strangers/) });
  expect(await codeOf(read('/'))).toBe('sign_in_unverified');
  expect(await read('/story/1')).toContain('MARKER');
  expect((await status()).status).toBe('active');
  expect(shop.attempts).toBe(1);
});

describe('a wrong password that gets no word against it', () => {
  const front =
    (ownLine: string, strangersLine: string): Before =>
    ({ path, posted, response }) => {
      if (posted) return response.writeHead(302, { location: '/', 'set-cookie': 'tried=1' }).end();
      const line = response.req.headers.cookie ? ownLine : strangersLine;
      return path === '/' ? `${HEADER}<p>${line}</p>${PROSE}` : undefined;
    };
  const metered: Before = (visit) => {
    visit.response.setHeader('set-cookie', 'seen=1');
    return front('Two free articles are left.', '')(visit);
  };
  let isBanned = false;
  const ban: Before = ({ posted, response }) => {
    isBanned ||= posted;
    if (posted) return response.writeHead(302, { location: '/home' }).end();
    return isBanned ? 'Odota viisi minuuttia.' : undefined;
  };

  test.each<[string, string, Before]>([
    ['a banner that is gone', '/', front('', 'We use cookies on this site.')],
    ['a count of visits', '/', metered],
    ['a notice in place of the form', '/home', ban],
  ])('is not taken for right by %s', async (_, at, before) => {
    const { check } = await connect(before, { at, login: { ...LOGIN, password: 'not the password' } });
    expect(await check()).toMatchObject({ signedIn: false, site: { status: 'expired' } });
  });
});

test('a teaser that the account itself gets is said to be one', async () => {
  const notice = '<div class="paywall promo">Subscribe to continue reading.</div>';
  const { read } = await connect(({ path }) => (path === '/story' ? story(false, notice) : undefined));
  await read('/home');
  expect(await read('/story')).toMatch(/may be only its opening\. The session is fine/);
});

describe('a page that shows everyone a way out, and draws its form late', () => {
  const app: Before = ({ path, isMember, response }) => {
    if (path === '/who') return response.end(isMember ? 'MARKER' : '');
    if (path === '/login' && response.req.method === 'GET') return response.writeHead(404).end();
    if (path !== '/home' && path !== '/') return undefined;
    return `<button>Add</button> <button>Logout</button><p id="list">Not connected</p><div id="box"></div><script>
      const check = () => fetch('/who').then((reply) => reply.text()).then((text) => {
        list.innerText = text || 'Not connected';
        box.innerHTML = '';
        if (!text) setTimeout(() => (box.innerHTML = '${FORM}'), location.search ? 0 : 900);
      });
      onsubmit = (event) => {
        event.preventDefault();
        fetch('/login', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) }).then(check);
      };
      check()</script>`;
  };

  test('is signed in to, and again when the session has ended', async () => {
    const { shop, read } = await connect(app);
    expect(await read('/home')).toContain('MARKER');
    shop.sessions.clear();
    expect(await read('/home')).toContain('MARKER');
  });

  test('is not called signed in with a wrong password', async () => {
    const { shop, check } = await connect(app, { login: { ...LOGIN, password: 'not the password' } });
    expect(await check()).toMatchObject({ signedIn: false, site: { status: 'expired' } });
    expect(shop.attempts).toBe(1);
  });

  test.each(['authenticated_fetch', 'browser_open'])('is no content for %s without a login', async (tool) => {
    const { see } = await connect(app, { login: null, grant: { access: 'read' } });
    expect(await codeOf(see(tool)('/home?at-once'))).toBe('login_required');
  });
});

describe.each(['authenticated_fetch', 'browser_open'])('%s, without a login', (tool) => {
  test('says that a page lacks the data that the site refused', async () => {
    const app: Before = ({ path, response }) => {
      if (path === '/rows') return response.writeHead(401).end();
      const script = "fetch('/rows').then((reply) => (list.innerText = reply.ok ? 'MARKER' : 'No tickets'))";
      return `<h1>Tickets</h1><p id="list"></p><script>${script}</script>`;
    };
    const { see } = await connect(app, { login: null });
    expect(await see(tool)('/home')).toMatch(/signed out, and the site refused data/);
  });
});

test.each(['authenticated_fetch', 'browser_open'])(
  'a redirect to the sign-in breaks no path limit for %s',
  async (tool) => {
    const { see } = await connect(undefined, { login: null, grant: { paths: ['/orders'] } });
    expect(await codeOf(see(tool)('/orders/1'))).toBe('login_required');
  },
);
