import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../../src/contract/steps.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
const PATIENTLY = { timeout: 10_000 };
const click = (ref: string): Step => ({ action: 'click', ref });
const type = (ref: string, text: string): Step => ({ action: 'type', ref, text });
const post = (path: string, more = '') => `fetch('${path}', { method: 'POST', body: 'amount=12'${more} })`;

const PAGE = `
  <form method="post" action="/refund"><input type="hidden" name="csrfmiddlewaretoken" value="k3y-in-disguise">
    <input name="amount" aria-label="Amount" value="12"><button>Refund</button>
    <button formaction="/moved">Move</button><button formtarget="_blank">Elsewhere</button></form>
  <form method="post" action="/attach" enctype="multipart/form-data">
    <input type="file" name="scan" aria-label="Scan"><button>Attach</button></form>
  <button onclick="${post('/save')}.then((reply) => (out.innerText = 'Got ' + reply.status))">Save</button>
  <button onclick="${post('/save', ", headers: { 'x-key': 'seven' }, signal: AbortSignal.timeout(100)")}">Hasty</button>
  <button onclick="const x = new XMLHttpRequest(); x.open('POST', '/save', false); x.send('amount=12')">Blocking</button>
  <button onclick="${post('/save', ', keepalive: true')}">Lasting</button>
  <button onclick="setTimeout(() => ${post('/save')}, 1500)">Later</button>
  <button onclick="fetch('/broken'); null.field">Broken</button>
  <button onclick="window.open('/leaving')">Popup</button>
  <button onclick="new SharedWorker('/worker.js').port.postMessage(1)">Worker</button>
  <form action="/page"><input name="q" aria-label="Find" oninput="${post('/hints')}"></form>
  <button onclick="out.innerText = 'Opened'">Menu</button><p id="out"></p>`;

const LEAVING = `<button onclick="window.close()">Close</button><script>
  onpagehide = () => { navigator.sendBeacon('/save', 'a=1'); for (const method of ['PUT', 'POST']) fetch('/note', { method, keepalive: true }) }</script>`;

async function connect(access: 'read' | 'ask' | 'act') {
  const html = (body: string) => (_: unknown, response: { end(text: string): unknown }) =>
    response.end(signedInPage(body));
  const portal = await using(
    startPortal({
      pages: {
        '/page': html(PAGE),
        '/leaving': html(LEAVING),
        '/deleting': html(`Orders <script>fetch('/orders/12', { method: 'DELETE' })</script>`),
        '/refund': (_, response) => response.writeHead(302, { location: '/refunded' }).end(),
        '/moved': (_, response) => response.writeHead(307, { location: '/refund' }).end(),
        '/broken': (_, response) => response.writeHead(500).end(),
        '/worker.js': (_, response) =>
          response
            .setHeader('content-type', 'text/javascript')
            .end(`onconnect = ({ ports }) => (ports[0].onmessage = () => fetch('/save', { method: 'PUT' }))`),
      },
    }),
  );
  const { owner } = gateway;
  const connected = await gateway.connect({ url: portal.url, login: LOGIN }, { access });
  const { site, tool } = connected;
  const told = (call: Promise<{ text: string }>) =>
    call.then(
      ({ text }) => text,
      ({ code, message }) => `${code}: ${message}`,
    );
  const open = (path: string) => told(tool('browser_open', { url: portal.url + path }));
  const act = (...steps: Step[]) => told(tool('browser_act', { steps }));
  const writes = () => portal.seen.filter(({ method, url }) => method !== 'GET' && url !== '/login');
  const requests = () => owner.call('GET /api/v1/requests', { query: { site: site.id } });
  const waiting = async () => (await requests()).filter(({ status }) => status === 'open');
  const answer = async (body: { answer: 'allow'; always?: boolean } | { answer: 'decline' }) => {
    const [{ id }] = await waiting();
    await owner.call('POST /api/v1/requests/{id}/answer', { id, body });
    const outcome = async () => (await owner.call('GET /api/v1/requests/{id}', { id })).write?.outcome;
    await expect.poll(outcome, PATIENTLY).not.toMatch(/held|sending/);
  };
  const rows = async () =>
    (await owner.call('GET /api/v1/audit', { query: { site: site.id } }))
      .filter(({ action }) => action.startsWith('write.'))
      .map(({ action, detail }) => `${action} ${detail}`)
      .reverse();
  await open('/page');
  return { ...connected, portal, told, open, act, writes, waiting, answer, rows };
}

describe('under read', () => {
  test('any gesture is taken, a write fails its step, and the owner can mark its kind as a read', async () => {
    const { site, act, writes, rows } = await connect('read');
    expect(await act(type('Amount', '5'), click('Menu'))).toMatch(/Nothing was sent\..*Opened/s);
    expect(await act(click('Refund'), click('Menu'))).toMatch(/^read_only_grant: POST \/refund .*carried out: 1/s);
    expect(await act(click('Save'))).toMatch(/POST \/save was stopped.*change that did not happen.*http:\S+/);
    expect([writes(), await rows()]).toEqual([[], ['write.stopped POST /refund', 'write.stopped POST /save']]);

    const kinds = await gateway.owner.call('GET /api/v1/write-kinds', { query: { site: site.id } });
    const id = kinds.find(({ kind }) => kind.includes('/save'))?.id ?? '';
    await gateway.owner.call('POST /api/v1/write-kinds/{id}/mark', { id });
    expect(await act(click('Save'))).toContain('Got 200');
    expect(await act(type('Find', 'lamp'), click('Menu'))).toMatch(/^(?!read_only_grant).*POST \/hints was stopped/s);
  });

  test('nothing gets out late, or as a page, a tab or the window closes', async () => {
    const { act, open, tool, writes } = await connect('read');
    await act(click('Popup'), click('Close'));
    await act(click('Popup'), { action: 'close_tab' });
    await act(click('Later'));
    await open('/leaving');
    await open('/leaving?again');
    await act(click('Sign out'));
    await open('/leaving');
    await tool('browser_close', {});
    await sleep(500);
    expect(writes()).toEqual([]);
  });

  test("a shared worker does not write under another window's grant", async () => {
    const { site, portal, act, writes, rows } = await connect('read');
    const other = await gateway.addAgent();
    const grant = { id: other.id, siteId: site.id, body: { access: 'act' as const } };
    await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', grant);
    await other.client.tool('browser_open', { url: `${portal.url}/page` });
    await act(click('Worker'));
    await expect.poll(rows, PATIENTLY).toEqual(['write.stopped PUT /save']);
    expect(writes()).toEqual([]);
  });
});

describe('under ask', () => {
  test('a form waits once, however often it is tried, and is sent when it is allowed', async () => {
    const { act, tool, writes, waiting, answer, rows } = await connect('ask');
    const steps = [click('Refund'), click('Menu')];
    expect(await act(type('Amount', '5'), click('Refund'), click('Menu'))).toMatch(
      /^approval_needed: .*carried out: 2/,
    );
    expect(await act(...steps)).not.toContain('Opened');
    await act(type('Amount', '7'), click('Refund'));
    await expect.poll(waiting).toHaveLength(1);
    const [{ write }] = await waiting();
    expect(write).toMatchObject({ step: 'click "Refund"', hasPicture: true });
    expect(write?.fields.map(({ value }) => value)).toEqual(['[redacted]', '7']);
    expect((await tool('browser_read', {})).text).toContain('POST /refund still waits');
    expect(writes()).toEqual([]);

    await answer({ answer: 'allow' });
    expect((await tool('browser_read', {})).text).toMatch(/allowed POST \/refund.* → 302.*text of \/refunded/s);
    expect(writes().map(({ body }) => body)).toEqual(['csrfmiddlewaretoken=k3y-in-disguise&amount=7']);
    expect((await rows()).at(-1)).toBe('write.sent POST /refund');
  });

  test('a file, a 307 and a new tab go as they were held', async () => {
    const { act, open, tool, writes, answer } = await connect('ask');
    await tool('put_file', { name: 'scan.txt', text: 'the scan' });
    for (const steps of [
      [{ action: 'upload', ref: 'Scan', text: 'file1' } as const, click('Attach')],
      [click('Move')],
      [click('Elsewhere')],
    ]) {
      expect(await act(...steps)).toMatch(/^approval_needed/);
      await answer({ answer: 'allow' });
      await open('/page');
    }
    expect(writes().map(({ url }) => url)).toEqual(['/attach', '/moved', '/refund', '/refund']);
    expect(writes().map(({ body }) => /the scan|amount=12/.exec(body)?.[0])).toEqual([
      'the scan',
      ...Array(3).fill('amount=12'),
    ]);
  });

  test('a script gets its answer, and a call that is sent again does not repeat the write', async () => {
    const { act, writes, waiting, answer } = await connect('ask');
    expect(await act(click('Save'), { action: 'wait', text: 'Got 200' })).toMatch(/^approval_needed/);
    await answer({ answer: 'allow', always: true });
    expect(await act(click('Save'), { action: 'wait', text: 'Got 200' })).toMatch(/→ 200.*not taken again/s);
    expect(writes()).toHaveLength(1);
    expect(await act(click('Save'))).toContain('Sent POST /save → 200.');
    expect(await waiting()).toEqual([]);
  });

  test('a write is sent once although its page has given it up, is blocked by it, or has gone', async () => {
    const { act, open, writes, answer } = await connect('ask');
    expect(await act(click('Hasty'))).toMatch(/^approval_needed/);
    await sleep(150);
    await answer({ answer: 'allow' });
    expect(await act(click('Blocking'))).toMatch(/^approval_needed/);
    await answer({ answer: 'allow' });
    await act(click('Refund'));
    await open('/other');
    await answer({ answer: 'allow' });
    expect(writes().map(({ url, body }) => `${url} ${body.slice(-9)}`)).toEqual([
      '/save amount=12',
      '/save amount=12',
      '/refund amount=12',
    ]);
    expect(writes()[0].headers).toMatchObject({ 'x-key': 'seven', cookie: expect.stringContaining('sid=') });
  });

  test('an address that acts waits too, in a browser that shows nothing yet', async () => {
    const { portal, tool, open, answer } = await connect('ask');
    await tool('browser_close', {});
    expect(await open('/orders?action=delete&id=8')).toMatch(/^approval_needed/);
    await answer({ answer: 'allow' });
    expect((await tool('browser_read', {})).text).toContain('Private text of /orders');
    expect(portal.seen.filter(({ url }) => url.includes('delete'))).toHaveLength(1);
  });

  test('a write is never sent once it is declined, or its browser has closed', async () => {
    const { act, tool, told, writes, waiting, answer } = await connect('ask');
    await act(click('Save'));
    await answer({ answer: 'decline' });
    expect(await told(tool('list_sites', {}))).toContain('POST /save was never sent: a person declined it');
    await act(click('Lasting'));
    expect(await told(tool('browser_close', {}))).toContain('never sent: its browser was closed');
    await expect.poll(waiting).toEqual([]);
    await sleep(300);
    expect(writes()).toEqual([]);
  });
});

describe('under act', () => {
  test('a refused path is named in its row', async () => {
    const { site, agent, open, act } = await connect('act');
    const grant = { id: agent.id, siteId: site.id, body: { access: 'act' as const, paths: ['/page'] } };
    await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', grant);
    await open('/page');
    expect(await act(click('Refund'))).toMatch(/^path_not_granted/);
    const [row] = await gateway.owner.call('GET /api/v1/audit', { query: { site: site.id } });
    expect(row).toMatchObject({ reason: 'path_not_granted', detail: expect.stringContaining('/refund') });
  });

  test('a result tells what was sent, how the site answered and what failed, and each write has a row', async () => {
    const { act, rows } = await connect('act');
    expect(await act(click('Broken'))).toMatch(
      /Nothing was sent but reads\.\nFailed: GET \/broken → 500, page error "TypeError/,
    );
    expect(await act(click('Save'), click('Refund'))).toContain(
      'click "Save" sent POST /save → 200.\nclick "Refund" sent POST /refund → 302.',
    );
    expect(await rows()).toEqual(['write.sent POST /save', 'write.sent POST /refund']);
  });

  test('signing out waits for a person, and a fetch only reads', async () => {
    const { portal, act, read, writes, waiting } = await connect('act');
    expect(await act(click('Sign out'))).toMatch(/^approval_needed: GET \/logout/);
    expect(await waiting()).toMatchObject([{ write: { isOfAccount: true } }]);
    expect(await read(`${portal.url}/deleting`)).toContain('DELETE /orders/12 was stopped');
    expect([writes(), portal.seen.filter(({ url }) => url === '/logout')]).toEqual([[], []]);
  });
});
