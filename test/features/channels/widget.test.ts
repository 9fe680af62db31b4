import { expect, test } from 'vitest';
import { NOTICES } from '../../../src/features/channels/answer.ts';
import { codeOf, useGateway } from '../../support/fixtures.ts';
import { call } from '../../support/model.ts';
import { grant, scriptedAgent, signedInSite } from '../runner/support.ts';
import { echo } from './services.ts';

const ORIGIN = 'https://www.example.com';
const gateway = useGateway();
let count = 0;

async function addWidget(agent: { id: string }, more = {}) {
  const body = { kind: 'widget', name: `Help ${++count}`, agent: agent.id, origins: [ORIGIN], ...more } as const;
  const channel = await gateway.owner.call('POST /api/v1/channels', { body });
  const post = (path: string, given: object, headers: object = { origin: ORIGIN }) =>
    fetch(`${gateway.url}/channels/${channel.id}/widget/${path}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(given),
    });
  const send = async (text: string, token?: string) => (await (await post('messages', { text, token })).json()).token;
  const events = async (token: string) => (await post('events', { token })).text();
  const show = () => gateway.owner.call('GET /api/v1/channels/{id}', { id: channel.id });
  return { channel, post, send, events, show };
}

const echoing = async (more = {}) => addWidget((await scriptedAgent(gateway, echo)).agent, more);

test('only a listed origin is served, whatever CORS allows', async () => {
  const widget = await echoing({ origins: ['HTTPS://WWW.Example.com:443/'] });
  const token = await widget.send('hello');
  const others = ['https://www.example.com.evil.test', 'http://www.example.com', 'https://example.com', 'null'];
  for (const headers of [{}, ...others.map((origin) => ({ origin }))]) {
    expect((await widget.post('messages', { text: 'hello' }, headers)).status).toBe(403);
    expect((await widget.post('events', { token }, headers)).status).toBe(403);
  }
  expect(await widget.events(token)).toContain('Heard hello');
});

test.each(['*', 'https://shop!', 'https://*.example.com', 'https://example.com/help', 'example.com', 'file:///'])(
  '%s is no origin',
  async (origin) => {
    expect(await codeOf(echoing({ origins: [origin] }))).toBe('invalid_request');
  },
);

test('a channel needs a built-in agent, a free name and settings of its own kind', async () => {
  expect(await codeOf(addWidget(await gateway.addAgent()))).toBe('not_found');
  const [{ channel }, other] = [await echoing(), await echoing()];
  const change = (body) => codeOf(gateway.owner.call('PATCH /api/v1/channels/{id}', { id: channel.id, body }));
  expect(await codeOf(echoing({ name: channel.name.toUpperCase() }))).toBe('name_taken');
  expect(await change({ name: other.channel.name })).toBe('name_taken');
  expect(await change({ credentials: {} })).toBe('invalid_request');
});

test('a token opens its own conversation, on its own widget', async () => {
  const { agent } = await scriptedAgent(gateway, echo);
  const [widget, other] = [await addWidget(agent), await addWidget(agent)];
  const [first, second] = [await widget.send('from the first'), await widget.send('from the second')];
  expect(await widget.events(first)).not.toContain('second');
  expect(await widget.events(second)).not.toContain('first');
  expect((await other.post('events', { token: first })).status).toBe(410);
  expect((await widget.post('messages', { token: 'made-up', text: 'hello' })).status).toBe(410);
  expect(gateway.storedText()).not.toContain(first);
});

test("a visitor gets the reply, and nothing of the agent's steps", async () => {
  const { portal, site } = await signedInSite(gateway);
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: true } });
  const script = [call('authenticated_fetch', { url: `${portal.url}/home` }), 'All is well.'];
  const { agent, model } = await scriptedAgent(gateway, script, { connections: [site.id] });
  await grant(gateway.owner, agent, site);
  const widget = await addWidget(agent);
  const stream = await widget.events(await widget.send('How is it?'));
  expect(model.prompts[1]?.last).toContain('Private text');
  expect(stream).toContain('All is well.');
  expect(stream).not.toMatch(/Private text|authenticated_fetch|127\.0\.0\.1/);
});

test('why the agent cannot answer is told to admins alone', async () => {
  const { agent, provider } = await scriptedAgent(gateway, echo);
  const { channel, post } = await addWidget(agent);
  await gateway.owner.call('DELETE /api/v1/model-providers/{name}', { name: provider });
  expect((await (await post('messages', { text: 'hello' })).json()).detail).toBe(NOTICES.unavailable);
  expect((await gateway.owner.call('GET /api/v1/channels/{id}', { id: channel.id })).problem).toContain(provider);
});

test("a widget's state follows its origins and its agent's answers", async () => {
  const { agent, model } = await scriptedAgent(gateway, () => ({ status: 401, message: 'Bad key' }));
  const widget = await addWidget(agent);
  const fromElsewhere = () => widget.post('messages', { text: 'hello' }, { origin: 'https://example.com' });
  await fromElsewhere();
  expect(await widget.show()).toMatchObject({
    cause: 'origin',
    problem: expect.stringContaining('https://example.com'),
  });
  expect(await widget.events(await widget.send('hello'))).toContain('"failed":true');
  expect(await widget.show()).toMatchObject({ status: 'failing', cause: 'agent' });
  model.play(() => 'Please keep your password safe. It ships to PIN 560001.');
  expect(await widget.events(await widget.send('hello'))).toContain('password safe. It ships to PIN 560001.');
  await fromElsewhere();
  expect((await widget.show()).status).toBe('on');
});

test('a message that is sent again counts once, also the first and at the limit', async () => {
  const widget = await echoing({ messageLimit: 3 });
  const start = 'made-by-the-page-0123456789abcdef';
  const post = async (given) => (await widget.post('messages', given)).status;
  const first = { start, key: '1', text: 'one' };
  expect(await Promise.all([post(first), post(first)])).toEqual([202, 202]);
  for (let sent = 0; sent < 4; sent++) expect(await post({ token: start, key: '2', text: 'two' })).toBe(202);
  expect((await widget.events(start)).match(/Heard \w+(?=","failed)/g)).toEqual(['Heard one', 'Heard two']);
  const query = { agent: widget.channel.agent.id, visitors: 'true' };
  expect(await gateway.owner.call('GET /api/v1/conversations', { query })).toHaveLength(1);
});

test('messages are limited for the channel, for a visitor and for an address', async () => {
  const small = await echoing({ messageLimit: 1 });
  await small.send('hello');
  expect((await small.post('messages', { text: 'hello' })).status).toBe(429);

  const widget = await echoing();
  const token = await widget.send('1');
  for (let sent = 2; sent <= 30; sent++) await widget.events(await widget.send(`${sent}`, token));
  const statuses = [];
  for (let sent = 31; sent <= 99; sent++)
    statuses.push((await widget.post('messages', { text: 'more', token })).status);
  expect(new Set(statuses)).toEqual(new Set([429]));
  expect((await widget.post('messages', { text: 'another visitor' })).status).toBe(202);
  expect((await widget.post('messages', { text: 'a third' })).status).toBe(429);
});

test('whichever step lays a shared login open says what visitors can read and do', async () => {
  const { owner } = gateway;
  const { site } = await signedInSite(gateway);
  const { agent } = await scriptedAgent(gateway, echo, { connections: [site.id] });
  const edit = (shared: boolean) => owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared } });
  const put = (body) => owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body });
  await edit(true);
  expect((await put({})).warnings).toEqual([]);
  const { channel } = await addWidget(agent);
  const reading = `Through ${agent.name}, anyone on the internet who opens the widget "${channel.name}" can read everything that the shared login sees on ${site.name}`;
  expect(channel.warnings).toEqual([`${reading}.`]);
  expect((await edit(false)).warnings).toEqual([]);
  expect((await edit(true)).warnings).toEqual([`${reading}.`]);
  expect((await put({ access: 'act', paths: ['/orders'] })).warnings).toEqual([
    `${reading} under /orders, and can type, submit forms and change things there as that account.`,
  ]);
  expect((await put({ enabled: false })).warnings).toEqual([]);
});

test('a channel names the MCP servers that its visitors can use, and no site that its agent cannot', async () => {
  await gateway.owner.call('PUT /api/v1/mcp-servers/{name}', { name: 'crm', body: { url: 'https://crm.test/mcp' } });
  const { agent } = await scriptedAgent(gateway, echo, { mcpServers: ['crm'] });
  const unlisted = await gateway.owner.call('POST /api/v1/sites', { body: { url: 'https://hr.test', shared: true } });
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: unlisted.id, body: {} });
  await gateway.parts.db.deleteFrom('connections').where('siteId', '=', unlisted.id).execute();
  const { channel } = await addWidget(agent);
  expect(await gateway.owner.call('GET /api/v1/agents/{id}/visitor-warnings', { id: agent.id })).toEqual({
    current: channel.warnings,
    planned: [expect.stringContaining('MCP server crm')],
  });
  expect(channel.warnings).toEqual([
    expect.stringMatching(/anyone on the internet .* every tool of the MCP server crm\.$/),
  ]);
});
