import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useGateway } from '../../support/fixtures.ts';
import { serve, type TestServer } from '../../support/http.ts';
import { LOGIN, type Portal, sessionOf, signedInPage, startPortal } from '../../support/portal.ts';
import { contentOf, digest, fileOf, give, handleIn, messageOf, sending } from './support.ts';

const PNG = Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), randomBytes(300)]);
const FILES = {
  '/totals.csv': ['text/csv', 'a,b\r\n1,2\r\n', 'totals.csv'],
  '/api/orders': ['application/json', '{ "total":  7 }', 'orders.json'],
  '/logo': ['image/png', PNG, 'logo.png'],
  '/blob': ['application/octet-stream', Buffer.concat([Buffer.alloc(9), randomBytes(9000)]), 'é; x.bin'],
  '/saved': ['text/html', '<p>Saved page</p>', 'page.html'],
} as const;
const DISPOSITIONS = {
  '/blob': `attachment; filename="x.bin"; filename*=UTF-8''%C3%A9%3B%20x.bin`,
  '/saved': 'attachment; filename=page.html',
};

const FORM = `<script>
  const send = async (files, to = '/received') => { for (const file of [...files]) {
    const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
    await fetch(to, { method: 'POST', body: [file.name, file.type, [...hash].map((byte) => byte.toString(16).padStart(2, 0)).join('')].join('|') });
  } };
  ondragover = ondrop = (event) => event.preventDefault();
  const choose = () => Object.assign(document.createElement('input'), { type: 'file', onchange() { send(this.files) } }).click();
</script>
<input type=file aria-label=One onchange="send(files)"><input type=file multiple aria-label=Many onchange="send(files)">
<input type=file accept="image/*, .PDF" aria-label=Picture onchange="send(files)">
<label style="cursor: pointer">Labelled <input type=file hidden onchange="send(files); value = ''"></label>
<div role=button>Wrapper <input type=file hidden onchange="send(files)"></div>
<button onclick="choose()">Choose</button>
<div role=button ondrop="event.preventDefault(); send(event.dataTransfer.files)">Zone</div><div role=button>Plain</div>
<input type=file aria-label=Picky onchange="value = ''; out.textContent = 'Too large'">
<input type=file aria-label=Marked onchange="out.innerHTML = '<b class=field-error>Not allowed</b>'">
<input type=file aria-label=Refused onchange="send(files, '/refusing')">
<input type=file aria-label=Asking onchange="confirm('Replace it?') && send(files)">
<form action=/received method=post><input type=submit value=Send></form><p id=out></p>`;

const gateway = useGateway();
let source: Portal;
let target: TestServer;
beforeAll(async () => {
  const files = Object.entries(FILES).map(([path, [type, body]]) => [path, sending(type, body, DISPOSITIONS[path])]);
  const echo = (request) => `user,key\nclerk,${sessionOf(request)}\n`;
  source = await startPortal({
    pages: {
      ...Object.fromEntries(files),
      '/links': (_, response) => response.end(signedInPage('<a href=/leak.csv>Text</a> <a href=/leak.gz>Packed</a>')),
      '/leak.csv': (request, response) => sending('text/csv', echo(request), 'attachment')(request, response),
      '/leak.gz': (request, response) => sending('application/gzip', gzipSync(echo(request)))(request, response),
      '/leak.png': (request, response) =>
        sending('image/png', Buffer.concat([PNG, Buffer.from(echo(request))]))(request, response),
      '/named': (request, response) =>
        sending('text/plain', 'Plain', `attachment; filename=${sessionOf(request)}.txt`)(request, response),
    },
  });
  target = await serve(({ url }, response) => response.writeHead(url === '/refusing' ? 413 : 200).end(FORM));
});
afterAll(() => Promise.all([source.close(), target.close()]));

let count = 0;
async function connect(engine: 'basic' | 'advanced' | 'auto') {
  const { owner } = gateway;
  const connected = await gateway.connect(
    { url: source.url, name: `from-${++count}`, engine, login: LOGIN },
    { access: 'act' },
  );
  const { agent, tool, site } = connected;
  await owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: source.stateFile() });
  const other = await owner.call('POST /api/v1/sites', { body: { url: target.url, name: `to-${count}` } });
  await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id: agent.id,
    siteId: other.id,
    body: { access: 'act' },
  });
  const act = async (...steps) => (await tool('browser_act', { steps })).text;
  target.seen.length = 0;
  return { ...connected, act, upload: (ref: string | undefined, text: string) => act({ action: 'upload', ref, text }) };
}
const received = () => target.seen.filter(({ url }) => url === '/received').map(({ body }) => body);

test.each(['basic', 'advanced'] as const)(
  'the %s engine fetches files of any type, and they arrive on another site as they were',
  async (engine) => {
    const { read, tool, upload } = await connect(engine);
    expect(await read(`${source.url}/home`)).not.toMatch(/file\d/);
    const handles: string[] = [];
    for (const path of Object.keys(FILES)) handles.push(handleIn(await read(source.url + path)));
    await tool('browser_open', { url: target.url });
    await upload('Many', handles.join(', '));
    await expect
      .poll(received)
      .toEqual(Object.values(FILES).map(([type, body, name]) => [name, type, digest(body)].join('|')));
  },
);

test('a file goes into fields, choosers and drop zones, and an upload that does not take fails', async () => {
  const { tool, act, upload, agent } = await connect('basic');
  const bytes = randomBytes(4_000_000);
  await give(gateway.owner, 'My scan, 2.pdf', bytes, { agent: agent.id });
  await tool('put_file', { name: 'notes.txt', text: 'Written here' });
  await tool('browser_open', { url: target.url });
  for (const ref of ['One', 'Labelled', 'Wrapper', 'Choose', 'Zone'])
    expect(await upload(ref, 'file1')).toContain('Gave the page file1 "notes.txt"');
  await act({ action: 'click', ref: 'Choose' }, { action: 'upload', text: 'file1' });
  await act({ action: 'upload', ref: 'Asking', text: 'file1' }, { action: 'accept' });
  await expect.poll(received).toHaveLength(7);
  await upload('Picture', 'My scan, 2.pdf');
  const taken = [
    ...Array(7).fill(`notes.txt|text/plain|${digest('Written here')}`),
    `My scan, 2.pdf|application/pdf|${digest(bytes)}`,
  ];
  await expect.poll(received).toEqual(taken);
  for (const [ref, text, said] of [
    ['Picture', 'file1', 'takes only "image/*, .PDF"'],
    ['One', 'file1\nMy scan, 2.pdf', 'one file at a time'],
    ['Plain', 'file1', 'turned it down'],
    ['Picky', 'file1', 'turned it down'],
    ['Marked', 'file1', 'The page says "Not allowed"'],
    ['Refused', 'file1', 'HTTP 413'],
    ['Send', 'file1', 'would send its form'],
    ['One', `${gateway.home}/gateway.json`, 'no such file'],
  ])
    expect(await messageOf(upload(ref, text)), ref).toContain(said);
  expect(received()).toEqual(taken);
});

test('no file carries a secret of its site to another site or to a member', async () => {
  const { read, tool, act, upload, agent, site } = await connect('auto');
  const masked = 'user,key\nclerk,[redacted]\n';
  expect(await read(`${source.url}/leak.csv`)).toContain('file1 is not the original');
  expect(await messageOf(read(`${source.url}/leak.gz`))).toMatch(/no handle. The file holds one of the site's secrets/);
  expect(await messageOf(read(`${source.url}/leak.png`))).toMatch(/^file_holds_secret/);
  expect(await read(`${source.url}/named`)).toContain('file2 "[redacted].txt"');
  await tool('browser_open', { url: `${source.url}/links` });
  expect(await act({ action: 'click', ref: 'Text' })).toContain('file3 is not the original');
  expect(await act({ action: 'click', ref: 'Packed' })).toMatch(/not kept. The file holds one of the site's secrets/);
  await tool('browser_open', { url: target.url });
  expect(await upload('Many', 'file1 file3')).toContain('file3 is not the original');
  await expect.poll(received).toEqual(Array(2).fill(`leak.csv|text/csv|${digest(masked)}`));
  const file = await fileOf(gateway.owner, agent.id, 'file3');
  expect([file.masked, `${await contentOf(gateway.owner, file.id)}`]).toEqual([true, masked]);
  const save = (path: string) =>
    gateway.owner.call('POST /api/v1/files', { body: { url: source.url + path, site: site.id } });
  expect(await messageOf(save('/leak.gz'))).toMatch(/^file_holds_secret/);
  expect((await save('/leak.csv')).isMasked).toBe(true);
});
