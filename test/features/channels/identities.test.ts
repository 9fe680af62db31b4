import { expect, test, vi } from 'vitest';
import { NOTICES } from '../../../src/features/channels/answer.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { call } from '../../support/model.ts';
import { startPortal } from '../../support/portal.ts';
import { chatAgent, reading, sitesAt } from '../chat/support.ts';
import { REFUND } from '../requests/held.ts';
import { grant, scriptedAgent } from '../runner/support.ts';
import { addSchedule, settled as firingSettled, firingsOf, PATIENTLY, startReceiver } from '../schedules/support.ts';
import { echo, settled, startSlack, startWhatsApp } from './services.ts';

const gateway = useGateway();
const codeIn = (reply: string) => /`(\w+)`/.exec(reply)?.[1] ?? '';
const begin = async ({ client }, { channel: { id } }) =>
  (await client.call('POST /api/v1/channels/{id}/link', { id })).message;
const finish = ({ client }, { channel: { id } }, code: string) =>
  client.call('PUT /api/v1/channels/{id}/link', { id, body: { code } });
const link = async (person, service) =>
  finish(person, service, codeIn(await service.ask(await begin(person, service))));

/** An agent that reads an admin's private site at every message, and says whether it was signed in. */
async function withPrivateSite(start = startSlack, beforeAnswer = async () => undefined) {
  const person = await gateway.addPerson('admin');
  const portal = await using(startPortal());
  const { agent, model, provider } = await scriptedAgent(gateway, async ({ request, last }) => {
    const justRead = JSON.stringify(JSON.parse(request.body).messages.at(-1)).includes('tool_result');
    if (!justRead) return call('authenticated_fetch', { url: `${portal.url}/home` });
    await beforeAnswer();
    return last.includes('Private text') ? 'member' : 'visitor';
  });
  const site = await person.client.call('POST /api/v1/sites', { body: { url: `${portal.url}/home`, engine: 'basic' } });
  await person.client.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const body = { name: agent.name, instructions: 'Read.', model: provider, connections: [site.id] };
  await person.client.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  await grant(person.client, agent, site);
  return { person, site, model, agent, service: await start(gateway, agent) };
}

test.each([
  ['Slack', startSlack],
  ['WhatsApp', startWhatsApp],
])('on %s a private login serves a chat only while it is linked', async (_, start) => {
  const { person, service, model } = await withPrivateSite(start);
  expect(await service.ask('orders?')).toBe('visitor');
  expect((await link(person, service)).identity.sender).toMatch(/^(U1|16505551234)$/);
  expect(await service.ask('orders?')).toBe('member');
  expect(await service.ask('orders?', { user: 'U2', from: '4915112345678' })).toBe('visitor');
  await person.client.call('DELETE /api/v1/channels/{id}/link', { id: service.channel.id });
  expect(await service.ask('orders?')).toBe('visitor');
  expect(model.prompts.at(-1)?.request.body).not.toContain('Private text');
  expect(model.sentText()).not.toContain('kplink');
});

test.each([
  ['Slack', startSlack],
  ['WhatsApp', startWhatsApp],
])('on %s a linked member gets the link to a held write, and none of its values', async (_, start) => {
  const { person, site, service } = await withPrivateSite(start);
  await link(person, service);
  const caller = { workspaceId: person.workspaceId, memberId: person.id, agent: service.channel.agent, runId: null };
  const lease = await gateway.parts.lease(caller, { action: 'browser_act', site: site.id });
  await gateway.parts.writes.askToSend(lease, REFUND);
  await service.posted(2);
  const [{ id }] = await person.client.call('GET /api/v1/requests');
  expect(service.texts()[1]).toContain(`wants to change something on \`${site.name}\``);
  expect(service.texts()[1]).toMatch(new RegExp(`/requests/${id}$`));
  expect(service.posts[1].channel ?? service.posts[1].to).toMatch(/^(DU1|16505551234)$/);
  expect(JSON.stringify(service.posts)).not.toMatch(/twelve-euros|refund/i);
});

test('a linked member is a visitor wherever others read', async () => {
  const { person, service } = await withPrivateSite();
  await link(person, service);
  expect(await service.mention('orders?')).toBe('visitor');
  expect(await service.mention('orders?', { channel: 'DU1' })).toBe('visitor');
  expect(await service.ask('orders?', { channel: 'DWITHACOLLEAGUE' })).toBe('visitor');
});

test('a shared login serves visitors', async () => {
  const { person, site, service } = await withPrivateSite();
  await person.client.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: true } });
  expect(await service.mention('orders?')).toBe('member');
});

test('a reply is not posted to a chat that was unlinked while the agent worked', async () => {
  const { person, service } = await withPrivateSite(startSlack, () =>
    person.client.call('DELETE /api/v1/channels/{id}/link', { id: service.channel.id }),
  );
  await link(person, service);
  await service.deliver(service.event('orders?'));
  await settled(gateway);
  expect(service.posts).toHaveLength(1);
});

test("a stranger who sees a member's code is not linked by it", async () => {
  const { person, service } = await withPrivateSite();
  const first = await begin(person, service);
  const second = codeIn(await service.ask(first, { user: 'U2' }));
  expect(await service.ask('orders?', { user: 'U2' })).toBe('visitor');
  expect(await codeOf(finish(await gateway.addPerson('member'), service, second))).toBe('link_expired');
  expect(await codeOf(finish(person, service, first))).toBe('link_expired');
  expect(await service.ask(first)).toBe(NOTICES.badCode);
});

test('a code is good once, for a while, in private and on its own channel', async () => {
  const { agent } = await scriptedAgent(gateway, echo);
  const [person, slack, other] = [
    await gateway.addPerson('member'),
    await startSlack(gateway, agent),
    await startSlack(gateway, agent),
  ];
  const expire = () => gateway.parts.db.updateTable('channelLinkCodes').set({ expiresAt: '2020' }).execute();
  const shown = await begin(person, slack);
  expect(await other.ask(shown)).toBe(NOTICES.badCode);
  expect(await slack.mention(shown)).toBe(NOTICES.codeInPublic);
  expect(await slack.ask(shown)).toBe(NOTICES.badCode);

  const old = await begin(person, slack);
  await expire();
  expect(await slack.ask(old)).toBe(NOTICES.badCode);
  const late = codeIn(await slack.ask(await begin(person, slack)));
  await expire();
  expect(await codeOf(finish(person, slack, late))).toBe('link_expired');

  const good = codeIn(await slack.ask(await begin(person, slack)));
  await finish(person, slack, ` ${good.toUpperCase()} `);
  expect(await codeOf(finish(person, slack, good))).toBe('link_expired');
});

test('links go with their member, and with the credentials that they were made under', async () => {
  const { person, service } = await withPrivateSite();
  const { id } = service.channel;
  const links = () =>
    gateway.parts.db.selectFrom('channelIdentities').select('id').where('channelId', '=', id).execute();
  await link(person, service);
  await gateway.owner.call('PATCH /api/v1/channels/{id}', { id, body: { credentials: service.credentials } });
  expect(await service.ask('orders?')).toBe('visitor');
  await link(person, service);
  expect(await links()).toHaveLength(1);
  await gateway.owner.call('DELETE /api/v1/members/{id}', { id: person.id });
  expect(await links()).toEqual([]);
});

test('Automatic adds a site only when a linked admin names it openly, in private', async () => {
  const portal = await using(startPortal());
  const { agent } = await chatAgent(gateway, reading(`${portal.url}/home`));
  const [admin, slack] = [await gateway.addPerson('admin'), await startSlack(gateway, agent)];
  await slack.ask(`read <${portal.url}/home>`);
  await link(admin, slack);
  await slack.mention(`read <${portal.url}/home>`);
  await slack.ask(`read <${portal.url}/home|the news>`);
  expect([await sitesAt(admin.client, portal), portal.seen]).toEqual([[], []]);
  await slack.ask(`read <${portal.url}/home>`);
  expect(await sitesAt(admin.client, portal)).toHaveLength(1);
});

test("a schedule's answer goes to its editor's linked chat, for as long as that is linked", async () => {
  const { agent } = await scriptedAgent(gateway, ['Three orders.']);
  const [person, slack] = [await gateway.addPerson('member'), await startSlack(gateway, agent)];
  const add = () => addSchedule(person.client, agent, { channel: slack.channel.name });
  expect(await codeOf(add())).toBe('not_found');
  await link(person, slack);
  const { id } = await add();
  const fire = async () => {
    await person.client.call('POST /api/v1/schedules/{id}/run', { id });
    return (await firingSettled(gateway, { id }, person.client)).channelDelivery;
  };
  expect(await fire()).toBe('delivered');
  expect([slack.posts.at(-1).channel, slack.texts().at(-1)]).toEqual(['DU1', expect.stringContaining('Three orders.')]);
  await person.client.call('DELETE /api/v1/channels/{id}/link', { id: slack.channel.id });
  const posted = slack.posts.length;
  expect([await fire(), slack.posts.length]).toEqual(['failed', posted]);
});

test('a change that did not reach the chat is sent there again, and not to the webhook that took it', async () => {
  const { person, site, service: slack, agent } = await withPrivateSite();
  await link(person, slack);
  const receiver = await startReceiver();
  const run = { agent: agent.name, changes: true, read: { urls: [site.url] } };
  const { id } = await addSchedule(person.client, agent, {
    run,
    channel: slack.channel.name,
    webhookUrl: receiver.url,
  });
  const fire = async () => {
    await person.client.call('POST /api/v1/schedules/{id}/run', { id });
    return firingSettled(gateway, { id }, person.client);
  };
  await person.client.call('DELETE /api/v1/channels/{id}/link', { id: slack.channel.id });
  expect(await fire()).toMatchObject({ delivery: 'delivered', channelDelivery: 'failed' });
  await link(person, slack);
  await fire();
  await vi.waitFor(async () => {
    expect((await firingsOf(person.client, { id })).at(-1)).toMatchObject({ channelDelivery: 'delivered' });
  }, PATIENTLY);
  await firingSettled(gateway, { id }, person.client);
  expect([slack.texts().filter((text) => text.includes('Private text')).length, receiver.seen.length]).toEqual([1, 1]);
});
