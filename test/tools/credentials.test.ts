import { expect, test } from 'vitest';
import { MASK } from '../../src/core/redact/redactor.ts';
import { BASE32, DATA, draw, SHOWN } from '../engines/readable/credentials/samples.ts';
import { everythingKept, latestRun, pictureOf } from '../features/transcripts/support.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';

const gateway = useGateway();
const TOOLS = ['authenticated_fetch', 'browser_open'];

async function connect(pages: Record<string, string>, grant = {}) {
  const site = await using(
    serve(({ url }, response) => {
      const type = url.endsWith('.json') ? 'application/json' : 'text/html; charset=utf-8';
      response.setHeader('content-type', type).end(pages[url] ?? '');
    }),
  );
  const connected = await gateway.connect({ url: site.url }, { access: 'act', ...grant });
  const show = async (tool: string, path: string, more = {}) => {
    const mode = tool === 'authenticated_fetch' ? { mode: 'full' } : {};
    return (await connected.tool(tool, { url: site.url + path, ...mode, ...more })).text.replaceAll('\\', '');
  };
  return { ...connected, url: site.url, show };
}

const pageOf = (parts: Record<string, { html: string }>) =>
  Object.values(parts)
    .map(({ html }) => `<section><h2>Next</h2>${html}</section>`)
    .join('');
const valuesOf = (parts: Record<string, { values: string[] }>) => Object.values(parts).flatMap(({ values }) => values);

test.each(TOOLS)('%s masks every kind of credential, and no data', async (tool) => {
  const token = draw(32);
  const { show } = await connect({
    '/': pageOf(SHOWN),
    '/data': pageOf(DATA),
    '/a.json': JSON.stringify({ access_token: token, token_type: 'bearer' }),
  });
  const text = await show(tool, '/');
  expect(valuesOf(SHOWN).filter((value) => text.includes(value.slice(-8)))).toEqual([]);
  const data = await show(tool, '/data');
  expect(valuesOf(DATA).filter((value) => !data.includes(value))).toEqual([]);
  expect(await show(tool, '/a.json')).toContain(`"access_token":"${MASK}"`);
  expect(await show(tool, '/a.json', { find: token.slice(0, 9) })).toMatch(/^0 matches/);
});

/** A letter's edge may reach a pixel past its cover, so the first and last stay the same. */
const key = (length: number, alphabet?: string) => `H${draw(length, alphabet)}H`;

const settings = () => {
  const secret = key(30, BASE32);
  return `<body style="font:14px monospace"><p>API key: ${key(30)}</p><label>Token <input disabled value="${key(24)}"></label>
    <table><tr><th>Name<th>Secret key<tr><td>ci<td>${key(24)}</table><p>Scan it with your authenticator app, or enter ${secret}</p>
    <svg width="120" height="120"><rect width="${secret.charCodeAt(1)}" height="${secret.charCodeAt(2)}"/></svg>`;
};

test('a picture is the same whatever the credentials, and so is the stored one of a grant that shows them', async () => {
  const pictures = [];
  for (const showCredentials of [false, true]) {
    const { agent, tool, url } = await connect({ '/a': settings(), '/b': settings() }, { showCredentials });
    const taken = [];
    for (const path of ['/a', '/b']) {
      await tool('browser_open', { url: url + path });
      taken.push((await tool('browser_screenshot')).image?.data);
    }
    const run = await latestRun(gateway.owner, agent);
    await gateway.parts.transcripts.flush(run.id);
    const stored = [await pictureOf(gateway.owner, run, 2), await pictureOf(gateway.owner, run, 4)];
    pictures.push([taken[0] === taken[1], stored[0].bytes.equals(stored[1].bytes)]);
  }
  expect(pictures).toEqual([
    [true, true],
    [false, true],
  ]);
});

test('showCredentials holds for its own grant, and not for the session or for what is stored', async () => {
  const [key, secret, session] = [draw(32), draw(32), draw(32)];
  const site = await using(
    serve((_request, response) =>
      response
        .setHeader('content-type', 'text/html')
        .setHeader('set-cookie', `sid=${session}; HttpOnly`)
        .end(`<table><tr><th>Name<th>API key<tr><td>ci<td>${key}<tr><td>this<td>${session}</table>
          <label>Client secret <input readonly value="${secret}"></label>`),
    ),
  );
  const shows = await gateway.connect({ url: site.url }, { showCredentials: true });
  const other = await gateway.addAgent();
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id: other.id,
    siteId: shows.site.id,
    body: {},
  });
  for (const name of TOOLS) {
    const masked = await other.client.tool(name, { url: site.url });
    const { text } = await shows.tool(name, { url: site.url });
    expect([key, secret, session].map((value) => [masked.text.includes(value), text.includes(value)])).toEqual([
      [false, true],
      [false, true],
      [false, false],
    ]);
  }
  expect(await everythingKept(gateway)).not.toMatch(new RegExp(`${key}|${secret}`));
});

test('an agent reads back and edits a key that it typed, and edits around one that it may not see', async () => {
  const [own, held] = [`sk_live_${draw(24)}`, draw(32)];
  const { tool, url } = await connect({
    '/': `<label>API key <input></label><textarea aria-label="Settings">port=80\napi_key=${held}</textarea>`,
  });
  const act = async (...steps: object[]) => (await tool('browser_act', { steps })).text;
  await tool('browser_open', { url });
  expect(await act({ action: 'type', ref: 'API key', text: own })).toContain(own);
  expect(await act({ action: 'append', ref: 'API key', text: 'Z9' })).toContain(`${own}Z9`);
  expect(await act({ action: 'replace', ref: 'Settings', old: 'api_key', text: 'note' })).toContain(`note=${MASK}`);
  await expect(act({ action: 'replace', ref: 'Settings', old: held.slice(0, 4), text: '' })).rejects.toThrow(
    'no such passage',
  );
  expect(await act({ action: 'type', ref: 'API key', text: held })).not.toContain(held);
  expect(await everythingKept(gateway)).not.toContain(own.slice(8));
});
