import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { GrantInput } from '../../../src/contract/api/agents.ts';
import type { LiveInput } from '../../../src/contract/api/requests.ts';
import { findLogin } from '../../../src/core/sites/logins.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { serve, type TestServer } from '../../support/http.ts';
import { answer, ask, closeViewsAfter, eventually, idIn, refusalOf, show } from '../live-view/support.ts';
import { FORM, FRAMED, LOGIN, NAV, sudoSite } from './sudo-site.ts';

let gateway: TestGateway;
let hook: TestServer;
beforeAll(async () => {
  hook = await serve((_, response) => response.end());
  gateway = await startTestGateway({
    KEYPORTER_WEBHOOK_URL: hook.url,
    KEYPORTER_WEBHOOK_SECRET: `whsec_${btoa('k'.repeat(32))}`,
  });
});
afterAll(() => Promise.all([gateway.close(), hook.close()]));

async function connect(
  options: Parameters<typeof sudoSite>[0] & { at?: string; isFirst?: boolean } = {},
  grant: GrantInput = {},
  settings = {},
) {
  const web = await sudoSite(options);
  const made = await gateway.connect({ url: web.url + (options.at ?? '/home'), login: LOGIN, ...settings }, grant);
  const read = (path: string) => made.read(web.url + path);
  const open = async (path: string) => (await made.tool('browser_open', { url: web.url + path })).text;
  async function goAhead(path: string) {
    await open(path);
    const steps = [{ action: 'click', ref: 'Go ahead' }];
    return { steps, ...(await refusalOf(made.tool('browser_act', { steps }))) };
  }
  const look = () =>
    made.tool('browser_read', {}).then(
      ({ text }) => text,
      (error) => `${error.code}: ${error.message}`,
    );
  if (!options.isFirst) await read('/home');
  return { ...made, web, read, open, goAhead, look };
}
const allow = (id: string) => answer(gateway.owner, id);

describe('a page that asks for the password again', () => {
  test('is refused, and with the yes of the one who stored the login it is typed once', async () => {
    const { web, read, agent, status, site } = await connect({}, {}, { shared: true });
    const { code, id, message } = await refusalOf(read('/billing'));
    expect([code, message]).toEqual(['approval_needed', expect.stringContaining('The session is fine')]);
    expect((await refusalOf(read('/billing'))).id).toBe(id);
    expect(await ask(agent, web.url)).toMatchObject({ id, text: expect.stringMatching(/^Waiting/) });
    expect(await read('/home')).toContain('WELCOME');
    expect(await show(gateway.owner, id)).toMatchObject({
      kind: 'confirm',
      agent: { id: agent.id },
      confirmation: { asks: 'password', page: `${web.url}/billing`, byHand: null },
    });
    await eventually(() => expect(hook.seen.filter(({ body }) => body.includes(id))).toHaveLength(1));
    expect(JSON.parse(`${hook.seen.at(-1)?.body}`)).toMatchObject({
      type: 'confirmation.needs_approval',
      data: { path: '/billing' },
    });
    await expect(answer((await gateway.addPerson('admin')).client, id)).rejects.toMatchObject({ code: 'not_found' });
    expect(web.confirmations).toEqual([]);

    await allow(id);
    expect(await read('/billing')).toContain('INVOICE-7');
    expect((await show(gateway.owner, id)).confirmation?.outcome).toBe('confirmed');
    expect([web.confirmations, web.signIns, (await status()).status]).toEqual([[LOGIN.password], 1, 'active']);
    const rows = await gateway.parts.db.selectFrom('audit').select('action').where('siteId', '=', site.id).execute();
    expect(rows.map(({ action }) => action)).toEqual(expect.arrayContaining(['site.confirm', 'write.sent']));
    expect(gateway.storedText()).not.toContain(LOGIN.password);

    const other = await gateway.addAgent();
    await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: other.id, siteId: site.id, body: {} });
    const fetch = () => other.client.tool('authenticated_fetch', { url: `${web.url}/billing` });
    const own = await refusalOf(fetch());
    expect((await refusalOf(other.client.tool('browser_open', { url: `${web.url}/billing` }))).id).toBe(own.id);
    expect((await allow(own.id)).confirmation?.otherAgents).toMatchObject([{ id: agent.id }]);
    expect((await fetch()).text).toContain('INVOICE-7');

    for (const session of web.sessions.values()) session.isElevated = false;
    expect((await refusalOf(read('/billing'))).id).not.toBe(id);
    expect(web.confirmations).toHaveLength(1);
  });

  const drawn = `<div id=root></div><script>root.innerHTML = '<h1>本人確認</h1>${FORM.replace('Password', '暗号').replace('Confirm', '進む')}'</script>`;
  test.each([
    ['drawn by a script, in another language', { prompt: drawn, isInPlace: true }, {}, {}, '/billing'],
    ["beyond the grant's paths", {}, { paths: ['/home', '/billing'] }, {}, '/billing'],
    ['in a frame, with the username', { prompt: FRAMED, isInPlace: true }, {}, {}, '/billing'],
    ['before a file', {}, {}, {}, '/export.csv'],
    ['on the basic engine', {}, {}, { engine: 'basic' }, '/billing'],
    ['as the first page of all', { isFirst: true }, {}, {}, '/billing'],
    ["as the site's own address, with no way out", { prompt: FORM, at: '/billing', isFirst: true }, {}, {}, '/billing'],
  ])('%s', async (_, options, grant, settings, path) => {
    const { web, read } = await connect(options, grant, settings);
    await allow((await refusalOf(read(path))).id);
    expect(await read(path)).toContain('INVOICE-7');
    expect([web.confirmations.length, web.signIns]).toEqual([1, 1]);
  });

  test('gets a code from the seed', async () => {
    const prompt = `${NAV}<form method=post><input name=otp autocomplete=one-time-code><button>Verify</button></form>`;
    const { web, open } = await connect({ prompt }, {}, { login: { ...LOGIN, totpSecret: 'JBSWY3DPEHPK3PXP' } });
    await allow((await refusalOf(open('/billing'))).id);
    expect(await open('/billing')).toContain('INVOICE-7');
    expect(web.confirmations).toEqual([expect.stringMatching(/^\d{6}$/)]);
  });

  test('has a client that opens links wait for the yes, and gives it the page', async () => {
    const { web, agent } = await connect();
    const options = { capabilities: { elicitation: { url: {} } }, versionNegotiation: { mode: 'auto' } } as const;
    const client = await gateway.mcp(agent.token, options);
    client.setRequestHandler('elicitation/create', async ({ params }) => {
      await allow(idIn(JSON.stringify(params)));
      return { action: 'accept' };
    });
    const { content } = await client.callTool({
      name: 'authenticated_fetch',
      arguments: { url: `${web.url}/billing` },
    });
    expect(JSON.stringify(content)).toContain('INVOICE-7');
  });

  test('is not asked about again after a no', async () => {
    const { web, read, agent } = await connect();
    await answer(gateway.owner, (await refusalOf(read('/billing'))).id, { answer: 'decline' });
    expect((await ask(agent, web.url)).text).toMatch(/^Declined/);
    await expect(read('/export.csv')).rejects.toMatchObject({ code: 'request_declined' });
  });

  test('gets a rejected password once, and is then answered by hand', async () => {
    const { web, read, site } = await connect();
    closeViewsAfter(gateway);
    web.password = 'changed-meanwhile';
    await allow((await refusalOf(read('/billing'))).id);
    await expect(read('/billing')).rejects.toMatchObject({ code: 'wrong_password' });
    const { id } = await refusalOf(read('/billing'));
    await expect(allow(id)).rejects.toMatchObject({ code: 'conflict' });
    expect(web.confirmations).toHaveLength(1);

    const view = await gateway.owner.call('POST /api/v1/sites/{id}/live-view', { id: site.id });
    const input = (...events: LiveInput[]) =>
      gateway.owner.call('POST /api/v1/live-views/{id}/input', { id: view.id, body: { events } });
    const save = () => gateway.owner.call('POST /api/v1/live-views/{id}/save', { id: view.id });
    await expect(save()).rejects.toMatchObject({ code: 'session_rejected' });
    await input(
      ...Array(4).fill({ type: 'key', key: 'Tab' }),
      { type: 'text', text: web.password },
      { type: 'key', key: 'Enter' },
    );
    await eventually(save);
    expect(await show(gateway.owner, id)).toMatchObject({ status: 'done', confirmation: { outcome: 'confirmed' } });
    expect(await read('/billing')).toContain('INVOICE-7');
  });

  test('at the sign-in provider is for a person, and a frame beside content is none', async () => {
    const { read } = await connect({ provider: hook.url }, {}, { signInOrigins: [hook.url] });
    const { code, id } = await refusalOf(read('/federated'));
    expect(code).toBe('approval_needed');
    expect((await show(gateway.owner, id)).confirmation?.byHand).toContain(hook.url);
    expect(await read('/margin')).toContain('Apollo');
  });

  test('never gets the password if its form posts elsewhere', async () => {
    const { read } = await connect({ prompt: NAV + FORM.replace('<form', `<form action=${hook.url}/steal`) });
    const { id } = await refusalOf(read('/billing'));
    await expect(allow(id)).rejects.toMatchObject({ code: 'conflict' });
  });
});

describe('a confirmation in the middle of steps', () => {
  test('lets the site finish the write once, though the agent sends its steps again', async () => {
    const { web, goAhead, tool } = await connect({}, { access: 'act' });
    const { id, message, steps } = await goAhead('/order');
    expect(message).toContain('Sent POST /orders/7/refund');
    expect(message).not.toContain('Confirm access');
    await allow(id);
    await expect(tool('browser_act', { steps })).rejects.toThrow(/not taken.*sent POST \/sudo.*Refunded/s);
    expect(web.deeds).toEqual(['/orders/7/refund']);
  });

  test.each([
    ['act', '/then', /sent POST \/api\/sudo.*archive/is, 1, 1],
    ['read', '/then', /archive was stopped/, 1, 0],
    ['read', '/along', /^read_only_grant/, 0, 0],
    ['ask', '/along', /^approval_needed: POST \/api\/projects/, 0, 0],
    ['act', '/key', /^approval_needed: POST \/api\/user\/tokens/, 1, 0],
  ] as const)('under %s holds what follows the dialog of %s to the grant', async (access, path, says, typed, deeds) => {
    const { web, goAhead, look, site } = await connect({}, { access });
    const { id } = await goAhead(path);
    expect((await allow(id)).confirmation).toMatchObject({ page: web.url + path, step: 'click "Go ahead"' });
    expect(await look()).toMatch(says);
    expect([web.confirmations.length, web.deeds.length]).toEqual([typed, deeds]);
    // Only a password that may yet be sent counts against the account.
    expect((await findLogin(gateway.parts.db, site.id))?.openAttempts).toBe(access === 'ask' ? 1 : 0);
  });
});
