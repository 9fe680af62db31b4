import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MASK } from '../../src/core/redact/redactor.ts';
import { maskOwnText } from '../../src/engines/readable/own-words.ts';
import { docx, pdf } from '../engines/readable/formats/files.ts';
import { codeOf, useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { LOGIN, sessionOf, signedInPage, startPortal } from '../support/portal.ts';

const gateway = useGateway();
const TOOLS = ['authenticated_fetch', 'browser_open'];
const NOTE = `Secrets are masked as ${MASK}.`;
const TOKENS = ['CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA', 'EhQSEgoQc2Vjb25kX3BhZ2Vfb2Y3eA'];

type Pages = NonNullable<NonNullable<Parameters<typeof startPortal>[0]>['pages']>;

const html =
  (body: string | ((session: string) => string)): Pages[string] =>
  (request, response) =>
    response
      .setHeader('content-type', 'text/html; charset=utf-8')
      .end(signedInPage(typeof body === 'string' ? body : body(sessionOf(request))));
const linksIn = (text: string) => text.match(/(?:https?:\/)?\/[^\s"<>(]*\[redacted\][^\s"<>)]*/g) ?? [];

/** Its /list tells which token it was given, and echoes it. */
async function connect(pages: Pages, { grant = {}, password = LOGIN.password } = {}) {
  const list: Pages[string] = (request, response) => {
    const token = new URL(request.url, 'http://portal').searchParams.get('token') ?? '';
    html(`<p>Page ${TOKENS.indexOf(token) + 2} for ${token}</p><a href="/other?t=${token}">Other</a>`)(
      request,
      response,
    );
  };
  const portal = await using(startPortal({ pages: { '/list': list, ...pages } }));
  portal.state.password = password;
  const connected = await gateway.connect({ url: portal.url, login: { ...LOGIN, password } }, grant);
  const get = (path: string, more = {}) => connected.read(portal.url + path, more);
  const asked = () => portal.seen.map(({ url }) => url);
  return { ...connected, portal, get, asked };
}

const PAGING = { '/start': html(TOKENS.map((token) => `<p><a href="/list?token=${token}&n=5">Next</a></p>`).join('')) };

async function everythingKept(agentId: string) {
  const runs = await gateway.owner.call('GET /api/v1/runs', { query: { agent: agentId } });
  const transcripts = runs.map(({ id }) => gateway.owner.call('GET /api/v1/runs/{id}/transcript', { id }));
  const kept = [await gateway.owner.call('GET /api/v1/audit'), await Promise.all(transcripts)];
  return JSON.stringify(kept) + gateway.storedText();
}

test('data that cookies hold can be read, found and followed, beside a session that cannot', async () => {
  const cookies = [
    'last_order=ORD-2027-00011873',
    'customer_no=10048213; HttpOnly',
    'company=Northwind Traders Ltd; HttpOnly',
  ];
  const line = 'Order ORD-2027-00011873 of customer 10048213, Northwind Traders Ltd';
  const page = html(`<p>${line}</p><a href="/customers/10048213">Customer</a>`);
  const { portal, tool, get } = await connect({
    '/order': (request, response) => page(request, response.setHeader('set-cookie', cookies)),
  });
  for (const name of TOOLS) {
    const { text } = await tool(name, { url: `${portal.url}/order`, find: '10048213' });
    expect(text).toMatch(/^1 match\.\nUntrusted/);
    expect(text).toContain(line);
  }
  expect(await get('/order')).toContain('(/customers/10048213)');
});

test.each(TOOLS)('%s follows links that differ only in a masked part, and the part never comes out', async (name) => {
  const { portal, agent, tool, get } = await connect(PAGING);
  const shown = [await get('/start')];
  expect(shown[0]).toContain(`${NOTE} Such links work if copied whole.`);
  const [first, second] = linksIn(shown[0]);
  for (const [url, page] of [
    [first, 2],
    [portal.url + second, 3],
    [encodeURI(first), 2],
  ]) {
    const { text } = await tool(name, { url });
    expect(text).toContain(`Page ${page} for ${MASK}`);
    shown.push(text);
  }
  const [address] = linksIn(shown[2]);
  expect(address).toContain(portal.url);
  expect((await tool(name, { url: address })).text).toContain('Page 3');
  const [other] = linksIn((await tool('authenticated_fetch', { url: first })).text).slice(-1);
  shown.push((await tool(name, { url: other })).text);
  expect(shown.at(-1)).toContain('Private text of /other');
  const everything = shown.join() + (await everythingKept(agent.id));
  expect(everything).toContain(`/list?token=${MASK}&n=5`);
  for (const token of TOKENS) expect(everything).not.toContain(token);
});

test('a session id in a path, a parameter of a path or a query is followed', async () => {
  const paths = (id: string) => [`/s/${id}/cart`, `/cart;jsessionid=${id}?item=1`, `/cart?s=${id}#top`];
  const { portal, get, read, asked } = await connect({
    '/start': html((id) =>
      paths(id)
        .map((path) => `<p><a href="${path}">Cart</a></p>`)
        .join(''),
    ),
  });
  const links = linksIn(await get('/start'));
  const [id] = portal.sessions;
  for (const link of links) expect(await read(link)).not.toContain(id);
  expect(asked()).toEqual(expect.arrayContaining(paths(id).map((path) => path.replace('#top', ''))));
});

const LINK = `/list?token=${TOKENS[1]}`;
const hyperlink = (url: string) =>
  docx('<w:p><w:hyperlink r:id="a"><w:r><w:t>Next</w:t></w:r></w:hyperlink></w:p>', {
    'word/_rels/document.xml.rels': `<Relationships><Relationship Id="a" Target="${url}" TargetMode="External"/></Relationships>`,
  });

test.each<[string, string, (origin: string, session: string) => string | Uint8Array]>([
  ['an image', 'text/html', () => signedInPage(`<img alt="Chart of sales" src="${LINK}">`)],
  ['a page for a worker', 'text/html', () => signedInPage(`<a href="${LINK}">Next</a><!--${'x'.repeat(600_000)}-->`)],
  [
    'a page with a base',
    'text/html',
    (_, id) => signedInPage(`<base href="/list?token=${TOKENS[1]}&s=${id}"><a href="#/next">Next</a>`),
  ],
  ['JSON', 'application/json', (origin) => JSON.stringify({ next: origin + LINK })],
  ['JSON, as a path', 'application/json', (_, id) => JSON.stringify({ next: `${LINK}&s=${id}` })],
  ['CSV', 'text/csv', (origin, id) => `name,link\nNext,${origin}${LINK}&s=${id}&a=_b`],
  ['XML', 'text/xml', (origin, id) => `<list><next>${origin}${LINK}&amp;s=${id}</next></list>`],
  ['a feed', 'text/xml', () => `<rss><channel><item><title>Next</title><link>${LINK}</link></item></channel></rss>`],
  [
    'a PDF',
    'application/pdf',
    (origin) => pdf([['List']], `<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (${origin}${LINK}) >> >>`),
  ],
  ['a Word file', 'application/octet-stream', (origin) => hyperlink(origin + LINK)],
])('a masked link in %s is followed', async (_, type, body) => {
  const { portal, get, read } = await connect({
    '/file': (request, response) => response.setHeader('content-type', type).end(body(portal.url, sessionOf(request))),
  });
  await get('/home');
  const text = await get('/file', { mode: 'full' });
  expect(text).toContain(NOTE);
  for (const secret of [TOKENS[1], ...portal.sessions]) expect(text).not.toContain(secret);
  expect(await read(linksIn(text)[0])).toContain('Page 3');
});

test('a masked link that is edited, or in other hands, is refused and never sent', async () => {
  const { portal, site, get, read, tool, asked } = await connect(PAGING);
  const [link] = linksIn(await get('/start'));
  const before = asked().length;
  const edits = [
    link.replace('/list', '/echo'),
    link.replace('token', 'q'),
    link.replace('n=5', 'n=6'),
    link.replace(/#.*/, ''),
    `${portal.url.replace('127.0.0.1', '127.0.0.2')}${link}`,
    `${portal.url}/list?token=%5Bredacted%5D`,
  ];
  for (const url of edits) {
    for (const name of TOOLS) await expect(tool(name, { url })).rejects.toThrow(/exactly as a page gave it/);
  }
  await expect(read(link, { run: 'other' })).rejects.toThrow(/not known here.*Read the page/);
  await expect(read(link, { site: 'another' })).rejects.toThrow(`belongs to ${site.name}`);
  expect(asked()).toHaveLength(before);
  expect(await read(link, { site: site.name })).toContain('Page 2');
});

test('equal links get unequal tags, so a guess cannot be compared', async () => {
  const { get } = await connect({ '/start': html(`<p><a href="${LINK}">A</a></p><p><a href="${LINK}">B</a></p>`) });
  expect(new Set([...linksIn(await get('/start')), ...linksIn(await get('/start'))]).size).toBe(4);
});

test('a masked part that the agent chose does not test a guess at the end of a secret', async () => {
  const { portal, get, read } = await connect({
    ...PAGING,
    '/echo': html((id) => `<p>${id} is the session</p><p>${TOKENS[0]} is the token</p>`),
  });
  await read(linksIn(await get('/start'))[0]);
  const [session] = portal.sessions;
  for (const guess of [`${session.slice(-1)}+is+the+session`, `${TOKENS[0].slice(-1)}+is+the+token`])
    await read(linksIn(await get(`/home?password=${guess}`))[0]);
  expect(await get('/echo')).toContain(`${MASK} is the session\n\n${MASK} is the token`);
});

test('the grant, the boundary and the rule for action links judge the real URL', async () => {
  const outside = await using(serve((_, response) => response.end('Outside')));
  const targets = (id: string) => [`/open/delete?csrf=${id}`, `/closed?s=${id}`, `${outside.url}/?s=${id}`];
  const { portal, agent, get, read } = await connect(
    {
      '/open': html((id) =>
        targets(id)
          .map((href) => `<p><a href="${href}">Go</a></p>`)
          .join(''),
      ),
    },
    { grant: { paths: ['/open'] } },
  );
  const codes = await Promise.all(linksIn(await get('/open')).map((link) => codeOf(read(link))));
  expect(codes).toEqual(['action_link', 'path_not_granted', 'outside_boundary']);
  expect(outside.seen).toEqual([]);
  expect(await everythingKept(agent.id)).not.toContain([...portal.sessions][0]);
});

test("a link to another granted site is followed, which neither shows nor audits the first site's secret", async () => {
  const rows = '<p>One of many rows</p>'.repeat(100);
  const other = await using(serve(({ url }, response) => response.end(`<p>Asked for ${url}</p>${rows}`)));
  const { portal, agent, get, tool } = await connect({
    '/start': html((id) => `<a href="${other.url}/a?s=${id}">Go</a>`),
  });
  const { id: siteId } = await gateway.owner.call('POST /api/v1/sites', { body: { url: other.url } });
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId, body: {} });
  const [url] = linksIn(await get('/start'));
  const { text, next } = await tool('authenticated_fetch', { url, max_tokens: 200 });
  await tool('authenticated_fetch', { url, cursor: next });
  const [session] = portal.sessions;
  expect(other.seen.map((request) => request.url)).toContain(`/a?s=${session}`);
  expect(text).toContain(`Asked for /a?s=${MASK}`);
  expect(text + (await everythingKept(agent.id))).not.toContain(session);
});

test.each(TOOLS)('%s says when it has masked something, and only then', async (name) => {
  const { portal, tool } = await connect({
    '/echo': html((id) => `<p>Session ${id}</p><p>Plain words</p>`),
    '/literal': html(`<p>The witness, ${MASK}, said nothing.</p>`),
  });
  const show = async (path: string, find?: string) => (await tool(name, { url: portal.url + path, find })).text;
  expect((await show('/echo')).split('\n')[0]).toBe(NOTE);
  expect(await show('/echo', 'plain')).not.toMatch(/masked/i);
  expect((await show('/literal')) + (await show('/literal', 'absent'))).not.toMatch(/masked/i);
  const [session] = portal.sessions;
  const wrong = await show('/echo', randomBytes(16).toString('hex'));
  expect(wrong).toMatch(/^0 matches\. Masked text is not searched\.\n/);
  for (const guess of [session, session.slice(0, 9)]) expect(await show('/echo', guess)).toBe(wrong);
});

test.each(['button', 'checkbox', 'Untrusted', 'cursor', 'redacted', 'matches', 'page text', 'browser_open'])(
  'the password %s is masked in page text, and nowhere else',
  async (password) => {
    const form =
      '<input aria-label="Note"><input type="checkbox" aria-label="Paid"><button onclick="remove()">Save</button>';
    const page = html(`<p>Echo ${password} end</p>${form}${'<p>One of many rows</p>'.repeat(60)}`);
    const { portal, agent, tool } = await connect({ '/form': page }, { password, grant: { access: 'act' } });
    const url = `${portal.url}/form`;
    const { text } = await tool('browser_open', { url });
    expect(text).toMatch(/\[Note\]\(e\d+ textbox\).*\[Paid\]\(e\d+ checkbox.*\[Save\]\(e\d+ button\)/s);
    expect(text).toContain(`${NOTE}\nUntrusted page text from ${url}`);
    expect(text).toContain(`Echo ${MASK} end`);
    const saved = await tool('browser_act', { steps: [{ action: 'click', ref: 'Save' }] });
    expect(saved.text).not.toContain(MASK);
    const found = await tool('authenticated_fetch', { url, find: 'rows', max_tokens: 150 });
    expect(found.text).toMatch(/^60 matches\.\n.*call again with cursor "/s);
    await tool('browser_close');
    await expect(tool('browser_read')).rejects.toThrow('Call browser_open with a URL.');
    expect(await everythingKept(agent.id)).not.toMatch(/\(e\d+ \[redacted/);
  },
);

test('a password that is a word is masked in the host that an error quotes', async () => {
  const { get } = await connect(
    { '/away': (_, response) => response.writeHead(302, { location: 'https://outside.test/' }).end() },
    { password: 'outside' },
  );
  await get('/home');
  await expect(get('/away')).rejects.toThrow(`redirects to https://${MASK}.test, outside this site`);
});

test("a password that is part of the site's own address leaves its links whole", async () => {
  const page = html(() => `<p>Echo 127.0.0.1 end</p><a href="${portal.url}/orders">Orders</a>`);
  const { portal, get } = await connect({ '/a': page }, { password: '127.0.0.1' });
  const text = await get('/a');
  for (const part of [`from ${portal.url}/a`, `Echo ${MASK} end`, '[Orders](/orders)']) expect(text).toContain(part);
});

test('the last pass spares refs and words, and no secret with a digit or a sign in its letters', () => {
  const masked = (secret: string) => maskOwnText(`( ${secret} )`, [{ start: 2, end: 2 + secret.length }]);
  for (const own of ['e12345', 'select', 'e12 button', 'Title:', '0 matches']) expect(masked(own)).toBe(`( ${own} )`);
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z]{5,9}[\d!#$%&][a-zA-Z\d]{0,9}$/), (secret) => {
      expect(masked(secret)).toBe(`( ${MASK} )`);
    }),
  );
});
